package planner

import (
	"math"
	"slices"

	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

const (
	// fewKeys is how many keys a hash join is trusted to hand to a scan as a list,
	// and listedKeys how many it can.
	fewKeys, listedKeys = 1000, 16_000
	// hashedRowBytes is about what a row takes in a hash table.
	hashedRowBytes = 128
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
		o.noteTables(n)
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
	if j.Kind == plan.Semi && !inLeft && !inRight && right > fewKeys {
		o.driveFromRight(j)
	}
	if j.Kind == plan.Inner && (inRight || !inLeft && left > right) {
		mirror(j)
		left, right = right, left
	}
	drivenByLeft := j.Kind != plan.Full
	switch {
	case inLeft || inRight:
	case drivenByLeft && (left > fewKeys || j.Kind == plan.Single) && o.canLookUp(j.Right, j.Keys, rightKey, left):
		j.Method = plan.Lookup
		o.narrow(j, j.Right, rightKey)
	case drivenByLeft && j.Kind != plan.Single && o.Memory > 0 && min(left, right)*hashedRowBytes > float64(o.Memory) && o.mergeSides(j):
		j.Method = plan.Merge
	default:
		if left < right && j.Kind != plan.Single {
			mirror(j)
		}
		if j.Kind != plan.Left && j.Kind != plan.Full && j.Kind != plan.Anti && j.Kind != plan.Single && !o.scanBeatsKeys(j) {
			o.narrow(j, j.Left, leftKey)
		}
	}
}

func leftKey(k plan.JoinKey) *expr.Expr  { return k.Left }
func rightKey(k plan.JoinKey) *expr.Expr { return k.Right }

// driveFromRight makes a semi join an inner one with the right side's distinct
// keys, if looking those up on the left pays.
func (o *optimizer) driveFromRight(j *plan.Join) {
	if j.On != nil || !o.canLookUp(j.Left, j.Keys, leftKey, o.rows(j.Right)) || o.rows(j.Left) <= o.rows(j.Right) {
		return
	}
	keys := &plan.Aggregate{Unary: plan.Unary{Input: j.Right}}
	for i, key := range j.Keys {
		keys.Keys, keys.KeyCols = append(keys.Keys, key.Right), append(keys.KeyCols, o.ColumnFor(key.Right))
		j.Keys[i].Right = keys.KeyCols[i].Expr()
	}
	o.rows(keys)
	j.Kind, j.Right = plan.Inner, keys
}

// scanBeatsKeys reports whether a hash join would list so many keys of its left
// side's one table that fetching them is slower than reading it all.
func (o *optimizer) scanBeatsKeys(j *plan.Join) bool {
	held, perKey := o.rows(j.Right), o.keysCost(j.Left, j.Keys, leftKey)
	return held > fewKeys && held < listedKeys && !math.IsInf(perKey, 1) && held*perKey > o.readCost(j.Left) && !o.readsCopy(j.Left)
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

// canLookUp reports whether a side is one table, from which that many lookups by
// a join's keys are quicker than a scan.
func (o *optimizer) canLookUp(side plan.Node, keys []plan.JoinKey, value func(plan.JoinKey) *expr.Expr, lookups float64) bool {
	return lookups*o.keysCost(side, keys, value) < o.readCost(side)
}

// keysCost is keyCost for the best of a join's keys.
func (o *optimizer) keysCost(side plan.Node, keys []plan.JoinKey, value func(plan.JoinKey) *expr.Expr) float64 {
	cost := math.Inf(1)
	for _, key := range keys {
		if !key.NullsEqual {
			cost = min(cost, o.keyCost(side, value(key)))
		}
	}
	return cost
}

// mergeSides makes both sides come in the order of a key, if their tables can. A columnar copy
// has no order, and is quicker to read even if the join then spills.
func (o *optimizer) mergeSides(j *plan.Join) bool {
	if len(j.Keys) == 0 || o.readsCopy(j) || slices.ContainsFunc(j.Keys, func(k plan.JoinKey) bool { return k.NullsEqual }) {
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
func (o *optimizer) narrow(j *plan.Join, side plan.Node, value func(plan.JoinKey) *expr.Expr) {
	for i, key := range j.Keys {
		if key.NullsEqual {
			continue
		}
		trace(side, value(key), func(scan *plan.Scan, value *expr.Expr) {
			if isColumn(value.Unlabelled()) {
				narrowing := plan.Narrowing{Join: j, Key: i, Value: value}
				if j.Method == plan.Hash {
					narrowing.MaxListed = o.keysWorthListing(scan, value)
				}
				scan.Narrowed = append(scan.Narrowed, narrowing)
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
