package linalg

// The kernels in plain Go. They define what the assembly computes, and run where there is none.

func sumRowsGo(dst, src []float64, stride int, rows []int32) {
	dst = dst[:Block]
	clear(dst)
	for _, r := range rows {
		for c, v := range src[int(r)*stride:][:Block] {
			dst[c] += v
		}
	}
}

func maxRowsGo(dst, src []float64, stride int, rows []int32) {
	dst = dst[:Block]
	clear(dst)
	for _, r := range rows {
		for c, v := range src[int(r)*stride:][:Block] {
			dst[c] = max(dst[c], v)
		}
	}
}

func transposeGo(dst []float64, dstStride int, src []float64, srcStride int) {
	for r := range Block {
		for c, v := range src[r*srcStride:][:Block] {
			dst[c*dstStride+r] = v
		}
	}
}

func mulAddGo(c []float64, cStride int, a []float64, aRow, aColumn int, b []float64, rows, depth int) {
	for r := range rows {
		out := c[r*cStride:][:Block]
		for k := range depth {
			addScaledGo(out, a[r*aRow+k*aColumn], b[k*Block:])
		}
	}
}

func addScaledGo(dst []float64, scale float64, x []float64) {
	for i, v := range x[:len(dst)] {
		dst[i] += scale * v
	}
}

func dotGo(x, y []float64) (sum float64) {
	for i, v := range y[:len(x)] {
		sum += x[i] * v
	}
	return sum
}
