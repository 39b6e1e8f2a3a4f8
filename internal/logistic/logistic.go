// Package logistic fits ridge logistic regressions.
package logistic

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"mirwatch/internal/linalg"
)

// Examples are labelled rows of features. They are the unit of parallel work, so a few hundred make a good size.
type Examples struct {
	Features []float64 // row after row
	Offsets  []float64 // what is added to each row's log-odds
	Positive []bool
}

const (
	maxSteps = 100
	// converged is the predicted fall in loss at which the last step is taken. That step squares what is left.
	converged = 1e-6
)

// Fit returns the weights that minimise the log loss plus ridge/2 × their squared distance from prior. The loss is
// strictly convex, so the weights move smoothly with the features. They do not depend on the number of cores.
func Fit(batches []Examples, prior []float64, ridge float64) ([]float64, error) {
	n := len(prior)
	weights, step := slices.Clone(prior), mat.NewVecDense(n, nil)
	at := expand(batches, weights, prior, ridge)
	for range maxSteps {
		var factor mat.Cholesky
		if !factor.Factorize(mat.NewSymDense(n, at.curvature)) || factor.SolveVecTo(step, mat.NewVecDense(n, at.slope)) != nil {
			break
		}
		newton := step.RawVector().Data
		if floats.Dot(newton, at.slope) < converged {
			return floats.SubTo(weights, weights, newton), nil
		}
		for length := 1.0; ; length /= 2 {
			tried := floats.AddScaledTo(make([]float64, n), weights, -length, newton)
			if next := expand(batches, tried, prior, ridge); next.loss <= at.loss || length < 1e-6 {
				weights, at = tried, next
				break
			}
		}
	}
	return nil, errors.New("the logistic regression does not converge")
}

// expansion is the loss at some weights, with its first and second derivatives.
type expansion struct {
	loss             float64
	slope, curvature []float64
}

func newExpansion(n int) expansion {
	return expansion{slope: make([]float64, n), curvature: make([]float64, n*n)}
}

func expand(batches []Examples, weights, prior []float64, ridge float64) expansion {
	parts := make([]expansion, len(batches))
	linalg.Each(len(batches), func(i int) { parts[i] = batches[i].expand(weights) })
	total := newExpansion(len(weights))
	for i, w := range weights {
		total.loss += ridge / 2 * (w - prior[i]) * (w - prior[i])
		total.slope[i], total.curvature[i*len(weights)+i] = ridge*(w-prior[i]), ridge
	}
	for _, part := range parts {
		total.loss += part.loss
		floats.Add(total.slope, part.slope)
		floats.Add(total.curvature, part.curvature)
	}
	return total
}

func (e Examples) expand(weights []float64) expansion {
	n := len(weights)
	x := newExpansion(n)
	weighted := linalg.Borrow(len(e.Features))
	defer weighted.Release()
	clear(weighted.Data)
	for i, positive := range e.Positive {
		row, sign := e.Features[i*n:][:n], 1.0
		if positive {
			sign = -1
		}
		against := sign * (linalg.Dot(row, weights) + e.Offsets[i]) // the log-odds of the wrong label
		small := math.Exp(-math.Abs(against))
		wrong := small / (1 + small)
		if against > 0 {
			wrong = 1 - wrong
		}
		x.loss += max(against, 0) + math.Log1p(small)
		linalg.AddScaled(x.slope, sign*wrong, row)
		linalg.AddScaled(weighted.Data[i*n:][:n], wrong*(1-wrong), row)
	}
	matrix := func(data []float64) blas64.General {
		return blas64.General{Rows: len(data) / n, Cols: n, Stride: n, Data: data}
	}
	blas64.Gemm(blas.Trans, blas.NoTrans, 1, matrix(weighted.Data), matrix(e.Features), 0, matrix(x.curvature))
	return x
}
