package function

import (
	"bytes"
	"cmp"
	"math"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Selector finds the rows at which a comparison holds. Each of the six is "equal" or
// "less", perhaps with its operands swapped or its answer reversed.
type Selector struct {
	kind             types.Kind
	less, swap, want bool
	// compare is set for a type that does not compare as its kind does.
	compare func(a, b types.Datum) int
	scaler  *scaler
}

// NewSelector returns the selector for two operands of type t.
func NewSelector(c Comparison, t types.Type) Selector {
	s := Selector{
		kind: t.Kind(),
		less: c != Equal && c != NotEqual,
		swap: c == Greater || c == LessOrEqual,
		want: c == Equal || c == Less || c == Greater,
	}
	if s.kind == types.KindBytes && !t.Bytewise() {
		s.compare = types.Comparer(t)
	}
	return s
}

// Select returns the positions of sel, where neither operand may be null, at which the
// comparison holds. It overwrites buf, which may be sel itself. The operands may be pending.
func (s *Selector) Select(buf []int32, a, b *vector.Vector, sel []int32) []int32 {
	if cap(buf) < len(sel) {
		buf = make([]int32, len(sel))
	}
	buf = buf[:len(sel)]
	if s.swap {
		a, b = b, a
	}
	switch s.kind {
	case types.KindInt:
		return s.selectInts(buf, sel, a.Ints, b.Ints, a.Const, b.Const)
	case types.KindFloat:
		return s.selectFloats(buf, sel, a.Floats, b.Floats)
	}
	if units, _ := a.Scaled(); units != nil {
		if s.scaler == nil {
			s.scaler = new(scaler)
		}
		if x, y, _, ok := s.scaler.align(a, b, sel); ok {
			return s.selectInts(buf, sel, x, y, a.Const, b.Const)
		}
	}
	a.Expand(sel)
	b.Expand(sel)
	if s.compare == nil && !s.less {
		return selectEqualBytes(buf, sel, a.Bytes, b.Bytes, s.want)
	}
	return s.selectBytes(buf, sel, a.Bytes, b.Bytes)
}

func (s *Selector) selectInts(out, sel []int32, a, b []int64, constA, constB bool) []int32 {
	switch {
	case len(sel) == 0:
		return out
	case !s.less:
		return selectEqual(out, sel, a, b, s.want)
	case constB:
		return selectAtLeast(out, sel, a, b[sel[0]], !s.want)
	case constA && a[sel[0]] < math.MaxInt64:
		return selectAtLeast(out, sel, b, a[sel[0]]+1, s.want)
	}
	return selectLess(out, sel, a, b, s.want)
}

// selectAtLeast first looks for the end of a run that passes, since a bound on a column that
// rises with the rows, such as their time, passes most batches whole.
func selectAtLeast(out, sel []int32, a []int64, bound int64, want bool) []int32 {
	// Reversing all bits reverses the order, so that one comparison serves for both answers.
	flip := truth(want) - 1
	if !want && bound == math.MinInt64 {
		return out[:0]
	}
	bound = (bound + flip) ^ flip
	n := 0
	if first := int(sel[0]); vector.Span(sel)-first == len(sel) {
		n = runAtLeast(a[first:first+len(sel)], bound, flip)
		copy(out, sel[:n])
	}
	for _, i := range sel[n:] {
		out[n] = i
		n += int(truth(a[i]^flip >= bound))
	}
	return out[:n]
}

// runAtLeast counts, in fours, the values at the start that are at least bound once flipped.
func runAtLeast(a []int64, bound, flip int64) int {
	rest := a
	for len(rest) >= 4 && rest[0]^flip >= bound && rest[1]^flip >= bound && rest[2]^flip >= bound && rest[3]^flip >= bound {
		rest = rest[4:]
	}
	return len(a) - len(rest)
}

// The loops write every position and then advance or not, which needs no branch.

func selectLess(out, sel []int32, a, b []int64, want bool) []int32 {
	var n int64
	for _, i := range sel {
		out[n] = i
		n += truth(a[i] < b[i] == want)
	}
	return out[:n]
}

func selectEqual(out, sel []int32, a, b []int64, want bool) []int32 {
	var n int64
	for _, i := range sel {
		out[n] = i
		n += truth(a[i] == b[i] == want)
	}
	return out[:n]
}

func selectEqualBytes(out, sel []int32, a, b [][]byte, want bool) []int32 {
	var n int64
	for _, i := range sel {
		out[n] = i
		n += truth(bytes.Equal(a[i], b[i]) == want)
	}
	return out[:n]
}

// holdsFor reports whether the comparison holds of operands that are in this order.
func (s *Selector) holdsFor(order int) bool {
	if s.swap {
		order = -order
	}
	return s.holds(order)
}

// holds is holdsFor once the operands have been swapped.
func (s *Selector) holds(order int) bool {
	return (s.less && order < 0 || !s.less && order == 0) == s.want
}

func (s *Selector) selectFloats(out, sel []int32, a, b []float64) []int32 {
	var n int64
	for _, i := range sel {
		out[n] = i
		n += truth(s.holds(compareFloats(a[i], b[i])))
	}
	return out[:n]
}

func (s *Selector) selectBytes(out, sel []int32, a, b [][]byte) []int32 {
	var n int64
	for _, i := range sel {
		out[n] = i
		if s.compare == nil {
			n += truth(s.holds(bytes.Compare(a[i], b[i])))
		} else {
			n += truth(s.holds(s.compare(types.Datum{Bytes: a[i]}, types.Datum{Bytes: b[i]})))
		}
	}
	return out[:n]
}

// compareFloats puts NaN above all else, where package cmp puts it below.
func compareFloats(a, b float64) int {
	if math.IsNaN(a) || math.IsNaN(b) {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}
