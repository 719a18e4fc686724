package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// countSubqueries counts each subquery's uses. One that stands in two places has
// one tree, which cannot become part of a join.
func (o *optimizer) countSubqueries(root plan.Node) {
	plan.Walk(root, func(n plan.Node) {
		if m, ok := n.(*plan.Modify); ok {
			changeable, _ := partition(expr.Conjuncts(m.Recheck), mayChange(m).UsedBy)
			m.Recheck = expr.AllOf(changeable)
		}
	})
	eachSubquery(root, func(sub *plan.Subquery) {
		if o.uses == nil {
			o.uses = map[*plan.Subquery]int{}
		}
		if o.uses[sub]++; o.uses[sub] == 1 {
			o.countSubqueries(sub.Root)
		}
	})
}

// mayChange is the columns of a target row that another writer may have changed
// since it was read. What reads none of them need not be computed again.
func mayChange(m *plan.Modify) plan.ColumnSet {
	columns := plan.SetOf(m.Old)
	for _, ordinal := range m.Table.Def().Key {
		delete(columns, m.Old[ordinal].ID)
	}
	return columns
}

// unnestSubqueries turns a node's subqueries into joins below it, where a join
// on a key gives the same answer. The others run once for each distinct row.
func (o *optimizer) unnestSubqueries(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		if n.Where.HasSubquery() && !ordered(n.Input) {
			return o.unnestFilter(n)
		}
	case *plan.Project, *plan.Aggregate:
		if input := n.Inputs()[0]; !ordered(*input) {
			_, everyRow := n.(*plan.Project)
			for _, e := range n.Exprs() {
				*e = o.unnestValues(input, *e, everyRow)
			}
		}
	case *plan.Modify:
		for _, action := range n.Actions {
			for i, value := range action.Values {
				if value.HasSubquery() && !value.Contains(func(e *expr.Expr) bool { return e.Op == expr.Subquery && mayChange(n).UsedBy(e) }) {
					action.Values[i] = o.unnestValues(&n.Input, value, action.When == nil)
				}
			}
		}
	}
	return n
}

func (o *optimizer) unnestFilter(f *plan.Filter) plan.Node {
	nested, plain := partition(expr.Conjuncts(f.Where), (*expr.Expr).HasSubquery)
	// A term written after a subquery may count on it to keep bad rows away.
	first := slices.IndexFunc(expr.Conjuncts(f.Where), (*expr.Expr).HasSubquery)
	late, early := partition(plain[first:], mayFail)
	input := filtered(f.Input, slices.Concat(plain[:first], early))
	for _, term := range nested {
		if j := o.semiJoin(input, term); j != nil {
			input = j
		} else {
			term = o.unnestValues(&input, term, true)
			input = plan.Filtered(input, term)
		}
	}
	return filtered(input, late)
}

// movable returns the plan of a subquery that may become a join, or nil.
func (o *optimizer) movable(e *expr.Expr) *plan.Subquery {
	if sub, ok := e.Plan.(*plan.Subquery); ok && o.uses[sub] == 1 && !e.Volatile() {
		return sub
	}
	return nil
}

// arguments says what a subquery's outer columns and operands are in the enclosing query.
func arguments(e *expr.Expr, sub *plan.Subquery) defined {
	values := definitions(sub.Operands, e.Args[len(sub.Outer):])
	for i, id := range sub.Outer {
		values[id] = e.Args[i]
	}
	return values
}

// semiJoin returns the join that stands for [NOT] EXISTS or [NOT] IN, or nil.
func (o *optimizer) semiJoin(input plan.Node, term *expr.Expr) plan.Node {
	kind := plan.Semi
	if term.Op == expr.Not {
		kind, term = plan.Anti, term.Args[0]
	}
	sub := o.movable(term)
	if sub == nil || sub.Kind == plan.Scalar {
		return nil
	}
	d := o.decorrelator(sub.Outer, false)
	right, terms := d.lift(sub.Root)
	if right == nil {
		return nil
	}
	if test := sub.Test; test != nil {
		if kind == plan.Anti { // a null also keeps NOT IN from being true
			test = expr.Predicate(expr.Not, expr.Predicate(expr.NotDistinct, test, expr.False))
		}
		terms = append(terms, test)
	}
	return keyedJoin(kind, input, right, arguments(term, sub).substitute(expr.AllOf(terms)))
}

// keyedJoin returns a join if its condition has an equality between the sides, else nil.
func keyedJoin(kind plan.JoinKind, left, right plan.Node, on *expr.Expr) plan.Node {
	leftColumns, rightColumns := plan.SetOf(left.Columns()), plan.SetOf(right.Columns())
	if !slices.ContainsFunc(splitTerms(on), func(e *expr.Expr) bool {
		_, ok := equation(e, leftColumns.UsedBy, rightColumns.UsedBy)
		return ok
	}) {
		return nil
	}
	return &plan.Join{Kind: kind, Left: left, Right: right, On: on}
}

