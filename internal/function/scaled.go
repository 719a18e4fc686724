package function

import (
	"math"
	"slices"

	"pghbase/internal/vector"
)

// This file is numeric arithmetic on vectors of scaled integers. A batch in which anything
// overflows, or whose values have only their bytes, goes the general way.

// scaledLoop computes r at the selected positions, unless it cannot.
type scaledLoop func(s *scaler, r []int64, args []*vector.Vector, sel []int32) (scale int, ok bool)

// onScaled has a function with a numeric result try a loop before its own kernel.
func (f *Func) onScaled(loop scaledLoop) *Func {
	f.Pending = func(c *Call) Kernel {
		kernel := f.Scalar(c)
		var s scaler
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			if out.Len() >= MinScaledRows {
				s.result = sized(s.result, out.Len())
				if scale, ok := loop(&s, s.result, args, sel); ok && !hasLeast(s.result, sel) {
					out.SetScaled(s.result, scale)
					return nil
				}
			}
			vector.Expand(args, sel)
			return kernel(out, args, sel)
		}
	}
	return f
}

// MinScaledRows is the fewest positions for which making scaled integers pays.
const MinScaledRows = 8

func sized(s []int64, n int) []int64 { return slices.Grow(s[:0], n)[:n] }

// hasLeast looks for the one integer that a scaled vector may not hold.
func hasLeast(r []int64, sel []int32) bool {
	for _, i := range sel {
		if r[i] == math.MinInt64 {
			return true
		}
	}
	return false
}

// scaler is the buffers of one use of a loop.
type scaler struct{ result, raised []int64 }

// align returns the integers of two vectors at the larger of their scales.
func (s *scaler) align(a, b *vector.Vector, sel []int32) (x, y []int64, scale int, ok bool) {
	x, scale = a.Scaled()
	y, other := b.Scaled()
	switch ok = x != nil && y != nil; {
	case ok && scale < other:
		x, ok = s.raise(x, other-scale, sel)
	case ok && scale > other:
		y, ok = s.raise(y, scale-other, sel)
	}
	return x, y, max(scale, other), ok
}

// raise multiplies by a power of ten.
func (s *scaler) raise(x []int64, digits int, sel []int32) ([]int64, bool) {
	s.raised = sized(s.raised, vector.Span(sel))
	r, factor := s.raised, int64(math.Pow10(digits))
	limit := math.MaxInt64 / factor
	for _, i := range sel {
		if uint64(x[i]+limit) > 2*uint64(limit) {
			return nil, false
		}
		r[i] = x[i] * factor
	}
	return r, true
}

// aligned makes a sum or a difference of scaled integers from that of plain ones.
func aligned(loop intLoop) scaledLoop {
	return func(s *scaler, r []int64, args []*vector.Vector, sel []int32) (int, bool) {
		x, y, scale, ok := s.align(args[0], args[1], sel)
		if !ok {
			return 0, false
		}
		overflow, _ := loop(r, x, y, sel)
		return scale, !overflow
	}
}

func multiplyScaled(_ *scaler, r []int64, args []*vector.Vector, sel []int32) (int, bool) {
	x, scale := args[0].Scaled()
	y, other := args[1].Scaled()
	if x == nil || y == nil || scale+other > vector.MaxScale {
		return 0, false
	}
	overflow, _ := multiplyInts(r, x, y, sel)
	return scale + other, !overflow
}

func scaleInts(_ *scaler, r []int64, args []*vector.Vector, sel []int32) (int, bool) {
	x := args[0].Ints
	for _, i := range sel {
		r[i] = x[i]
	}
	return 0, true
}
