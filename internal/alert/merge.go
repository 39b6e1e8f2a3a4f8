package alert

import (
	"cmp"
	"maps"
	"slices"

	"mirwatch/internal/event"
)

// followRenames carries the model's subscriptions and marks over to the new names.
func (d *decision) followRenames() {
	if len(d.Renamed)+len(d.RenamedMiRNA) == 0 {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(d.book.subscriptions)) {
		old := d.book.subscriptions[id].Subscription
		next := old
		next.Diseases, next.Subtrees = renamed(old.Diseases, d.disease), renamed(old.Subtrees, d.disease)
		next.MiRNAs = renamed(old.MiRNAs, d.mirna)
		if old.Model != d.Model || slices.Equal(old.Diseases, next.Diseases) && slices.Equal(old.Subtrees, next.Subtrees) && slices.Equal(old.MiRNAs, next.MiRNAs) {
			continue
		}
		next.Version++
		d.book.Put(next)
		d.before[id], d.outcome.Subscriptions = old.Diseases, append(d.outcome.Subscriptions, next)
	}
	d.editMarks(func(m *event.Mark) {
		m.DiseaseID, m.MiRNA = d.disease(event.Disease{ID: m.DiseaseID}).ID, d.mirna(m.MiRNA)
	})
}

func (d *decision) disease(old event.Disease) event.Disease { return cmp.Or(d.Renamed[old.ID], old) }
func (d *decision) mirna(old string) string                 { return cmp.Or(d.RenamedMiRNA[old], old) }

// renamed maps names, and keeps one of those that become the same.
func renamed[T comparable](names []T, rename func(T) T) (result []T) {
	for _, name := range names {
		if name = rename(name); !slices.Contains(result, name) {
			result = append(result, name)
		}
	}
	return result
}

// editMarks edits the marks of the model's subscriptions. One that moves onto another is joined with it.
func (d *decision) editMarks(edit func(*event.Mark)) {
	for _, old := range d.book.Marks() {
		s, next := d.book.subscriptions[old.Subscription], old
		if edit(&next); s.Model != d.Model || next == old {
			continue
		}
		if next.DiseaseID != old.DiseaseID || next.MiRNA != old.MiRNA {
			d.setMark(event.Mark{Subscription: s.ID, DiseaseID: old.DiseaseID, MiRNA: old.MiRNA})
			other := d.book.mark(s, next.DiseaseID, next.MiRNA)
			next.HeldSince = max(next.HeldSince, other.HeldSince)
			if other.Announced != 0 && (next.Announced == 0 || other.Announced < next.Announced) {
				next.Announced, next.Withdrawn = other.Announced, other.Withdrawn
			}
		}
		d.setMark(next)
	}
}

// movesSeenBy compares a list with those that one subscription watched until now. They differ from the list's own
// predecessor after a merge, and when the disease was isolated and so outside a broad subscription.
func (d *decision) movesSeenBy(s *subscription, list *event.Ranking) (moves []event.Move) {
	named, followed := d.before[s.ID]
	if !followed {
		named = s.Diseases
	}
	before := map[string]int{}
	for i := range d.Lists {
		source := &d.Lists[i]
		if source != list && source.MergedInto != list.DiseaseID {
			continue
		}
		wasNamed := slices.ContainsFunc(named, func(n event.Disease) bool { return n.ID == source.DiseaseID })
		if !wasNamed && (source.WasIsolated || !d.covers(s, source.Disease)) {
			continue
		}
		for mirna, rank := range previousRanks(source, d.RenamedMiRNA) {
			before[mirna] = min(rank, cmp.Or(before[mirna], rank))
		}
	}
	if list.Status == event.Curated || s.names(list.DiseaseID) {
		for i, mirna := range list.MiRNAs {
			moves = append(moves, event.Move{MiRNA: mirna, From: before[mirna], To: i + 1})
			delete(before, mirna)
		}
	}
	return append(moves, leaving(before)...)
}

// previousRanks undoes a list's changes.
func previousRanks(list *event.Ranking, renamed map[string]string) map[string]int {
	ranks := map[string]int{}
	for i, mirna := range list.MiRNAs {
		ranks[mirna] = i + 1
	}
	for _, move := range list.Entered {
		delete(ranks, move.MiRNA)
	}
	for _, move := range list.Moved {
		ranks[move.MiRNA] = move.From
	}
	for _, move := range list.Left {
		mirna := cmp.Or(renamed[move.MiRNA], move.MiRNA)
		ranks[mirna] = min(move.From, cmp.Or(ranks[mirna], move.From))
	}
	return ranks
}

// leaving returns the moves of candidates that all leave a list.
func leaving(ranks map[string]int) (moves []event.Move) {
	for _, mirna := range slices.Sorted(maps.Keys(ranks)) {
		moves = append(moves, event.Move{MiRNA: mirna, From: ranks[mirna]})
	}
	return moves
}
