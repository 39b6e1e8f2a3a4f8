package model

import (
	"cmp"
	"sync"

	"mirwatch/internal/linalg"
)

// rls is regularised least squares in both spaces: (H(Kd)·A + A·H(Km)) / 2, with H(K) = I - λ(K + λI)⁻¹,
// Kd = (S + Gd) / 2 and Km = (MM + Gm) / 2.
type rls struct {
	data             *Data
	diseases, mirnas inverse
	byDisease        linalg.Dense     // (Kd + λI)⁻¹·A
	byMiRNA          linalg.Dense     // A·(Km + λI)⁻¹
	background       func() []float64 // emptyProfileTerm, worked out when first needed
}

func newRLS(data *Data) *rls {
	r := &rls{data: data}
	r.diseases = inverse{data: data, baseRow: r.semanticRow, fillBase: r.fillSemantic}
	r.mirnas = inverse{
		data:     data,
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
	if !delta.Refit && len(delta.Flips) == 0 && r.diseases.covers(similar.Diseases) && r.mirnas.covers(similar.MiRNAs) {
		return nil
	}
	r.background = sync.OnceValue(r.emptyProfileTerm)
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

// emptyProfileTerm returns the part of k·(Kd + λI)⁻¹·A that all isolated diseases share: that of the Gaussian kernel.
func (r *rls) emptyProfileTerm() []float64 {
	kernel, term := make([]float64, r.data.Diseases.Slots()), make([]float64, r.data.MiRNAs.Slots())
	r.diseases.gaussian.Add(kernel, -1, 0.5)
	r.byDisease.AddRows(term, kernel)
	return term
}

// halves writes a disease's row of H(Kd)·A and of A·H(Km). The second is 0 for an isolated disease.
func (r *rls) halves(disease Disease, byDisease, byMiRNA []float64) {
	if disease.Isolated() {
		clear(byMiRNA)
		r.isolatedHalf(disease.Name, byDisease)
		return
	}
	linalg.Scale(byDisease, -r.data.Settings.Lambda, r.byDisease.Row(disease.Slot))
	linalg.Scale(byMiRNA, -r.data.Settings.Lambda, r.byMiRNA.Row(disease.Slot))
	for _, m := range r.data.Diseases.Profiles[disease.Slot] {
		byDisease[m]++
		byMiRNA[m]++
	}
}

// isolatedHalf writes k·(Kd + λI)⁻¹·A, where k is the row that Kd would have for a disease with an empty profile.
func (r *rls) isolatedHalf(disease string, dst []float64) {
	semantic := linalg.Borrow(r.data.Diseases.Slots())
	defer semantic.Release()
	clear(semantic.Data)
	r.data.Similar.AddSemantic(semantic.Data, disease, 0.25, 0.25)
	copy(dst, r.background())
	r.byDisease.AddRows(dst, semantic.Data)
}

func (r *rls) Scores(disease Disease, dst []float64) {
	if disease.Isolated() {
		r.isolatedHalf(disease.Name, dst)
		linalg.Scale(dst, 0.5, dst)
		return
	}
	weight := -r.data.Settings.Lambda / 2
	linalg.Combine(dst, weight, r.byDisease.Row(disease.Slot), weight, r.byMiRNA.Row(disease.Slot))
	for _, m := range r.data.Diseases.Profiles[disease.Slot] {
		dst[m]++
	}
}

func (r *rls) Explain(disease Disease, mirna int) []Term {
	var terms []Term
	kernel, weights := make([]float64, r.data.Diseases.Slots()), make([]float64, r.data.Diseases.Slots())
	if d := disease.Slot; disease.Isolated() {
		r.data.Similar.AddSemantic(kernel, disease.Name, 0.25, 0.25)
		r.diseases.gaussian.Add(kernel, -1, 0.5)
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
