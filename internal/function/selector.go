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
// comparison holds. It overwrites buf, which may be sel itself.
func (s *Selector) Select(buf []int32, a, b *vector.Vector, sel []int32) []int32 {
	if cap(buf) < len(sel) {
		buf = make([]int32, len(sel))
	}
	buf = buf[:len(sel)]
	if s.swap {
		a, b = b, a
	}
	switch {
	case s.kind == types.KindInt && s.less:
		return selectLess(buf, sel, a.Ints, b.Ints, s.want)
	case s.kind == types.KindInt:
		return selectEqual(buf, sel, a.Ints, b.Ints, s.want)
	case s.kind == types.KindFloat:
		return s.selectFloats(buf, sel, a.Floats, b.Floats)
	case s.compare == nil && !s.less:
		return selectEqualBytes(buf, sel, a.Bytes, b.Bytes, s.want)
	}
	return s.selectBytes(buf, sel, a.Bytes, b.Bytes)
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
