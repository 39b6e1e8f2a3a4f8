package alert

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"time"

	"mirwatch/internal/event"
)

const maxCauses = 5

// News is one complete revision of one model, with what the log says about it.
type News struct {
	event.Revision
	Time time.Time
	// Lists are the changed lists. They need their miRNAs only where NeedsMiRNAs says so.
	Lists []event.Ranking
	// Curated is the evidence that came to stand, in order.
	Curated []Curation
	// Renamed maps the IDs of diseases that were merged or renamed to what they are now.
	Renamed      map[string]event.Disease
	RenamedMiRNA map[string]string
	// Under reports whether a disease lies in a MeSH subtree.
	Under func(disease, root string) bool
	// NewMeSH is set when Under may answer differently than before.
	NewMeSH bool
}

// Curation is a piece of evidence.
type Curation struct {
	Disease event.Disease
	MiRNA   string
	PMID    event.PMID
}

// NeedsMiRNAs reports whether a list's changes alone do not say what entered it for everyone.
func (r News) NeedsMiRNAs(c event.Change) bool {
	return c.WasIsolated != (c.Status == event.Isolated) || len(r.Renamed)+len(r.RenamedMiRNA) > 0
}

// Outcome is what a revision leads to. The book has already taken it in; the caller stores it.
type Outcome struct {
	Alerts        []event.Alert // grouped by subscription
	Marks         []event.Mark
	Subscriptions []event.Subscription // those that followed a merge or rename
}

// decision is an outcome in the making.
type decision struct {
	News
	book    *Book
	outcome Outcome
	lists   map[string]*event.Ranking  // by disease ID
	before  map[string][]event.Disease // for a subscription that followed a merge, the diseases that it named until now
}

// Decide takes in a model's next revision.
func (b *Book) Decide(r News) Outcome {
	d := &decision{News: r, book: b, lists: map[string]*event.Ranking{}, before: map[string][]event.Disease{}}
	for i := range r.Lists {
		d.lists[r.Lists[i].DiseaseID] = &r.Lists[i]
	}
	if r.NewMeSH {
		for _, s := range b.audience(r.Model).broad {
			clear(s.inSubtree)
		}
	}
	d.followRenames()
	d.confirm()
	if r.Baseline {
		d.editMarks(func(m *event.Mark) { m.HeldSince = 0 })
	} else {
		for i := range r.Lists {
			d.compare(&r.Lists[i])
		}
	}
	slices.SortStableFunc(d.outcome.Alerts, func(a, b event.Alert) int {
		return cmp.Or(cmp.Compare(a.Subscription, b.Subscription), cmp.Compare(a.DiseaseID, b.DiseaseID), a.Rank-b.Rank)
	})
	return d.outcome
}

func (d *decision) listens(s *subscription) bool {
	return s != nil && s.Model == d.Model && !s.Paused && d.Revision.Revision > s.Revision
}

func (s *subscription) names(diseaseID string) bool {
	return slices.ContainsFunc(s.Diseases, func(d event.Disease) bool { return d.ID == diseaseID })
}

func (s *subscription) wants(mirna string) bool {
	return len(s.MiRNAs) == 0 || slices.Contains(s.MiRNAs, mirna)
}

// covers reports whether a subscription watches a curated disease without naming it.
func (d *decision) covers(s *subscription, disease string) bool {
	if s.All || len(s.Subtrees) == 0 {
		return s.All
	}
	covered, known := s.inSubtree[disease]
	if !known {
		covered = slices.ContainsFunc(s.Subtrees, func(root event.Disease) bool { return d.Under(disease, root.Name) })
		s.inSubtree[disease] = covered
	}
	return covered
}

// compare applies one list's changes to everyone who watches it.
func (d *decision) compare(list *event.Ranking) {
	audience := d.book.audience(d.Model)
	if list.MergedInto != "" {
		return
	}
	moves := slices.Concat(list.Entered, list.Moved, list.Left)
	apply := func(s *subscription) {
		if !d.listens(s) {
			return
		}
		seen := moves
		if d.NeedsMiRNAs(list.Change) {
			seen = d.movesSeenBy(s, list)
		}
		for _, move := range seen {
			d.move(s, list, move)
		}
	}
	for _, s := range audience.named[list.DiseaseID] {
		apply(s)
	}
	if list.WasIsolated && list.Status != event.Curated {
		return // broad subscriptions watch curated diseases only
	}
	for _, s := range audience.broad {
		if d.covers(s, list.Disease) && !s.names(list.DiseaseID) {
			apply(s)
		}
	}
}

