package audit

import (
	"slices"

	"mirwatch/internal/event"
)

// margin is how far below its top N a candidate must fall before it may alert again.
const margin = 10

// notice is the part of an alert that follows from the lists.
type notice struct {
	subscription string
	kind         event.AlertKind
	revision     uint64
	pair
	from, to int
}

// watcher works out one subscription's alerts from whole lists. It never looks at the moves that they state.
type watcher struct {
	event.Subscription
	due       map[notice]bool
	disarmed  map[string][]string // by disease: has been in the top N, and not below the margin since
	announced map[pair]event.AlertKind
}

func newWatcher(r *Report, s event.Subscription, due map[notice]bool) *watcher {
	if len(s.Subtrees) > 0 || s.Paused || s.Version > 1 {
		r.Problemf(Unsupported, "subscription %s watches a subtree, or was changed", s.ID)
	}
	return &watcher{s, due, map[string][]string{}, map[pair]event.AlertKind{}}
}

func (w *watcher) see(revision uint64, first bool, n news, before, changed map[string]event.Ranking) {
	expect := func(kind event.AlertKind, p pair, old, now []string) {
		if len(w.MiRNAs) == 0 || slices.Contains(w.MiRNAs, p.mirna) {
			w.due[notice{w.ID, kind, revision, p, slices.Index(old, p.mirna) + 1, slices.Index(now, p.mirna) + 1}] = true
			w.announced[p] = kind
		}
	}
	for p := range n.curated {
		if w.announced[p] == "" {
			continue
		}
		var old []string
		for _, list := range before {
			if list.Disease == p.disease {
				old = list.MiRNAs
			}
		}
		expect(event.Confirmed, p, old, nil)
		delete(w.announced, p)
	}
	for id, list := range changed {
		if !w.All && !slices.ContainsFunc(w.Diseases, func(d event.Disease) bool { return d.ID == id }) {
			continue
		}
		old, now := before[id].MiRNAs, list.MiRNAs
		if first || revision <= w.Revision {
			w.disarmed[id] = slices.Clone(head(now, w.Top))
			continue
		}
		disarmed := slices.DeleteFunc(w.disarmed[id], func(mirna string) bool { return !slices.Contains(head(now, w.Top+margin), mirna) })
		for _, mirna := range head(now, w.Top) {
			if !slices.Contains(disarmed, mirna) {
				disarmed = append(disarmed, mirna)
				expect(event.Entered, pair{list.Disease, mirna}, old, now)
			}
		}
		w.disarmed[id] = disarmed
		for _, mirna := range head(old, w.Top) {
			if p := (pair{list.Disease, mirna}); n.retracts && w.announced[p] == event.Entered && !slices.Contains(head(now, w.Top), mirna) {
				expect(event.Withdrawn, p, old, now)
			}
		}
	}
}

func head(list []string, n int) []string { return list[:min(n, len(list))] }

func (r *Report) compareAlerts(due map[notice]bool) {
	stored, ids := map[notice]bool{}, map[string]bool{}
	for _, a := range r.Alerts {
		n := notice{a.Subscription, a.Kind, a.Revision, pair{a.Disease, a.MiRNA}, a.PreviousRank, a.Rank}
		switch {
		case stored[n] || ids[a.ID]:
			r.Problemf(RepeatedAlert, "%s: %+v", a.ID, n)
		case !due[n]:
			r.Problemf(WrongAlert, "%s: %+v", a.ID, n)
		}
		stored[n], ids[a.ID] = true, true
	}
	for n := range due {
		if !stored[n] {
			r.Problemf(MissingAlert, "%+v", n)
		}
	}
}
