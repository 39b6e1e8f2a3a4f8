package ranking

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"mirwatch/internal/model"
)

// Pair is a candidate with its disease.
type Pair struct {
	Disease, MiRNA string
	Score          float64
	Rank           int // within the disease's ranking
}

// Contribution is what a curated pair adds to the score of a pair with the same disease or the same miRNA.
type Contribution struct {
	Disease, MiRNA    string
	Similarity, Value float64
}

// Explanation takes a score apart: the contributions' values and Other add up to it.
type Explanation struct {
	Score         float64
	Rank          int // 0 if the pair is curated or the miRNA excluded
	Curated       bool
	Contributions []Contribution // largest first
	Other         float64        // what no single pair accounts for
}

// Diseases returns the curated diseases, sorted bytewise.
func (b *Board) Diseases() []string {
	names := make([]string, 0, b.data.Diseases.Count())
	for slot, live := range b.data.Diseases.Live {
		if live {
			names = append(names, b.data.Diseases.Names[slot])
		}
	}
	slices.Sort(names)
	return names
}

// Ranking returns the best candidates of a curated or isolated disease with their current scores, or false if the
// disease is neither. While the model is not fitted it returns the disease's list as of its last change.
func (b *Board) Ranking(disease string, top int) ([]Candidate, bool) {
	d, ok := b.data.Find(disease)
	if !ok || top < 1 {
		return nil, ok
	}
	if !b.fitted {
		if at, found := b.find(disease); found {
			list := b.lists[at].List
			return slices.Clone(list[:min(top, len(list))]), true
		}
		return nil, true
	}
	r := rankers.Get().(*ranker)
	defer rankers.Put(r)
	b.candidates(d, r)
	best := r.rank(b.data.MiRNAs.Names, top, nil)
	ranking := make([]Candidate, min(top, len(best)))
	for i, e := range best[:len(ranking)] {
		ranking[i] = Candidate{b.data.MiRNAs.Names[e.slot], e.score}
	}
	return ranking, true
}

// rankOf returns a miRNA's place in a disease's ranking, or 0 if it is no candidate.
func (b *Board) rankOf(disease model.Disease, mirna int, r *ranker) int {
	scores := b.candidates(disease, r)
	if scores[mirna] == barred {
		return 0
	}
	// The last of those that score as well is in the miRNA's tie group, which rank returns whole.
	return 1 + slices.IndexFunc(r.rank(b.data.MiRNAs.Names, r.count(scores[mirna]), nil), func(e entry) bool { return int(e.slot) == mirna })
}

// ForMiRNA returns the curated diseases for which a miRNA is a candidate, best first.
func (b *Board) ForMiRNA(mirna string, top int) []Pair {
	m, live := b.data.MiRNAs.Find(mirna)
	if !live || !b.fitted {
		return nil
	}
	r := rankers.Get().(*ranker)
	defer rankers.Put(r)
	column := make([]float64, b.data.Diseases.Slots())
	for d, live := range b.data.Diseases.Live {
		if column[d] = barred; live {
			column[d] = b.candidates(b.data.Disease(d), r)[m]
		}
	}
	var pairs []Pair
	for _, d := range Order(column, b.data.Diseases.Names, top) {
		pairs = append(pairs, Pair{b.data.Diseases.Names[d], mirna, column[d], b.rankOf(b.data.Disease(d), m, r)})
	}
	return pairs
}

// Best returns the best candidates across all curated diseases. Ties are ordered by disease, then by rank.
func (b *Board) Best(top int) []Pair {
	if !b.fitted || top < 1 {
		return nil
	}
	r := rankers.Get().(*ranker)
	defer rankers.Put(r)
	// Once top pairs reach some score, those far below it are of no interest. A tie group would need a thousand
	// distinct scores to span the margin.
	const margin = 1000 * Tie
	var pairs []Pair
	floor, kept := lowest, 0
	byScore := func(a, b Pair) int { return cmp.Compare(b.Score, a.Score) }
	for d, live := range b.data.Diseases.Live {
		if !live {
			continue
		}
		b.candidates(b.data.Disease(d), r)
		best := r.rank(b.data.MiRNAs.Names, min(top, r.count(floor)), nil)
		for i, e := range best[:min(top, len(best))] {
			pairs = append(pairs, Pair{b.data.Diseases.Names[d], b.data.MiRNAs.Names[e.slot], e.score, i + 1})
		}
		if len(pairs)/2 >= max(top, kept) {
			slices.SortFunc(pairs, byScore)
			floor = pairs[top-1].Score - margin
			pairs = slices.DeleteFunc(pairs, func(p Pair) bool { return p.Score < floor })
			kept = len(pairs)
		}
	}
	slices.SortFunc(pairs, byScore)
	for start := 0; start < min(top, len(pairs)); {
		end := start + 1
		for end < len(pairs) && pairs[end-1].Score-pairs[end].Score <= Tie {
			end++
		}
		slices.SortFunc(pairs[start:end], func(a, b Pair) int { return cmp.Or(strings.Compare(a.Disease, b.Disease), a.Rank-b.Rank) })
		start = end
	}
	return slices.Clone(pairs[:min(top, len(pairs))])
}

// Explain takes apart the score of a curated or isolated disease and a miRNA of the matrix.
// It returns false for any other pair, and while the model is not fitted.
func (b *Board) Explain(disease, mirna string) (Explanation, bool) {
	d, known := b.data.Find(disease)
	m, live := b.data.MiRNAs.Find(mirna)
	if !known || !live || !b.fitted {
		return Explanation{}, false
	}
	scores := make([]float64, b.data.MiRNAs.Slots())
	b.model.Scores(d, scores)
	e := Explanation{Score: scores[m], Rank: b.rankOf(d, m, new(ranker)), Curated: b.data.Curated(d.Slot, m), Other: scores[m]}
	places := map[[2]int]int{}
	for _, t := range b.model.Explain(d, m) {
		e.Other -= t.Value
		if at, seen := places[[2]int{t.Disease, t.MiRNA}]; seen {
			e.Contributions[at].Value += t.Value
		} else if t.Value != 0 {
			places[[2]int{t.Disease, t.MiRNA}] = len(e.Contributions)
			e.Contributions = append(e.Contributions,
				Contribution{b.data.Diseases.Names[t.Disease], b.data.MiRNAs.Names[t.MiRNA], t.Similarity, t.Value})
		}
	}
	const rounding = 1e-10
	if math.Abs(e.Other) < rounding {
		e.Other = 0
	}
	slices.SortFunc(e.Contributions, func(a, b Contribution) int {
		return cmp.Or(cmp.Compare(math.Round(b.Value/rounding), math.Round(a.Value/rounding)),
			strings.Compare(a.Disease, b.Disease), strings.Compare(a.MiRNA, b.MiRNA))
	})
	return e, true
}
