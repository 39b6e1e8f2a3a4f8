package model

import (
	"cmp"

	"mirwatch/internal/linalg"
)

// rls is regularised least squares in both spaces: (H(Kd)·A + A·H(Km)) / 2, with H(K) = I - λ(K + λI)⁻¹,
// Kd = (S + Gd) / 2 and Km = (MM + Gm) / 2.
type rls struct {
	data             *Data
	diseases, mirnas inverse
	byDisease        linalg.Dense // (Kd + λI)⁻¹·A
	byMiRNA          linalg.Dense // A·(Km + λI)⁻¹
}

func newRLS(data *Data) *rls {
	r := &rls{data: data}
	r.diseases = inverse{settings: data.Settings, baseRow: r.semanticRow, fillBase: r.fillSemantic}
	r.mirnas = inverse{
		settings: data.Settings,
		baseRow:  func(m int, dst []float64) { data.Similar.Functional().Row(m, dst) },
		fillBase: func(dst *linalg.Symmetric, edit func(int, []float64)) { data.Similar.Functional().Fill(dst, edit) },
	}
	return r
}

// semanticRow writes a row of S.
func (r *rls) semanticRow(d int, dst []float64) {
	clear(dst)
	if similar := r.data.Similar; similar.Diseases.Live[d] {
		similar.AddSemantic(dst, similar.Diseases.Names[d], 0.5, 0.5)
	}
}

func (r *rls) fillSemantic(dst *linalg.Symmetric, edit func(d int, row []float64)) {
	dst.EditRows(func(d int, row []float64) {
		r.semanticRow(d, row)
		edit(d, row)
	})
}

func (r *rls) Update(delta Delta) error {
	diseases, mirnas, similar := r.data.Diseases, r.data.MiRNAs, r.data.Similar
	r.byDisease.Grow(diseases.Slots(), mirnas.Slots())
	r.byMiRNA.Grow(diseases.Slots(), mirnas.Slots())
	var errs [2]error
	linalg.Each(2, func(side int) {
		if side == 0 {
			if errs[0] = r.mirnas.update(similar.MiRNAs, delta.MiRNAs, delta.Refit); errs[0] == nil {
				r.byMiRNA.Mul(diseases.Profiles, r.mirnas.current)
			}
		} else if errs[1] = r.diseases.update(similar.Diseases, delta.Diseases, delta.Refit); errs[1] == nil {
			r.byDisease.MulTransposed(mirnas.Profiles, r.diseases.current)
		}
	})
	return cmp.Or(errs[:]...)
}

// isolatedRow writes the row that Kd would have for a disease with an empty profile.
func (r *rls) isolatedRow(disease string, dst []float64) {
	clear(dst)
	r.data.Similar.AddSemantic(dst, disease, 0.25, 0.25)
	r.diseases.gaussian.Add(dst, -1, 0.5)
}

// halves writes a disease's row of H(Kd)·A and of A·H(Km). The second is 0 for an isolated disease.
func (r *rls) halves(disease Disease, byDisease, byMiRNA []float64) {
	clear(byDisease)
	clear(byMiRNA)
	if disease.Isolated() {
		row := linalg.Borrow(r.data.Diseases.Slots())
		defer row.Release()
		r.isolatedRow(disease.Name, row.Data)
		for d, k := range row.Data {
			linalg.AddScaled(byDisease, k, r.byDisease.Row(d))
		}
		return
	}
	linalg.AddScaled(byDisease, -r.data.Settings.Lambda, r.byDisease.Row(disease.Slot))
	linalg.AddScaled(byMiRNA, -r.data.Settings.Lambda, r.byMiRNA.Row(disease.Slot))
	for _, m := range r.data.Diseases.Profiles[disease.Slot] {
		byDisease[m]++
		byMiRNA[m]++
	}
}

func (r *rls) Scores(disease Disease, dst []float64) {
	other := linalg.Borrow(len(dst))
	defer other.Release()
	r.halves(disease, dst, other.Data)
	for m, v := range other.Data {
		dst[m] = (dst[m] + v) / 2
	}
}

func (r *rls) Explain(disease Disease, mirna int) []Term {
	var terms []Term
	kernel, weights := make([]float64, r.data.Diseases.Slots()), make([]float64, r.data.Diseases.Slots())
	if d := disease.Slot; disease.Isolated() {
		r.isolatedRow(disease.Name, kernel)
		r.diseases.current.MulVec(weights, kernel)
	} else {
		r.diseases.explain(d, kernel, weights)
		kernel, weights := make([]float64, r.data.MiRNAs.Slots()), make([]float64, r.data.MiRNAs.Slots())
		r.mirnas.explain(mirna, kernel, weights)
		for _, m := range r.data.Diseases.Profiles[d] {
			terms = append(terms, Term{d, int(m), kernel[m], weights[m] / 2})
		}
	}
	for _, d := range r.data.MiRNAs.Profiles[mirna] {
		terms = append(terms, Term{int(d), mirna, kernel[d], weights[d] / 2})
	}
	return terms
}
