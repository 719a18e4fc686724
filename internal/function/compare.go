package function

import (
	"fmt"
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
	{tOID, "1", "4000000000", "oid"},
	{types.Char, "a", "b", `"char"`},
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
	// These have equality but no order, so the planner is not told that they are comparisons.
	register("Comparisons",
		operator("=", sig(types.XID, types.XID), tBool, comparing(Equal), "Equal.", "'1'::xid = '2'", "f"),
		operator("<>", sig(types.XID, types.XID), tBool, comparing(NotEqual), "Not equal.", "'1'::xid <> '2'", "t"),
		operator("=", sig(types.ACLItem, types.ACLItem), tBool, comparing(Equal), "Equal.", "NULL::aclitem = NULL", "NULL"))
	for _, t := range sig(types.Int2Vector, types.OIDVector) {
		register("Comparisons", operator("=", sig(t, t), tBool, comparing(Equal), "Equal.", "'1 2'::"+t.Name()+" = '1 2'", "t"))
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

// WithComparison returns another comparison of the type that f compares.
func (f *Func) WithComparison(c Comparison) *Func {
	all := overloads[funcName{c.String(), Operator}]
	return all[slices.IndexFunc(all, func(o overload) bool { return o.fn.Args[0] == f.Args[0] })].fn
}
