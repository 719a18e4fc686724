package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

var hypotheticalSets = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}

// hypothetical binds rank(h) WITHIN GROUP (ORDER BY x) and its kin, as counts of
// the rows that would sort before h. Mentions is where the call's own begin.
func (b *binder) hypothetical(c *ast.FuncCall, name string, row []*expr.Expr, mentions int) *expr.Expr {
	keys := b.sortKeys(c.AggOrder, b.expr)
	if len(keys) != len(row) {
		return b.report(c.Location, pgerr.New(pgerr.UndefinedFunction, "function %s with these arguments does not exist", name).
			WithHint("The number of hypothetical direct arguments must match the number of ordering columns."))
	}
	filter := expr.Conjuncts(b.clause("FILTER", c.AggFilter))
	count := func(where *expr.Expr, distinct ...*expr.Expr) *expr.Expr {
		e := b.call(c.Location, "count", distinct...)
		call := &plan.AggregateCall{Result: b.Column(name, e.Type), Func: e.Func, Args: e.Args, Distinct: distinct != nil}
		call.Filter = expr.Predicate(expr.And, append([]*expr.Expr{where}, filter...)...)
		return b.aggregate(c, call, b.mentions[mentions:])
	}
	float := func(e *expr.Expr) *expr.Expr { return b.coerce(nowhere, e, types.Float8.Type(), function.Implicit) }
	one := integer(types.Int8, 1)
	next := func(e *expr.Expr) *expr.Expr { return b.operator(nowhere, "+", e, one) }
	before := b.sortsBefore(c.Location, keys, row, name == "cume_dist")
	var value *expr.Expr
	switch name {
	case "rank":
		value = next(count(before))
	case "dense_rank":
		var fields []namedValue
		for _, key := range keys {
			fields = append(fields, namedValue{"", key.Value})
		}
		value = next(count(before, b.record(fields)))
	case "percent_rank":
		value = b.operator(nowhere, "/", float(count(before)), expr.NewCall(function.Syntax.Greatest, one.Type, count(expr.True), one))
	default:
		value = b.operator(nowhere, "/", float(next(count(before))), next(count(expr.True)))
	}
	// The row must be the same for a whole group. In a branch that folding drops, grouping checks that.
	checked := expr.Predicate(expr.Or, expr.True)
	for _, e := range row {
		checked.Args = append(checked.Args, expr.Predicate(expr.IsNull, b.known(e)))
	}
	return &expr.Expr{Op: expr.Case, Type: value.Type, Args: []*expr.Expr{checked, value, null(value.Type)}}
}

// sortsBefore is true if the keys' values come before a row's or, with ties, equal them.
func (b *binder) sortsBefore(at int32, keys []plan.SortKey, row []*expr.Expr, ties bool) *expr.Expr {
	result := notIf(!ties, expr.True)
	for i := len(keys) - 1; i >= 0; i-- {
		both, _ := b.unify("WITHIN GROUP", at, []*expr.Expr{b.repeatable(keys[i].Value), b.repeatable(row[i])})
		symbol, last := "<", both[1]
		if keys[i].Desc {
			symbol = ">"
		}
		if keys[i].NullsFirst {
			last = both[0]
		}
		decided := &expr.Expr{Op: expr.Coalesce, Type: result.Type, Args: []*expr.Expr{b.operator(at, symbol, both...), expr.Predicate(expr.IsNull, last)}}
		result = &expr.Expr{Op: expr.Case, Type: result.Type, Args: []*expr.Expr{expr.Predicate(expr.NotDistinct, both...), result, decided}}
	}
	return result
}
