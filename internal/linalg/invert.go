package linalg

import (
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// maxCondition is the condition number above which an inverse is refused as meaningless.
const maxCondition = 1e10

// InvertDefinite replaces a positive definite matrix by its inverse. For any other it returns false and leaves rubbish.
//
// It sweeps one block of pivots at a time (Gauss–Jordan). That takes the n³ operations of a Cholesky inverse, but all
// of them in tile products, and in place.
func (s *Symmetric) InvertDefinite() bool {
	n := s.Size()
	scratch := Borrow(2*n*Block + tile)
	defer scratch.Release()
	column, solved, pivot := scratch.Data[:n*Block], scratch.Data[n*Block:][:n*Block], scratch.Data[2*n*Block:]
	for k := range s.panels {
		s.Panel(k, column)
		copy(pivot, s.tile(k, k))
		if !invertTile(pivot) {
			return false
		}
		clear(solved)
		fast.mulAdd(solved, Block, column, Block, 1, pivot, n, Block)
		// Swept rows and columns are stored with the signs that leave the inverse, not its negative, at the end.
		s.eachPanel(func(p int) {
			if p == k {
				return
			}
			factor := Borrow(2 * tile)
			defer factor.Release()
			mirrored, negated := factor.Data[:tile], factor.Data[tile:]
			fast.transpose(mirrored, Block, solved[p*tile:], Block)
			if p < k {
				fast.mulAdd(s.panels[p], Block, column, Block, 1, mirrored, (p+1)*Block, Block)
				return
			}
			Scale(negated, -1, mirrored)
			fast.mulAdd(s.panels[p], Block, column, Block, 1, negated, (p+1)*Block, Block)
			copy(s.tile(k, p), mirrored)
		})
		Scale(s.panels[k][:k*tile], -1, solved)
		copy(s.tile(k, k), pivot)
	}
	return true
}

func invertTile(t []float64) bool {
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: Block, Stride: Block, Data: t})
	if !ok {
		return false
	}
	lapack64.Potri(factor)
	for i := range Block {
		for j := range i {
			t[i*Block+j] = t[j*Block+i]
		}
	}
	return true
}

// Invert replaces the matrix by its inverse, by LU. It fails when the matrix is singular or nearly so.
func (s *Symmetric) Invert() error {
	n := s.Size()
	full := mat.NewDense(n, n, nil)
	for i := range n {
		s.Row(i, full.RawRowView(i))
	}
	norm := full.Norm(1)
	if err := full.Inverse(full); err != nil {
		return fmt.Errorf("the kernel cannot be inverted: %w", err)
	}
	if condition := norm * full.Norm(1); !(condition <= maxCondition) {
		return fmt.Errorf("the kernel is nearly singular (condition number %.1e)", condition)
	}
	s.EditRows(func(i int, row []float64) { copy(row, full.RawRowView(i)) })
	return nil
}
