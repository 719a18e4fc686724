package ranges

import (
	"net/netip"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/types/inet"
)

// leaf reads a predicate as a test of one expression, and returns the values of
// that expression for which it can be truth. The set is nil if it is no such test.
func leaf(e *expr.Expr, truth bool) (subject *expr.Expr, set *Set) {
	switch e.Op {
	case expr.Column:
		return e, keepIf(truth, values(e.Type, expr.True.Value))
	case expr.IsNull:
		return notDistinct(e.Args[0], types.Null, truth)
	case expr.NotDistinct:
		if subject, value, _ := operands(e); subject != nil {
			return notDistinct(subject, value, truth)
		}
	case expr.In:
		return e.Args[0], list(e.Args[0].Type, e.Args[1:], truth)
	case expr.Call:
		return call(e, truth)
	}
	return nil, nil
}

// operands splits a node of two arguments, one a constant. If it is not one, the subject is nil.
func operands(e *expr.Expr) (subject *expr.Expr, value types.Datum, swapped bool) {
	switch {
	case len(e.Args) != 2:
	case e.Args[1].Op == expr.Const:
		return e.Args[0], e.Args[1].Value, false
	case e.Args[0].Op == expr.Const:
		return e.Args[1], e.Args[0].Value, true
	}
	return nil, value, false
}

func values(t types.Type, data ...types.Datum) *Set {
	null := false
	intervals := make([]Interval, 0, len(data))
	for _, d := range data {
		if null = null || d.Null; !d.Null {
			intervals = append(intervals, Between(d, d))
		}
	}
	return NewSet(t, null, intervals...)
}

// keepIf returns the set for which a test is true, or that for which it is false.
func keepIf(truth bool, set *Set) *Set {
	if truth {
		return set
	}
	return set.others()
}

func notDistinct(subject *expr.Expr, value types.Datum, truth bool) (*expr.Expr, *Set) {
	if !subject.Type.Ordered() {
		return nil, nil
	}
	set := keepIf(truth, values(subject.Type, value))
	set.Null = value.Null == truth
	return subject, set
}

func list(t types.Type, items []*expr.Expr, truth bool) *Set {
	data := make([]types.Datum, len(items))
	for i, item := range items {
		if item.Op != expr.Const {
			return nil
		}
		data[i] = item.Value
	}
	set := values(t, data...)
	if set.Null && !truth {
		return NewSet(t, false)
	}
	set.Null = false
	return keepIf(truth, set)
}

func call(e *expr.Expr, truth bool) (*expr.Expr, *Set) {
	subject, value, swapped := operands(e)
	if subject == nil || value.Null || e.Func.Quantifies != nil { // ANY and ALL have their operator's name
		return nil, nil
	}
	t, name := subject.Type, e.Func.Name
	if e.Func.Compare != 0 {
		return subject, keepIf(truth, comparison(t, e.Func.Compare, value, swapped))
	}
	if name == "!~~" {
		name, truth = "~~", !truth
	}
	network := t.OID == types.Inet || t.OID == types.CIDR
	switch {
	case !truth:
	case network && !swapped && (name == "<<" || name == "<<="), network && swapped && (name == ">>" || name == ">>="):
		return subject, subnet(t, inet.Prefix(value.Bytes))
	case swapped || network || !t.Bytewise():
	case name == "~~":
		return subject, like(t, value.Bytes)
	case name == "starts_with" || name == "^@":
		return subject, prefixed(t, value.Bytes)
	}
	return nil, nil
}

func comparison(t types.Type, op function.Comparison, value types.Datum, swapped bool) *Set {
	if op == function.Equal || op == function.NotEqual {
		return keepIf(op == function.Equal, values(t, value))
	}
	less := (op == function.Less || op == function.LessOrEqual) != swapped
	strict := op == function.Less || op == function.Greater
	cut := Cut{Above, value}
	if less == strict {
		cut.Side = Below
	}
	if less {
		return NewSet(t, false, Interval{everything.Lo, cut})
	}
	return NewSet(t, false, Interval{cut, everything.Hi})
}

func like(t types.Type, pattern []byte) *Set {
	prefix, exact := function.LikePrefix(pattern)
	if exact {
		return values(t, types.Datum{Bytes: prefix})
	}
	return prefixed(t, prefix)
}

func prefixed(t types.Type, prefix []byte) *Set {
	iv := everything
	if len(prefix) > 0 {
		iv.Lo = Cut{Below, types.Datum{Bytes: prefix}}
	}
	if end := PrefixEnd(prefix); end != nil {
		iv.Hi = Cut{Below, types.Datum{Bytes: end}}
	}
	return NewSet(t, false, iv)
}

// subnet returns the values from a network to its last address, which hold its members.
func subnet(t types.Type, network netip.Prefix) *Set {
	last := inet.Broadcast(network)
	return NewSet(t, false, Between(
		types.Datum{Bytes: inet.Append(nil, network.Masked())},
		types.Datum{Bytes: inet.Append(nil, netip.PrefixFrom(last, last.BitLen()))}))
}
