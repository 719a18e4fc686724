package expr

import "pghbase/internal/vector"

// Each function here that takes a buffer returns part of it, or else sel unchanged.
// Sel may itself be part of the buffer.

// room returns the first n positions of a buffer, which it replaces if too small.
func room(buf *[]int32, n int) []int32 {
	if cap(*buf) < n {
		*buf = make([]int32, n)
	}
	return (*buf)[:n]
}

// withoutNulls returns the positions of sel at which no vector is null.
func withoutNulls(buf *[]int32, vectors []*vector.Vector, sel []int32) []int32 {
	for _, v := range vectors {
		if !v.HasNulls {
			continue
		}
		out, n := room(buf, len(sel)), 0
		for _, i := range sel {
			out[n] = i
			if !v.Nulls[i] {
				n++
			}
		}
		sel = out[:n]
	}
	return sel
}

// except returns the positions of sel that are not in its subset.
func except(buf *[]int32, sel, subset []int32) []int32 {
	if len(subset) == 0 {
		return sel
	}
	out, n, seen := room(buf, len(sel)), 0, 0
	for at, i := range sel {
		if seen == len(subset) {
			n += copy(out[n:], sel[at:])
			break
		}
		var hit int
		if subset[seen] == i {
			hit = 1
		}
		out[n] = i
		n, seen = n+1-hit, seen+hit
	}
	return out[:n]
}

// setTruth gives a boolean one value at a subset of sel, and the other at the rest.
func setTruth(out *vector.Vector, subset []int32, value int64, sel []int32) {
	assign(out.Ints, sel, 1-value)
	assign(out.Ints, subset, value)
}

func assign[T any](dst []T, sel []int32, x T) {
	for _, i := range sel {
		dst[i] = x
	}
}

func copyAt[T any](dst, src []T, sel []int32) {
	for _, i := range sel {
		dst[i] = src[i]
	}
}
