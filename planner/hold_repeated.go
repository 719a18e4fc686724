package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/planner/plan"
)

// holdRepeated keeps what runs once for each outer row, as a correlated subquery
// or the right side of a loop does, from reading a table each time. What does not
// depend on the outer row becomes the right side of a hash join with a single
// empty row, since the executor loads such a side once:
//
//	Scan calls WHERE kind = 'a' AND caller = o.id
//	=> one row JOIN (Scan calls WHERE kind = 'a') ON o.id = caller
//
// A scan that finds the outer row's partners by key stays as it is.
func (o *optimizer) holdRepeated(root plan.Node) plan.Node {
	if outer := plan.Free(root); len(outer) > 0 {
		return o.hold(root, plan.SetOf(outer))
	}
	o.holdInLoops(root)
	return root
}

func (o *optimizer) holdInLoops(n plan.Node) {
	for i, input := range n.Inputs() {
		if j, ok := n.(*plan.Join); ok && j.Method == plan.Loop && i == 1 {
			*input = o.hold(*input, plan.SetOf(plan.Free(*input)))
		} else {
			o.holdInLoops(*input)
		}
	}
}

// hold rewrites a node that runs for each value of the outer columns.
func (o *optimizer) hold(n plan.Node, outer plan.ColumnSet) plan.Node {
	steady := func(n plan.Node) bool { return !plan.Reads(n, outer) && !plan.Volatile(n) && !readsRound(n) }
	if steady(n) && !ordered(n) && readsTable(n) {
		return o.held(n, nil, outer)
	}
	switch n := n.(type) {
	case *plan.Scan:
		return o.holdScan(n, outer)
	case *plan.Filter:
		if steady(n.Input) && !ordered(n.Input) && !n.Where.Volatile() {
			return o.held(n.Input, expr.Conjuncts(n.Where), outer)
		}
	case *plan.Join:
		o.holdSides(n, outer, steady)
		return n
	}
	for _, input := range n.Inputs() {
		*input = o.hold(*input, outer)
	}
	return n
}

func readsTable(n plan.Node) (found bool) {
	eachScan(n, func(*plan.Scan) { found = true })
	return found
}

func eachScan(n plan.Node, visit func(*plan.Scan)) {
	plan.Walk(n, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			visit(scan)
		}
	})
}

func (o *optimizer) holdSides(j *plan.Join, outer plan.ColumnSet, steady func(plan.Node) bool) {
	// A side that the other's keys pick rows from is cheap to read again.
	picked := func(side plan.Node) (found bool) {
		eachScan(side, func(scan *plan.Scan) {
			found = found || slices.ContainsFunc(scan.Narrowed, func(n plan.Narrowing) bool { return n.Join == j && o.seeks(scan, n.Value) })
		})
		return found
	}
	if j.Method == plan.Hash && steady(j.Left) && !picked(j.Left) && !readsRound(j.Right) {
		for kind, other := range mirrored {
			if other == j.Kind && kind != plan.Full {
				mirror(j)
				j.Kind = kind
				break
			}
		}
	}
	for i, side := range j.Inputs() {
		right := i == 1
		switch {
		case right && j.Method == plan.Loop:
			*side = o.hold(*side, plan.SetOf(plan.Free(*side)))
		case picked(*side):
		case right && j.Method == plan.Hash && steady(*side) && !j.MarksRight():
			o.detach(*side)
		default:
			*side = o.hold(*side, outer)
		}
	}
}

func (o *optimizer) holdScan(scan *plan.Scan, outer plan.ColumnSet) plan.Node {
	terms := expr.Conjuncts(scan.Where)
	// A scan in order may stop at its first rows, and one with no outer term has just that to gain.
	if scan.Where.Volatile() || slices.ContainsFunc(terms, func(e *expr.Expr) bool { return outer.UsedBy(e) && o.picksKeys(scan, e) }) ||
		scan.Order != nil && !outer.UsedBy(scan.Where) {
		return scan
	}
	var keys []plan.SortKey
	for _, c := range scan.Order {
		keys = append(keys, plan.SortKey{Value: scan.Cols[slices.Index(scan.Ordinals, c.Ordinal)].Expr(), Desc: c.Desc, NullsFirst: c.NullsFirst})
	}
	scan.Where, scan.Order, scan.Want = nil, nil, nil
	held := o.held(scan, terms, outer)
	if keys == nil {
		return held
	}
	return &plan.Sort{Unary: plan.Unary{Input: held}, Keys: keys}
}

// picksKeys reports whether a term compares a column that a scan can seek with values from elsewhere.
func (o *optimizer) picksKeys(scan *plan.Scan, term *expr.Expr) bool {
	if term.Op == expr.Or {
		return !slices.ContainsFunc(term.Args, func(branch *expr.Expr) bool {
			return !slices.ContainsFunc(expr.Conjuncts(branch), func(e *expr.Expr) bool { return o.picksKeys(scan, e) })
		})
	}
	compares := term.Op == expr.In || term.Op == expr.Call && term.Func.Quantifies != nil || term.Comparison() != 0 && term.Comparison() != function.NotEqual
	own, _ := partition(term.Args, plan.SetOf(scan.Cols).UsedBy)
	return compares && len(own) == 1 && o.seeks(scan, own[0])
}

// held returns the rows of n, which reads no outer column, that pass the terms.
func (o *optimizer) held(n plan.Node, terms []*expr.Expr, outer plan.ColumnSet) plan.Node {
	j, own := &plan.Join{Left: &plan.Values{Rows: [][]*expr.Expr{nil}}}, plan.SetOf(n.Columns())
	var below, rest []*expr.Expr
	for _, term := range terms {
		// What may fail stays behind the terms that were written before it.
		key, equal := equation(term, outer.UsedBy, own.UsedBy)
		switch safe := j.Keys == nil && rest == nil || !mayFail(term); {
		case safe && equal:
			j.Keys = append(j.Keys, key)
		case safe && !outer.UsedBy(term):
			below = append(below, term)
		default:
			rest = append(rest, term)
		}
	}
	o.detach(n)
	if scan, ok := n.(*plan.Scan); ok && below != nil {
		scan.Where, below = expr.AllOf(append(expr.Conjuncts(scan.Where), below...)), nil
	}
	j.Right, j.On = filtered(n, below), expr.AllOf(rest)
	return j
}

// detach frees a node that will run once from the joins above it, whose keys change from run to run.
func (o *optimizer) detach(n plan.Node) {
	within := map[plan.Node]bool{}
	plan.Walk(n, func(n plan.Node) { within[n] = true })
	eachScan(n, func(scan *plan.Scan) {
		scan.Narrowed = slices.DeleteFunc(slices.Clone(scan.Narrowed), func(n plan.Narrowing) bool { return !within[n.Join] })
	})
	o.holdInLoops(n)
}

// seeks reports whether a table finds the rows with some value without a scan.
func (o *optimizer) seeks(scan *plan.Scan, value *expr.Expr) bool {
	return !o.Options.NoPushdown && (o.keySeeks(scan, value) || o.indexSeeks(scan, value))
}
