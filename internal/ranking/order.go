package ranking

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Tie is the gap up to which adjacent scores form one group, which is ordered by name.
const Tie = 1e-7

// barred is the score of a slot that is no candidate.
var barred = math.Inf(-1)

type entry struct {
	score float64
	slot  int32
}

// Order returns the places of the best top scores, best first, with ties ordered by names, which has one per score.
// Scores of -Inf are left out.
func Order(scores []float64, names []string, top int) []int {
	var r ranker
	best := r.rank(scores, names, top)
	order := make([]int, min(top, len(best)))
	for i := range order {
		order[i] = int(best[i].slot)
	}
	return order
}

// ranker holds the scratch space for ranking one row after another.
type ranker struct {
	scores  []float64
	entries []entry
	was     []int32 // by slot: its rank on the old list; all 0 between uses
}

func (r *ranker) rank(scores []float64, names []string, top int) []entry {
	r.entries = r.entries[:0]
	for slot, score := range scores {
		if score > barred {
			r.entries = append(r.entries, entry{score, int32(slot)})
		}
	}
	e := r.entries
	slices.SortFunc(e, func(a, b entry) int { return cmp.Compare(b.score, a.score) })
	end := 0
	for start := 0; start < min(top, len(e)); start = end {
		for end = start + 1; end < len(e) && e[end-1].score-e[end].score <= Tie; end++ {
		}
		slices.SortFunc(e[start:end], func(a, b entry) int { return strings.Compare(names[a.slot], names[b.slot]) })
	}
	return e[:min(top, len(e))]
}
