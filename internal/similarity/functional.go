package similarity

import "mirwatch/internal/linalg"

// Functional is the similarity of two miRNAs by their diseases: the mean, over the diseases of both, of each
// disease's greatest SS1 to a disease of the other miRNA.
type Functional struct {
	set     *Set
	closest linalg.Dense // disease × miRNA: the disease's greatest SS1 to a disease of the miRNA
	current bool
}

func (f *Functional) update(flips []Flip) {
	f.current = f.current && len(flips) == 0
	f.closest.Grow(f.set.Diseases.Slots(), f.set.MiRNAs.Slots())
}

// Row writes the similarities of miRNA m.
func (f *Functional) Row(m int, dst []float64) {
	column := linalg.Borrow(f.set.Diseases.Slots())
	defer column.Release()
	for d := range column.Data {
		column.Data[d] = f.closest.Row(d)[m]
	}
	f.set.MiRNAs.Profiles.MulVec(dst, column.Data)
	for _, d := range f.set.MiRNAs.Profiles[m] {
		linalg.AddScaled(dst, 1, f.closest.Row(int(d)))
	}
	f.average(m, dst)
}

// Fill sets dst to the whole matrix, after passing each row to edit as linalg.Symmetric.EditRows does.
func (f *Functional) Fill(dst *linalg.Symmetric, edit func(m int, row []float64)) {
	dst.Grow(f.set.MiRNAs.Slots(), 0)
	dst.MulSymmetrised(f.set.MiRNAs.Profiles, &f.closest)
	dst.EditRows(func(m int, row []float64) {
		f.average(m, row)
		edit(m, row)
	})
}

// average turns a row of sums into means.
func (f *Functional) average(m int, row []float64) {
	mirnas := f.set.MiRNAs
	if size := len(mirnas.Profiles[m]); size > 0 {
		for j, profile := range mirnas.Profiles[:len(row)] {
			row[j] /= float64(size + len(profile))
		}
	}
	if mirnas.Live[m] {
		row[m] = 1
	}
}
