package ranking

import "slices"

// list is one disease's top list. Its Diff is that of its last change.
type list struct {
	Diff
	slots                    []int32 // the miRNAs on the list
	exists, watched, changed bool
}

// refresh ranks a disease anew and notes whether, and how, its list changed.
func (b *Board) refresh(l *list, r *ranker) {
	slot, live := b.data.Diseases.Find(l.Disease)
	exists := live || l.watched && b.data.Similar.Knows(l.Disease)
	isolated := !live
	var best []entry
	if exists {
		disease, _ := b.data.Find(l.Disease)
		best = r.rank(b.candidates(disease, r), b.data.MiRNAs.Names, b.depth)
	} else {
		isolated = l.Isolated
	}
	l.changed = exists != l.exists || isolated != l.Isolated ||
		!slices.EqualFunc(best, l.slots, func(e entry, slot int32) bool { return e.slot == slot })
	if !l.changed {
		return
	}
	l.exists, l.Removed, l.Isolated = exists, !exists, isolated
	names := b.data.MiRNAs.Names
	if len(r.was) < len(names) {
		r.was = make([]int32, len(names))
	}
	for i, m := range l.slots {
		r.was[m] = int32(i + 1)
	}
	l.List, l.Moves = l.List[:0], l.Moves[:0]
	for i, e := range best {
		l.List = append(l.List, Candidate{names[e.slot], e.score})
		if from := int(r.was[e.slot]); from != i+1 {
			l.Moves = append(l.Moves, Move{MiRNA: names[e.slot], From: from, To: i + 1})
		}
		r.was[e.slot] = 0
	}
	for i, m := range l.slots {
		if r.was[m] != 0 {
			l.Moves = append(l.Moves, Move{MiRNA: names[m], From: i + 1, Curated: b.data.Curated(slot, int(m))})
			r.was[m] = 0
		}
	}
	l.slots = l.slots[:0]
	for _, e := range best {
		l.slots = append(l.slots, e.slot)
	}
}
