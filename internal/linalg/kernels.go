// Package linalg holds the matrix types and vector kernels under the models.
//
// Matrices are padded to whole blocks, so that the kernels have no edges to handle.
package linalg

// Block is the side of the square tiles that the kernels work on.
const Block = 32

const tile = Block * Block

// Padded rounds n up to whole blocks.
func Padded(n int) int { return (n + Block - 1) / Block * Block }

var (
	sumRows   = sumRowsGo
	maxRows   = maxRowsGo
	transpose = transposeGo
	mulAdd    = mulAddGo
)

// AddScaled adds scale·x to dst. x is at least as long as dst.
func AddScaled(dst []float64, scale float64, x []float64) { addScaledGo(dst, scale, x) }

// Dot returns x·y. y is at least as long as x.
func Dot(x, y []float64) float64 { return dotGo(x, y) }
