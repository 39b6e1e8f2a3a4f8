package model

import (
	"math"

	"mirwatch/internal/linalg"
)

// vote asks the neighbours of a pair's disease whether they have its miRNA, or the other way round.
type vote struct {
	amongDiseases bool
	// weigh writes the weight of each slot as a neighbour of live slot i. dst starts as zeros.
	weigh func(i int, dst []float64)
	// similarity undoes what weigh did to a similarity, for explanations.
	similarity func(weight float64, neighbour int32) float64
}

// meaningVote is the only vote that an isolated disease has.
const meaningVote = 0

// doubt is added to what a vote observes and expects, so that a few faint neighbours prove little.
const doubt = 0.1

// lift is how far a vote exceeds what the numbers of pairs alone would have it be. This keeps votes apart from
// popularity, which the baseline has already.
func lift(observed, expected float64) float64 {
	return math.Sqrt((observed+doubt)/(expected+doubt)) - 1
}

func (f *features) newVotes() []vote {
	data := f.data
	votes := []vote{
		meaningVote: {true, func(d int, dst []float64) { f.weighMeaning(data.Diseases.Names[d], dst) },
			func(weight float64, d int32) float64 { return weight / f.diseases.damping[d] }},
		{true, func(d int, dst []float64) {
			data.Similar.Diseases.AddJaccard(dst, d, 1)
			for j, jaccard := range dst {
				dst[j] = jaccard * jaccard
			}
		}, func(weight float64, _ int32) float64 { return math.Sqrt(weight) }},
		{false, f.weighSharedDiseases, func(weight float64, _ int32) float64 { return math.Sqrt(weight / 2) }},
		{false, func(m int, dst []float64) {
			for _, relative := range f.kin.relatives(m, 0) {
				dst[relative] = 1
			}
		}, func(float64, int32) float64 { return 1 }},
		{false, f.weighKin, func(weight float64, _ int32) float64 { return min(weight/2, 1) }},
	}
	if f.supplied.table != nil {
		votes = append(votes, vote{false, func(m int, dst []float64) {
			f.supplied.overlay(m, dst)
			for j, s := range dst {
				dst[j] = s * s * s * s
			}
		}, func(weight float64, _ int32) float64 { return math.Sqrt(math.Sqrt(weight)) }})
	}
	return votes
}

// weighMeaning weighs diseases by MeSH or, where they say more, by the words of their names. A disease with many
// miRNAs tells less by each of them.
func (f *features) weighMeaning(disease string, dst []float64) {
	f.data.Similar.AddSemantic(dst, disease, 0.5, 0.5)
	f.words.raise(dst, disease, 0.7)
	for d, damping := range f.diseases.damping {
		dst[d] *= damping
	}
}

func (f *features) meaningOf(disease Disease) []float64 {
	kernel := make([]float64, f.data.Diseases.Slots())
	f.weighMeaning(disease.Name, kernel)
	return kernel
}

// weighSharedDiseases weighs miRNAs by a Jaccard similarity in which a disease with many miRNAs counts for less.
func (f *features) weighSharedDiseases(m int, dst []float64) {
	similar := f.data.Similar
	for _, d := range similar.MiRNAs.Profiles[m] {
		damping := f.diseases.damping[d]
		for _, j := range similar.Diseases.Profiles[d] {
			dst[j] += damping
		}
	}
	own := f.dampedSize[m]
	if own == 0 {
		return
	}
	for j, size := range f.dampedSize {
		jaccard := dst[j] / (own + size - dst[j])
		dst[j] = 2 * jaccard * jaccard
	}
}

// weighKin weighs the miRNAs of the same or a nearby number by how well their diseases agree. Neighbours on the
// genome, such as mir-221 and mir-222, were mostly numbered in a row.
func (f *features) weighKin(m int, dst []float64) {
	jaccard := linalg.Borrow(len(dst))
	defer jaccard.Release()
	clear(jaccard.Data)
	f.data.Similar.MiRNAs.AddJaccard(jaccard.Data, m, 1)
	for i, weight := range [...]float64{0.3, 0.6, 2, 0.6, 0.3} {
		for _, relative := range f.kin.relatives(m, i-2) {
			dst[relative] = weight * (jaccard.Data[relative] + 0.05)
		}
	}
}

// ballot is the outcome of a vote for all pairs. It expected byDisease[d] × byMiRNA[m].
type ballot struct {
	observed           linalg.Dense
	byDisease, byMiRNA []float64
}

// reach returns the votes that a row of weights expects for each pair that the other end has.
func (f *features) reach(weights []float64, side *description) float64 {
	return linalg.Dot(weights, side.degree) / float64(max(f.data.Diseases.Pairs(), 1))
}

// neighbours writes a vote's weights around slot i, which has no say itself.
func (f *features) neighbours(v vote, i int, dst []float64) (reach float64) {
	side, described := f.data.MiRNAs, &f.mirnas
	if v.amongDiseases {
		side, described = f.data.Diseases, &f.diseases
	}
	if clear(dst); !side.Live[i] {
		return 0
	}
	v.weigh(i, dst)
	dst[i] = 0
	return f.reach(dst, described)
}

// count takes vote v for all pairs. The ballot is good until the next count.
func (f *features) count(v int) *ballot {
	diseases, mirnas, b := f.data.Diseases, f.data.MiRNAs, &f.ballot
	b.observed.Grow(diseases.Slots(), mirnas.Slots())
	if vote := f.votes[v]; vote.amongDiseases {
		b.byDisease, b.byMiRNA = make([]float64, diseases.Slots()), f.mirnas.degree
		b.observed.MulTransposed(mirnas.Profiles, linalg.Rows(func(d int, dst []float64) { b.byDisease[d] = f.neighbours(vote, d, dst) }))
	} else {
		b.byDisease, b.byMiRNA = f.diseases.degree, make([]float64, mirnas.Slots())
		b.observed.Mul(diseases.Profiles, linalg.Rows(func(m int, dst []float64) { b.byMiRNA[m] = f.neighbours(vote, m, dst) }))
	}
	return b
}

// voters takes vote v for one pair. It returns the curated pairs that vote, with their weights as values.
func (f *features) voters(v int, disease Disease, mirna int) (voters []Term, expected float64) {
	vote := f.votes[v]
	add := func(d, m int, weight float64, neighbour int32) {
		if weight > 0 {
			voters = append(voters, Term{d, m, vote.similarity(weight, neighbour), weight})
		}
	}
	switch {
	case disease.Isolated() && v != meaningVote:
	case vote.amongDiseases:
		weights := make([]float64, f.data.Diseases.Slots())
		if disease.Isolated() {
			f.weighMeaning(disease.Name, weights)
		} else {
			f.neighbours(vote, disease.Slot, weights)
		}
		expected = f.reach(weights, &f.diseases) * f.mirnas.degree[mirna]
		for _, d := range f.data.MiRNAs.Profiles[mirna] {
			add(int(d), mirna, weights[d], d)
		}
	default:
		weights := make([]float64, f.data.MiRNAs.Slots())
		expected = f.neighbours(vote, mirna, weights) * f.diseases.degree[disease.Slot]
		for _, m := range f.data.Diseases.Profiles[disease.Slot] {
			add(disease.Slot, int(m), weights[m], m)
		}
	}
	return voters, expected
}
