package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// defined says what some columns stand for.
type defined map[expr.ColumnID]*expr.Expr

func definitions(columns []plan.Column, values []*expr.Expr) defined {
	d := make(defined, len(columns))
	for i, c := range columns {
		d[c.ID] = values[i]
	}
	return d
}

func (d defined) substitute(e *expr.Expr) *expr.Expr {
	return e.Replace(func(n *expr.Expr) *expr.Expr { return d[n.Column] })
}

// through rewrites e in terms of what its columns stand for, unless that would
// repeat costly or volatile work.
func (d defined) through(e *expr.Expr) (*expr.Expr, bool) {
	if e.Contains(func(n *expr.Expr) bool { return d[n.Column] != nil && !d[n.Column].Cheap() }) {
		return nil, false
	}
	// Each projection may multiply the size, so a term that is already large passes only renamings.
	const large = 500
	if e.Exceeds(large) && e.Contains(func(n *expr.Expr) bool { return d[n.Column] != nil && len(d[n.Column].Args) > 1 }) {
		return nil, false
	}
	return d.substitute(e), true
}

// partition splits terms into those that pass a test and the rest, keeping their order.
func partition(terms []*expr.Expr, test func(*expr.Expr) bool) (passed, rest []*expr.Expr) {
	for _, term := range terms {
		if test(term) {
			passed = append(passed, term)
		} else {
			rest = append(rest, term)
		}
	}
	return passed, rest
}

func negate(test func(*expr.Expr) bool) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool { return !test(e) }
}

func filtered(n plan.Node, terms []*expr.Expr) plan.Node { return plan.Filtered(n, expr.AllOf(terms)) }

// equation splits an equality into a side that uses only the first set, of the
// two, and a side that uses only the second.
func equation(e *expr.Expr, first, second func(*expr.Expr) bool) (key plan.JoinKey, ok bool) {
	if e.Comparison() != function.Equal && e.Op != expr.NotDistinct || e.Volatile() {
		return key, false
	}
	key = plan.JoinKey{Left: e.Args[0], Right: e.Args[1], NullsEqual: e.Op == expr.NotDistinct}
	if first(key.Right) {
		key.Left, key.Right = key.Right, key.Left
	}
	return key, first(key.Left) && !second(key.Left) && second(key.Right) && !first(key.Right)
}

// rejectsNulls reports whether a condition cannot be true while the columns are all null.
func rejectsNulls(e *expr.Expr, columns plan.ColumnSet) bool {
	rejects := func(arg *expr.Expr) bool { return rejectsNulls(arg, columns) }
	switch {
	case e.Op == expr.And:
		return slices.ContainsFunc(e.Args, rejects)
	case e.Op == expr.Or:
		return !slices.ContainsFunc(e.Args, negate(rejects))
	case e.Op == expr.Not && e.Args[0].Op == expr.IsNull:
		return nullWith(e.Args[0].Args[0], columns)
	}
	return nullWith(e, columns)
}

// nullWith reports whether e is null while the columns are.
func nullWith(e *expr.Expr, columns plan.ColumnSet) bool {
	switch e.Op {
	case expr.Column:
		return columns.Has(e.Column)
	case expr.Relabel, expr.Not, expr.In:
		return nullWith(e.Args[0], columns)
	case expr.Call:
		return !e.Func.CalledOnNull && slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return nullWith(arg, columns) })
	}
	return false
}

// mayFail reports whether e could raise an error on ordinary data, so that it
// must not be computed for rows that the query as written leaves out.
func mayFail(e *expr.Expr) bool {
	return e.Contains(func(n *expr.Expr) bool {
		switch {
		case n.Op != expr.Call:
			return n.Op == expr.Subquery
		case n.Func.Compare != 0, n.Func.Identity, n.Func.Monotonic != 0, !n.Contains(isColumn):
			return false
		case n.Func.Name == "/", n.Func.Name == "%":
			return n.Args[1].Op != expr.Const
		}
		return !slices.Contains(harmless, n.Func.Name)
	})
}

var harmless = []string{"+", "-", "*", "||", "~~", "!~~", "~~*", "!~~*", "lower", "upper", "length", "abs", "round", "extract", "date_part"}

func isColumn(e *expr.Expr) bool { return e.Op == expr.Column }

// factor takes out of an OR the terms that all its branches have, which may then
// serve as join keys: (a AND b) OR (a AND c) is a AND (b OR c).
func factor(e *expr.Expr) []*expr.Expr {
	if e.Op != expr.Or || e.Volatile() {
		return []*expr.Expr{e}
	}
	common := expr.Conjuncts(e.Args[0])
	for _, branch := range e.Args[1:] {
		terms := expr.Conjuncts(branch)
		if common, _ = partition(common, func(c *expr.Expr) bool { return has(terms, c) }); common == nil {
			return []*expr.Expr{e}
		}
	}
	var branches []*expr.Expr
	for _, branch := range e.Args {
		_, rest := partition(expr.Conjuncts(branch), func(term *expr.Expr) bool { return has(common, term) })
		if rest == nil {
			return common
		}
		branches = append(branches, expr.AllOf(rest))
	}
	return append(common, expr.AnyOf(branches))
}

func has(list []*expr.Expr, e *expr.Expr) bool {
	return slices.ContainsFunc(list, func(other *expr.Expr) bool { return expr.Equal(e, other) })
}

// implied returns what an OR says about one side of a join, or nil: from
// (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4), that a.x = 1 OR a.x = 3.
func implied(e *expr.Expr, onSide func(*expr.Expr) bool) *expr.Expr {
	if e.Op != expr.Or {
		return nil
	}
	var branches []*expr.Expr
	for _, branch := range e.Args {
		terms, _ := partition(expr.Conjuncts(branch), func(term *expr.Expr) bool { return onSide(term) && !mayFail(term) })
		if terms == nil {
			return nil
		}
		branches = append(branches, expr.AllOf(terms))
	}
	return expr.AnyOf(branches)
}

// operator applies a built-in operator to arguments that have its exact types.
func operator(symbol string, left, right *expr.Expr) *expr.Expr {
	match, err := function.ResolveOperator(symbol, []types.Type{left.Type, right.Type})
	if err != nil {
		panic(err)
	}
	return expr.NewCall(match.Func, match.Ret, left, right)
}

func bigint(n int64) *expr.Expr { return expr.NewConst(types.Int8.Type(), types.Datum{Int: n}) }

func notNull(e *expr.Expr) *expr.Expr {
	return expr.Predicate(expr.Not, expr.Predicate(expr.IsNull, e))
}

func coalesce(e, otherwise *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.Coalesce, Type: e.Type, Args: []*expr.Expr{e, otherwise}}
}

func nullOf(e *expr.Expr) *expr.Expr { return expr.NewConst(e.Type, types.Null) }
