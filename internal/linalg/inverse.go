package linalg

// Inverse is the inverse of a positive definite matrix whose rows get replaced.
//
// A replacement is worked out as a sum of rank-one terms, which the next Interpolate adds to the stored matrix. So it
// costs two passes over memory, however many rows change.
type Inverse struct {
	Symmetric
	terms   []float64 // vectors, one after the other
	weights []float64 // of each term's outer product with itself
}

// Replace makes this the inverse of the matrix with new rows and columns at the given places. rows holds them one
// after the other, and is overwritten. If the new matrix is not positive definite it returns false and leaves rubbish.
func (v *Inverse) Replace(places []int, rows []float64) bool {
	n, k := v.Size(), len(places)
	if cap(v.terms) < 2*k*n {
		v.terms = make([]float64, 2*k*n)
	}
	v.terms, v.weights = v.terms[:2*k*n], v.weights[:0]
	term := func(t int) []float64 { return v.terms[t*n:][:n] }

	// All the old rows go first and the new ones then join one by one, so every matrix on the way is a principal
	// part of the old or of the new one, and as well conditioned.
	for t, i := range places {
		column := term(t)
		v.Row(i, column)
		for earlier, weight := range v.weights {
			AddScaled(column, weight*term(earlier)[i], term(earlier))
		}
		v.weights = append(v.weights, -1/column[i])
	}
	diagonal := Borrow(k)
	defer diagonal.Release()
	for t, i := range places {
		diagonal.Data[t] = rows[t*n+i]
		for _, absent := range places[t:] {
			rows[t*n+absent] = 0
		}
	}
	v.MulVec(v.terms[k*n:], rows)
	for t, i := range places {
		row, solved := rows[t*n:][:n], term(k+t)
		for earlier, weight := range v.weights {
			AddScaled(solved, weight*Dot(row, term(earlier)), term(earlier))
		}
		pivot := diagonal.Data[t] - Dot(row, solved)
		if !(pivot > 0) {
			return false
		}
		solved[i] = -1
		v.weights = append(v.weights, 1/pivot)
	}
	return true
}

// Discard forgets a replacement that has not been completed.
func (v *Inverse) Discard() { v.weights = v.weights[:0] }

// Interpolate completes the replacements in the inverses, and sets s to their weighted sum. All have the same size.
func (s *Symmetric) Interpolate(inverses []*Inverse, weights []float64) {
	n, depth := s.Size(), 0
	for _, v := range inverses {
		depth = max(depth, len(v.weights))
	}
	s.eachPanel(func(p int) {
		scratch := Borrow(len(inverses) * depth * Block)
		defer scratch.Release()
		factors := func(i int) []float64 { return scratch.Data[i*depth*Block:] }
		for i, v := range inverses {
			for t, weight := range v.weights {
				Scale(factors(i)[t*Block:][:Block], weight, v.terms[t*n+p*Block:])
			}
		}
		for q := range p + 1 {
			sum := s.tile(q, p)
			for i, v := range inverses {
				if len(v.weights) > 0 {
					fast.mulAdd(v.tile(q, p), Block, v.terms[q*Block:], 1, n, factors(i), Block, len(v.weights))
				}
				if i == 0 {
					Scale(sum, weights[i], v.tile(q, p))
				} else {
					AddScaled(sum, weights[i], v.tile(q, p))
				}
			}
		}
	})
	for _, v := range inverses {
		v.Discard()
	}
}
