package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

const (
	// lookupCost is how many rows a scan reads in the time of one lookup by key.
	lookupCost = 20
	// fewKeys is how many keys a hash join hands to a scan as a list.
	fewKeys = 1000
	// hashRows is about how many rows a hash table holds within the default budget.
	hashRows = 500_000
)

var mirrored = map[plan.JoinKind]plan.JoinKind{
	plan.Inner: plan.Inner, plan.Full: plan.Full, plan.Left: plan.Right, plan.Semi: plan.RightSemi, plan.Anti: plan.RightAnti,
}

// chooseJoins gives each join its keys, its method and its sides.
func (o *optimizer) chooseJoins(root plan.Node) plan.Node {
	return rewrite(root, func(n plan.Node) plan.Node {
		if j, ok := n.(*plan.Join); ok && j.Method != plan.Loop {
			o.chooseJoin(j)
		}
		return n
	})
}

func (o *optimizer) chooseJoin(j *plan.Join) {
	o.rows(j) // estimated while the condition is whole
	leftColumns, rightColumns := plan.SetOf(j.Left.Columns()), plan.SetOf(j.Right.Columns())
	_, rest := partition(expr.Conjuncts(j.On), func(e *expr.Expr) bool {
		key, ok := equation(e, leftColumns.UsedBy, rightColumns.UsedBy)
		if ok {
			j.Keys = append(j.Keys, key)
		}
		return ok
	})
	j.On = expr.AllOf(rest)

	left, right := o.rows(j.Left), o.rows(j.Right)
	// The last round of a recursion stays on the left, so that the other side is read only once.
	inLeft, inRight := readsRound(j.Left), readsRound(j.Right)
	if j.Kind == plan.Inner && (inRight || !inLeft && left > right) {
		mirror(j)
		left, right = right, left
	}
	drivenByLeft := j.Kind != plan.Full
	switch {
	case inLeft || inRight:
	case drivenByLeft && (left > fewKeys || j.Kind == plan.Single) && o.canLookUp(j, left):
		j.Method = plan.Lookup
		narrow(j, j.Right, func(k plan.JoinKey) *expr.Expr { return k.Right })
	case drivenByLeft && j.Kind != plan.Single && min(left, right) > hashRows && o.mergeSides(j):
		j.Method = plan.Merge
	default:
		if left < right && j.Kind != plan.Single {
			mirror(j)
		}
		if j.Kind == plan.Inner || j.Kind == plan.Semi || j.Kind == plan.Right || j.Kind == plan.RightSemi || j.Kind == plan.RightAnti {
			narrow(j, j.Left, func(k plan.JoinKey) *expr.Expr { return k.Left })
		}
	}
}

// readsRound reports whether n reads a recursion that it lies within.
func readsRound(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Recursive:
		return false
	case *plan.Shared:
		_, ok := n.Of.(*plan.Recursive)
		return ok
	}
	return slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return readsRound(*input) })
}

func mirror(j *plan.Join) {
	j.Kind, j.Left, j.Right = mirrored[j.Kind], j.Right, j.Left
	for i, k := range j.Keys {
		j.Keys[i].Left, j.Keys[i].Right = k.Right, k.Left
	}
}

// canLookUp reports whether the right side is one table, from which that many
// lookups by the join's keys are quicker than a scan.
func (o *optimizer) canLookUp(j *plan.Join, lookups float64) bool {
	scans := 0
	plan.Walk(j.Right, func(n plan.Node) {
		if len(n.Inputs()) == 0 {
			scans++
		}
	})
	if scans != 1 || plan.Volatile(j.Right) {
		return false
	}
	found := false
	for _, key := range j.Keys {
		trace(j.Right, key.Right, func(scan *plan.Scan, value *expr.Expr) {
			found = found || !key.NullsEqual && o.seeks(scan, value) && lookups*lookupCost < o.rowsRead(scan)
		})
	}
	return found
}

// mergeSides makes both sides come in the order of a key, if their tables can.
func (o *optimizer) mergeSides(j *plan.Join) bool {
	if len(j.Keys) == 0 || slices.ContainsFunc(j.Keys, func(k plan.JoinKey) bool { return k.NullsEqual }) {
		return false
	}
	var leftKeys, rightKeys []plan.SortKey
	for _, k := range j.Keys {
		leftKeys, rightKeys = append(leftKeys, plan.SortKey{Value: k.Left}), append(rightKeys, plan.SortKey{Value: k.Right})
	}
	left, right := o.ordering(j.Left, leftKeys), o.ordering(j.Right, rightKeys)
	if left == nil || right == nil {
		return false
	}
	left()
	right()
	return true
}

// narrow tells the scans of one side which of their values are the join's keys.
func narrow(j *plan.Join, side plan.Node, value func(plan.JoinKey) *expr.Expr) {
	for i, key := range j.Keys {
		if key.NullsEqual {
			continue
		}
		trace(side, value(key), func(scan *plan.Scan, value *expr.Expr) {
			if isColumn(value.Unlabelled()) {
				scan.Narrowed = append(scan.Narrowed, plan.Narrowing{Join: j, Key: i, Value: value})
			}
		})
	}
}

// trace follows a value over n's columns down to the scans that it comes from,
// as far as dropping a row there drops only rows with that value here.
func trace(n plan.Node, value *expr.Expr, found func(*plan.Scan, *expr.Expr)) {
	switch n := n.(type) {
	case *plan.Scan:
		if plan.SetOf(n.Cols).UsedBy(value) {
			found(n, value)
		}
	case *plan.Append:
		for _, part := range n.Parts {
			trace(part, definitions(n.Cols, plan.Refs(part.Columns())).substitute(value), found)
		}
	case *plan.Join:
		switch {
		case n.Kind != plan.Full && n.Kind != plan.Right && !plan.SetOf(n.Right.Columns()).UsedBy(value):
			trace(n.Left, value, found)
		case n.Kind != plan.Full && n.Kind != plan.Left && n.Kind != plan.Single && n.Method != plan.Loop && !plan.SetOf(n.Left.Columns()).UsedBy(value):
			trace(n.Right, value, found)
		}
	case *plan.Window: // the executor narrows no further than a window
	default:
		if input, values := passage(n); input != nil {
			if below, ok := descend(n, values, value); ok && below.Contains(isColumn) {
				trace(*input, below, found)
			}
		}
	}
}
