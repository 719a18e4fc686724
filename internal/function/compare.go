package function

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// orderedType is a type that has comparisons, with two of its values for the examples.
type orderedType struct {
	oid       types.OID
	low, high string
	cast      string
}

var orderedTypes = []orderedType{
	{tBool, "f", "t", "bool"},
	{tInt2, "1", "2", "int2"},
	{tInt4, "1", "2", "int4"},
	{tInt8, "1", "2", "int8"},
	{tFloat4, "1.5", "NaN", "float4"},
	{tFloat8, "1.5", "NaN", "float8"},
	{tNumeric, "9.50", "10", "numeric"},
	{tText, "B", "a", "text"},
	{types.Bpchar, "a", "b", "bpchar"},
	{types.Name, "a", "b", "name"},
	{tBytea, `\x01`, `\xff`, "bytea"},
	{tDate, "2024-01-31", "2024-02-01", "date"},
	{tTime, "09:00:00", "17:30:00", "time"},
	{tTimestamp, "2024-01-31 09:00:00", "infinity", "timestamp"},
	{tTimestamptz, "2024-01-31 09:00:00+00", "infinity", "timestamptz"},
	{tInterval, "29 days", "1 mon", "interval"},
	{types.UUID, "00000000-0000-0000-0000-000000000001", "a0000000-0000-0000-0000-000000000000", "uuid"},
	{tInet, "9.0.0.1", "10.0.0.1", "inet"},
	{types.JSONB, "1", "[1]", "jsonb"},
	{AnyArray, "{1,2}", "{1,3}", "int4[]"},
	{oid: types.Record},
}

func (t orderedType) literal(text string) string { return "'" + text + "'::" + t.cast }

var comparisons = [...]struct {
	symbol, doc string
	// ofRising is the answer for a low value and a high one.
	ofRising          string
	negated, commuted Comparison
}{
	Equal:          {"=", "Equal.", "f", NotEqual, Equal},
	NotEqual:       {"<>", "Not equal.", "t", Equal, NotEqual},
	Less:           {"<", "Less than.", "t", GreaterOrEqual, Greater},
	LessOrEqual:    {"<=", "Less than or equal.", "t", Greater, GreaterOrEqual},
	Greater:        {">", "Greater than.", "f", LessOrEqual, Less},
	GreaterOrEqual: {">=", "Greater than or equal.", "f", Less, LessOrEqual},
}

// String is the comparison's symbol.
func (c Comparison) String() string { return comparisons[c].symbol }

// Negated is the comparison that holds of two values exactly when c does not.
func (c Comparison) Negated() Comparison { return comparisons[c].negated }

// Commuted is the comparison that gives c's answer with the operands swapped.
func (c Comparison) Commuted() Comparison { return comparisons[c].commuted }

func init() {
	for c := Equal; c <= GreaterOrEqual; c++ {
		for _, t := range orderedTypes {
			example := fmt.Sprintf("%s %s %s", t.literal(t.low), c, t.literal(t.high))
			if t.oid == types.Record {
				example = fmt.Sprintf("SELECT a %s b FROM (SELECT ROW(1, 2) AS a, ROW(1, 3) AS b) AS t", c)
			}
			f := operator(c.String(), sig(t.oid, t.oid), tBool, comparing(c), comparisons[c].doc, example, comparisons[c].ofRising)
			f.Compare = c
			switch t.oid {
			case tFloat8:
				f.alsoFor(tFloat4, tFloat8).alsoFor(tFloat8, tFloat4)
			case tText:
				f.alsoFor(types.Name, tText).alsoFor(tText, types.Name)
			}
			register("Comparisons", f)
		}
	}
}

func comparing(c Comparison) kernelMaker {
	return func(call *Call) Kernel {
		selector := NewSelector(c, call.Args[0])
		var hits []int32
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			hits = selector.Select(hits, args[0], args[1], sel)
			clear(out.Ints)
			for _, i := range hits {
				out.Ints[i] = 1
			}
			return nil
		}
	}
}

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

// WithComparison returns another comparison of the type that f compares.
func (f *Func) WithComparison(c Comparison) *Func {
	all := overloads[funcName{c.String(), Operator}]
	return all[slices.IndexFunc(all, func(o overload) bool { return o.fn.Args[0] == f.Args[0] })].fn
}
