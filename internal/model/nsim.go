package model

import (
	"math"

	"mirwatch/internal/linalg"
	"mirwatch/internal/similarity"
)

// nsim is the network similarity integration method:
// α cos(row of MM, row of A) + (1-α) cos(column of A, row of SD), with SD = (SS1 + Jaccard) / 2.
type nsim struct {
	data             *Data
	diseases, mirnas space
	byDisease        linalg.Dense // SD·A
	byMiRNA          linalg.Dense // A·MM
}

// space is the similarities of one side, with the reciprocal lengths that turn products into cosines.
type space struct {
	similar      linalg.Symmetric
	squares      []float64 // the squared length of each row of similar
	perSimilar   []float64
	perAssociate []float64 // 1 / length of the slot's profile
}

func newNSIM(data *Data) *nsim { return &nsim{data: data} }

func (n *nsim) Update(Delta) error {
	diseases, mirnas := n.data.Diseases, n.data.MiRNAs
	n.byDisease.Grow(diseases.Slots(), mirnas.Slots())
	n.byMiRNA.Grow(diseases.Slots(), mirnas.Slots())
	n.diseases.similar.Grow(diseases.Slots(), 0)
	n.diseases.similar.EditRows(n.diseaseRow)
	n.data.Similar.Functional().Fill(&n.mirnas.similar, func(int, []float64) {})
	n.byDisease.MulTransposed(mirnas.Profiles, &n.diseases.similar)
	n.byMiRNA.Mul(diseases.Profiles, &n.mirnas.similar)
	n.diseases.measure(diseases)
	n.mirnas.measure(mirnas)
	return nil
}

// diseaseRow writes a row of SD.
func (n *nsim) diseaseRow(d int, dst []float64) {
	clear(dst)
	if similar := n.data.Similar; similar.Diseases.Live[d] {
		similar.AddSemantic(dst, similar.Diseases.Names[d], 0.5, 0)
		similar.Diseases.AddJaccard(dst, d, 0.5)
	}
}

func (s *space) measure(side *similarity.Side) {
	n := side.Slots()
	s.squares, s.perSimilar, s.perAssociate = make([]float64, n), make([]float64, n), make([]float64, n)
	row := make([]float64, n)
	for i, profile := range side.Profiles {
		s.similar.Row(i, row)
		s.squares[i] = linalg.Dot(row, row)
		s.perSimilar[i], s.perAssociate[i] = perLength(s.squares[i]), perLength(float64(len(profile)))
	}
}

func perLength(squared float64) float64 {
	if squared <= 0 {
		return 0
	}
	return 1 / math.Sqrt(squared)
}

// isolatedRow writes the row that SD would have for an isolated disease, and returns the weight of its terms.
// The row's length includes the disease's similarity to itself, as it would for an empty row of the matrix.
func (n *nsim) isolatedRow(disease string, dst []float64) (weight float64) {
	clear(dst)
	n.data.Similar.AddSemantic(dst, disease, 0.5, 0)
	return (1 - n.data.Settings.Alpha) * perLength(linalg.Dot(dst, dst)+0.5*0.5)
}

func (n *nsim) Scores(disease Disease, dst []float64) {
	if disease.Isolated() {
		row := linalg.Borrow(n.data.Diseases.Slots())
		defer row.Release()
		weight := n.isolatedRow(disease.Name, row.Data)
		n.data.MiRNAs.Profiles.MulVec(dst, row.Data)
		for m, per := range n.mirnas.perAssociate {
			dst[m] *= weight * per
		}
		return
	}
	d, alpha := disease.Slot, n.data.Settings.Alpha
	a, b := alpha*n.diseases.perAssociate[d], (1-alpha)*n.diseases.perSimilar[d]
	x, y := n.byMiRNA.Row(d), n.byDisease.Row(d)
	for m := range x {
		dst[m] = a*x[m]*n.mirnas.perSimilar[m] + b*y[m]*n.mirnas.perAssociate[m]
	}
}

func (n *nsim) Explain(disease Disease, mirna int) []Term {
	var terms []Term
	var weight float64
	row, alpha := make([]float64, n.data.Diseases.Slots()), n.data.Settings.Alpha
	if d := disease.Slot; disease.Isolated() {
		weight = n.isolatedRow(disease.Name, row)
	} else {
		n.diseases.similar.Row(d, row)
		weight = (1 - alpha) * n.diseases.perSimilar[d]
		similar, scale := make([]float64, n.data.MiRNAs.Slots()), alpha*n.diseases.perAssociate[d]*n.mirnas.perSimilar[mirna]
		n.mirnas.similar.Row(mirna, similar)
		for _, m := range n.data.Diseases.Profiles[d] {
			terms = append(terms, Term{d, int(m), similar[m], scale * similar[m]})
		}
	}
	for _, d := range n.data.MiRNAs.Profiles[mirna] {
		terms = append(terms, Term{int(d), mirna, row[d], weight * n.mirnas.perAssociate[mirna] * row[d]})
	}
	return terms
}
