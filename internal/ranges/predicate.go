package ranges

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
)

// Of returns boxes, with a set for each of the columns, that together hold every
// row for which a folded predicate is true. With no boxes it is true for none.
func Of(where *expr.Expr, columns []expr.ColumnID, scope *expr.Scope) []Box {
	a := analysis{columns, scope}
	if where == nil {
		return a.anything()
	}
	return a.boxes(where, true)
}

type analysis struct {
	columns []expr.ColumnID
	scope   *expr.Scope
}

func (a analysis) anything() []Box { return []Box{make(Box, len(a.columns))} }

// boxes covers the rows for which e has the value truth, which null is not.
// Carrying truth down is how NOT is pushed to the leaves: the complement of a
// superset would be no superset.
func (a analysis) boxes(e *expr.Expr, truth bool) []Box {
	switch e.Op {
	case expr.Const:
		if e.Value.Null || (e.Value.Int != 0) != truth {
			return nil
		}
	case expr.Not:
		return a.boxes(e.Args[0], !truth)
	case expr.And, expr.Or:
		if (e.Op == expr.And) == truth {
			return a.all(e.Args, truth)
		}
		var boxes []Box
		for _, arg := range e.Args {
			boxes = append(boxes, a.boxes(arg, truth)...)
		}
		return either(boxes)
	default:
		if subject, set := leaf(e, truth); set != nil {
			return a.constrain(subject, set)
		}
	}
	return a.anything()
}

// all works by halves, so that a long AND is not quadratic.
func (a analysis) all(terms []*expr.Expr, truth bool) []Box {
	switch len(terms) {
	case 0:
		return a.anything()
	case 1:
		return a.boxes(terms[0], truth)
	}
	half := len(terms) / 2
	return both(a.all(terms[:half], truth), a.all(terms[half:], truth))
}

// constrain covers the rows for which the value of e is in the set.
func (a analysis) constrain(e *expr.Expr, set *Set) []Box {
	if set.Empty() {
		return nil
	}
	switch {
	case e.Op == expr.Column:
		if at := slices.Index(a.columns, e.Column); at >= 0 {
			boxes := a.anything()
			boxes[0][at] = set
			return boxes
		}
	case relabels(e):
		return a.constrain(e.Args[0], set)
	case e.Op == expr.Call && !set.Null:
		if arg, preimage := invert(e, set, a.scope); preimage != nil {
			return a.constrain(arg, preimage)
		}
	}
	return a.anything()
}

// relabels reports whether e is its argument's value, in the same order.
func relabels(e *expr.Expr) bool {
	if e.Op != expr.Relabel && (e.Op != expr.Call || !e.Func.Identity) {
		return false
	}
	from, to := e.Args[0].Type, e.Type
	return from.OID == to.OID || from.Kind() != types.KindBytes || from.Bytewise() && to.Bytewise()
}

// IsInteger reports whether t is smallint, integer or bigint.
func IsInteger(t types.Type) bool {
	return t.OID == types.Int2 || t.OID == types.Int4 || t.OID == types.Int8
}

// Equality recognises "column = constant", without allocating.
func Equality(e *expr.Expr) (column expr.ColumnID, value types.Datum, ok bool) {
	if e.Op != expr.Call || e.Func.Compare != function.Equal {
		return 0, value, false
	}
	subject, value, _ := operands(e)
	for subject != nil && relabels(subject) {
		subject = subject.Args[0]
	}
	if subject == nil || subject.Op != expr.Column || value.Null {
		return 0, value, false
	}
	return subject.Column, value, true
}
