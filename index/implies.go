package index

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/ranges"
	"pghbase/internal/table"
	"pghbase/internal/types"
)

// An index's expressions call the column with ordinal i by the ID i+1, and a
// request has IDs of its own.

func ordinalOf(column *expr.Expr) int { return int(column.Column) - 1 }

// same reports whether an expression of a request is one of an index's.
func same(e, indexed *expr.Expr, request *table.Request) bool {
	switch {
	case e.Op != indexed.Op:
		return false
	case e.Op == expr.Column:
		at := slices.Index(request.IDs, e.Column)
		return at >= 0 && request.Ordinals[at] == ordinalOf(indexed)
	case len(e.Args) == 0:
		return expr.Equal(e, indexed)
	}
	return e.Func == indexed.Func && e.Type == indexed.Type &&
		slices.EqualFunc(e.Args, indexed.Args, func(a, b *expr.Expr) bool { return same(a, b, request) })
}

// implies reports whether a request's filter is true only where an index's condition, which may be nil, is.
func implies(request *table.Request, condition *expr.Expr) bool {
	return !slices.ContainsFunc(expr.Conjuncts(condition), func(part *expr.Expr) bool { return !impliesPart(request, part) })
}

func impliesPart(request *table.Request, part *expr.Expr) bool {
	stated := func(e *expr.Expr) bool {
		return slices.ContainsFunc(expr.Conjuncts(request.Where), func(term *expr.Expr) bool { return same(term, e, request) })
	}
	if stated(part) || part.Op == expr.Or && slices.ContainsFunc(part.Args, stated) {
		return true
	}
	known := true
	part = part.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.Column {
			return nil
		}
		at := slices.Index(request.Ordinals, ordinalOf(e))
		if at < 0 {
			known = false
			return e
		}
		return &expr.Expr{Op: expr.Column, Type: e.Type, Column: request.IDs[at]}
	})
	return known && excludes(request, expr.Predicate(expr.Not, part)) && excludes(request, ranges.MayBeNull(part))
}

// excludes reports whether no row passes both a request's filter and a condition.
func excludes(request *table.Request, condition *expr.Expr) bool {
	return len(ranges.Of(expr.AllOf(append(expr.Conjuncts(request.Where), condition)), request.IDs, request.Scope)) == 0
}

// rejectsNull reports whether a request's filter passes no row in which a column is null.
func rejectsNull(request *table.Request, ordinal int) bool {
	at := slices.Index(request.Ordinals, ordinal)
	if at < 0 || request.Where == nil {
		return false
	}
	nulled, err := expr.Fold(request.Where.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.Column && e.Column == request.IDs[at] {
			return expr.NewConst(e.Type, types.Null)
		}
		return nil
	}), request.Scope)
	return err == nil && len(ranges.Of(nulled, request.IDs, request.Scope)) == 0
}

// bounds reports whether a filter limits the values of a column.
func bounds(where *expr.Expr, id expr.ColumnID, scope *expr.Scope) bool {
	return !slices.ContainsFunc(ranges.Of(where, []expr.ColumnID{id}, scope), func(box ranges.Box) bool { return box[0] == nil })
}
