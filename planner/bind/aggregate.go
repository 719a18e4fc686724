package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// aggregateCall binds the clauses of a call of an aggregate or window function.
// Order is that of its WITHIN GROUP.
func (b *binder) aggregateCall(c *ast.FuncCall, e *expr.Expr, order []plan.SortKey) *plan.AggregateCall {
	f := e.Func
	call := &plan.AggregateCall{Result: b.Column(f.Name, e.Type), Func: f, Args: e.Args, Distinct: c.AggDistinct, Order: order}
	b.noteShape(call.Result, e)
	switch {
	case f.OrderedSet && !c.AggWithinGroup:
		b.fail(c.Location, pgerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", f.Name)
	case !f.OrderedSet && c.AggWithinGroup:
		b.fail(c.Location, pgerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", f.Name)
	case f.Window && c.Over == nil:
		b.fail(c.Location, pgerr.WrongObjectType, "window function %s requires an OVER clause", f.Name)
	case !f.Window && len(e.Args) == 0 && !c.AggStar:
		b.fail(c.Location, pgerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", f.Name)
	case !f.OrderedSet:
		call.Order = b.sortKeys(c.AggOrder, b.expr)
	}
	if c.AggFilter != nil {
		if c.Over == nil {
			call.Filter = b.clause("FILTER", c.AggFilter)
		} else {
			call.Filter = b.condition("FILTER", c.AggFilter)
		}
	}
	if call.Distinct {
		b.checkDistinct(c, call)
	}
	return call
}

// checkDistinct also sorts the values, as PostgreSQL does to find the distinct
// ones, where that shows in the result.
func (b *binder) checkDistinct(c *ast.FuncCall, call *plan.AggregateCall) {
	for i, arg := range call.Args {
		call.Args[i] = b.comparable(equality, c.Args[i], arg)
	}
	for _, key := range call.Order {
		if !slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return expr.Equal(arg.Unlabelled(), key.Value.Unlabelled()) }) {
			b.fail(c.Location, pgerr.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
	}
	if call.Collects() {
		for _, arg := range call.Args {
			call.Order = append(call.Order, plan.SortKey{Value: arg})
		}
	}
}

// aggregate adds a call to the innermost query whose columns it mentions.
func (b *binder) aggregate(c *ast.FuncCall, call *plan.AggregateCall, mentions []*query) *expr.Expr {
	var owner *query
	for _, q := range mentions {
		if q.depth <= b.scope.query.depth && (owner == nil || q.depth > owner.depth) {
			owner = q
		}
	}
	if owner == nil {
		owner = b.scope.query
	}
	if owner.forbids != "" && !owner.allowsAggregates {
		return b.fail(c.Location, pgerr.GroupingError, "aggregate functions are not allowed in %s", owner.forbids)
	}
	for _, e := range call.Exprs() {
		if reads(*e, owner.aggregates) {
			return b.fail(c.Location, pgerr.GroupingError, "aggregate function calls cannot be nested")
		}
		if owner.readsWindow(*e) {
			return b.fail(c.Location, pgerr.GroupingError, "aggregate function calls cannot contain window function calls")
		}
	}
	return addCall(&owner.aggregates, call)
}

// addCall returns the result of a call, which is computed once however often it is written.
func addCall(calls *[]*plan.AggregateCall, call *plan.AggregateCall) *expr.Expr {
	for _, earlier := range *calls {
		if sameCall(earlier, call) {
			return earlier.Result.Expr()
		}
	}
	*calls = append(*calls, call)
	return call.Result.Expr()
}

func sameCall(a, b *plan.AggregateCall) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && sameOrder(a.Order, b.Order) && sameFrame(a.Frame, b.Frame) &&
		slices.EqualFunc(a.Exprs(), b.Exprs(), func(x, y **expr.Expr) bool { return expr.Equal(*x, *y) && !(*x).Volatile() })
}

// reads reports whether e uses the result of one of the calls.
func reads(e *expr.Expr, calls []*plan.AggregateCall) bool {
	return e.Contains(func(n *expr.Expr) bool {
		return n.Op == expr.Column && slices.ContainsFunc(calls, func(c *plan.AggregateCall) bool { return c.Result.ID == n.Column })
	})
}