// unnestValues joins to the input the correlated subqueries of e, and returns e
// in terms of the join. EveryRow says that e is computed for each input row.
func (o *optimizer) unnestValues(input *plan.Node, e *expr.Expr, everyRow bool) *expr.Expr {
	if !e.HasSubquery() {
		return e
	}
	if sub := o.movable(e); sub != nil && len(sub.Outer) > 0 {
		if value := o.joinValue(input, e, sub, everyRow); value != nil {
			return value
		}
		return e
	}
	lazy := e.Op == expr.Case || e.Op == expr.Coalesce || e.Op == expr.And || e.Op == expr.Or || e.Op == expr.In
	args := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = o.unnestValues(input, arg, everyRow && (i == 0 || !lazy))
	}
	return e.WithArgs(args)
}

// joinValue returns nil if the subquery has to stay one.
func (o *optimizer) joinValue(input *plan.Node, e *expr.Expr, sub *plan.Subquery, everyRow bool) *expr.Expr {
	root, value, kind := sub.Root, (*expr.Expr)(nil), plan.Left
	switch p, ok := root.(*plan.Project); {
	case sub.Kind == plan.Exists:
		count := o.countRows()
		root, value = &plan.Aggregate{Unary: plan.Unary{Input: root}, Calls: []*plan.AggregateCall{count}}, operator(">", count.Result.Expr(), bigint(0))
	case sub.Kind == plan.Any || !ok:
		return nil
	default:
		root, value = p.Input, p.Values[0]
	}
	d := o.decorrelator(sub.Outer, true)
	var right plan.Node
	var terms []*expr.Expr
	if a, ok := root.(*plan.Aggregate); ok && len(a.Keys) == 0 {
		right, terms = d.liftAggregate(a)
		value = withoutRows(a).substitute(value)
	} else if everyRow { // a second row is an error, which must not come from a branch not taken
		if right, terms = d.lift(root); right != nil {
			marked := o.Extend(right, []*expr.Expr{expr.True})
			right, kind = marked, plan.Single
			value = &expr.Expr{Op: expr.Case, Type: value.Type, Args: []*expr.Expr{marked.Cols[len(marked.Cols)-1].Expr(), value, nullOf(value)}}
		}
	}
	if right == nil {
		return nil
	}
	outer := arguments(e, sub)
	joined := keyedJoin(kind, *input, right, outer.substitute(expr.AllOf(terms)))
	if joined == nil {
		return nil
	}
	*input = joined
	return outer.substitute(value)
}

func (o *optimizer) countRows() *plan.AggregateCall {
	count, err := function.Resolve("count", nil)
	if err != nil {
		panic(err)
	}
	return &plan.AggregateCall{Result: o.Column("count", count.Ret), Func: count.Func}
}

// withoutRows gives the aggregates that are not null over no rows, such as
// count, that value where a left join finds no group.
func withoutRows(a *plan.Aggregate) defined {
	values := defined{}
	for _, call := range a.Calls {
		argTypes := make([]types.Type, len(call.Args))
		for i, arg := range call.Args {
			argTypes[i] = arg.Type
		}
		state := call.Func.Aggregate(&function.Call{Env: &function.Env{}, Args: argTypes, Ret: call.Result.Type})
		state.Grow(1)
		empty := vector.New(call.Result.Type)
		if state.Result(empty, vector.All(1)) == nil && !empty.Nulls[0] {
			values[call.Result.ID] = coalesce(call.Result.Expr(), expr.NewConst(empty.Type, empty.Get(0)))
		}
	}
	return values
}

// unnestLateral makes an ordinary join, or an Expand, of a lateral one.
func (o *optimizer) unnestLateral(j *plan.Join) plan.Node {
	if j.Method != plan.Loop {
		return j
	}
	if e, ok := j.Right.(*plan.Expand); ok && j.Kind == plan.Inner && isOneRow(e.Input) {
		e.Input = j.Left
		return plan.Filtered(e, j.On)
	}
	if p, ok := j.Right.(*plan.Project); ok && j.Kind == plan.Inner && isOneRow(p.Input) {
		extended := plan.Keep(j.Left, j.Left.Columns())
		extended.Cols, extended.Values = append(extended.Cols, p.Cols...), append(extended.Values, p.Values...)
		return plan.Filtered(extended, j.On)
	}
	if plan.Volatile(j.Right) {
		return j
	}
	if right, terms := o.decorrelator(plan.IDs(j.Left.Columns()), true).lift(j.Right); right != nil {
		if joined := keyedJoin(j.Kind, j.Left, right, expr.AllOf(append(terms, expr.Conjuncts(j.On)...))); joined != nil {
			return joined
		}
	}
	return j
}

func isOneRow(n plan.Node) bool {
	v, ok := n.(*plan.Values)
	return ok && len(v.Rows) == 1 && len(v.Cols) == 0
}
