package model

import (
	"mirwatch/internal/linalg"
	"mirwatch/internal/similarity"
)

// inverse keeps (K + λI)⁻¹ for one side, where K is the mean of a base similarity and the Gaussian kernel.
type inverse struct {
	settings Settings
	baseRow  func(i int, dst []float64)
	fillBase func(dst *linalg.Symmetric, edit func(i int, row []float64))

	current  *linalg.Symmetric
	gaussian similarity.Gaussian
}

func (v *inverse) update(side *similarity.Side, _ []int, _ bool) error {
	v.gaussian = side.Gaussian(side.Beta(v.settings.Bandwidth))
	if v.current == nil {
		v.current = new(linalg.Symmetric)
	}
	v.current.Grow(side.Slots(), 0)
	fill := func() {
		v.fillBase(v.current, func(i int, row []float64) {
			if side.Live[i] {
				v.kernel(i, row)
			}
			row[i] += v.settings.Lambda
		})
	}
	if fill(); v.current.InvertDefinite() {
		return nil
	}
	fill()
	return v.current.Invert()
}

func (v *inverse) kernel(i int, row []float64) {
	linalg.AddScaled(row, -0.5, row)
	v.gaussian.Add(row, i, 0.5)
}

// explain writes row i of K and of H(K).
func (v *inverse) explain(i int, kernel, weights []float64) {
	v.baseRow(i, kernel)
	v.kernel(i, kernel)
	v.current.Row(i, weights)
	for j := range weights {
		weights[j] *= -v.settings.Lambda
	}
	weights[i]++
}