// move is the rule: a candidate alerts when it enters the top N, and again only after it has been below N + margin.
func (d *decision) move(s *subscription, list *event.Ranking, move event.Move) {
	within := func(rank, n int) bool { return rank > 0 && rank <= n }
	wasTop, isTop := within(move.From, s.Top), within(move.To, s.Top)
	wasNear, isNear := within(move.From, s.Top+event.RearmMargin), within(move.To, s.Top+event.RearmMargin)
	if wasTop == isTop && (!wasNear || isNear) || !s.wants(move.MiRNA) {
		return
	}
	before := d.book.mark(s, list.DiseaseID, move.MiRNA)
	mark := before
	mark.HeldSince = 0
	disease := event.Disease{ID: list.DiseaseID, Name: list.Disease}
	switch {
	case isTop:
		if held := before.HeldSince > s.Revision; !held {
			d.raise(s, event.Entered, disease, move)
			mark.Announced, mark.Withdrawn = cmp.Or(mark.Announced, d.Time.UnixMilli()), false
		}
	case wasTop:
		if isNear {
			mark.HeldSince = d.Revision.Revision
		}
		if d.Retracts && mark.Announced != 0 && !mark.Withdrawn {
			d.raise(s, event.Withdrawn, disease, move).AnnouncedAt = new(time.UnixMilli(mark.Announced).UTC())
			mark.Withdrawn = true
		}
	}
	if mark != before {
		d.setMark(mark)
	}
}

// confirm tells those to whom a candidate was announced that it is now curated, whether or not it was still listed.
func (d *decision) confirm() {
	for _, c := range d.Curated {
		for id, mark := range d.book.marks[candidate{c.Disease.ID, c.MiRNA}] {
			s := d.book.subscriptions[id]
			if s == nil || s.Model != d.Model || mark.Announced == 0 {
				continue
			}
			if d.listens(s) && s.wants(c.MiRNA) && (s.names(c.Disease.ID) || d.covers(s, c.Disease.Name)) {
				move := event.Move{MiRNA: c.MiRNA}
				if list := d.lists[c.Disease.ID]; list != nil {
					if i := slices.IndexFunc(list.Left, func(m event.Move) bool { return m.MiRNA == c.MiRNA }); i >= 0 {
						move = list.Left[i]
					}
				}
				a, announced := d.raise(s, event.Confirmed, c.Disease, move), time.UnixMilli(mark.Announced).UTC()
				a.PMID, a.AnnouncedAt, a.LeadSeconds = c.PMID, &announced, max(d.Time.Sub(announced).Seconds(), 0.001)
			}
			d.setMark(event.Mark{Subscription: id, DiseaseID: mark.DiseaseID, MiRNA: mark.MiRNA})
		}
	}
}

func (d *decision) setMark(m event.Mark) {
	d.book.SetMark(m)
	d.outcome.Marks = append(d.outcome.Marks, m)
}

func (d *decision) raise(s *subscription, kind event.AlertKind, disease event.Disease, move event.Move) *event.Alert {
	revision := d.Revision.Revision
	d.outcome.Alerts = append(d.outcome.Alerts, event.Alert{
		ID:   event.Hash(s.ID, disease.ID, move.MiRNA, string(kind), strconv.FormatUint(revision, 10)),
		Kind: kind, Subscription: s.ID, Model: d.Model, Top: s.Top, Revision: revision, PreviousRevision: d.PreviousRevision, Time: d.Time,
		Disease: disease.Name, DiseaseID: disease.ID, MiRNA: move.MiRNA, Rank: move.To, PreviousRank: move.From,
		Causes:      d.causesOf(disease.Name, move.MiRNA),
		Explanation: "/v1/diseases/" + disease.ID + "/candidates/" + url.PathEscape(move.MiRNA) + "?model=" + d.Model,
	})
	return &d.outcome.Alerts[len(d.outcome.Alerts)-1]
}

// causesOf lists a revision's causes, first those that name the candidate's disease or miRNA. Of a long run it keeps
// only those, or else the first: the others would be most of each alert.
func (d *decision) causesOf(disease, mirna string) []event.Cause {
	isNear := func(cause *event.Cause) bool {
		return slices.ContainsFunc(cause.Evidence, func(e event.Evidence) bool { return e.Disease == disease || e.MiRNA == mirna })
	}
	pick := func(picked []event.Cause, near bool) []event.Cause {
		for i := 0; i < len(d.Causes) && len(picked) < maxCauses; i++ {
			if isNear(&d.Causes[i]) == near {
				picked = append(picked, d.Causes[i])
			}
		}
		return picked
	}
	switch near := pick(nil, true); {
	case len(d.Causes) <= maxCauses && near == nil:
		return d.Causes
	case len(d.Causes) <= maxCauses:
		return pick(near, false)
	case near == nil:
		return d.Causes[:1]
	default:
		return near
	}
}
