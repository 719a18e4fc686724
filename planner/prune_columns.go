package planner

import (
	"slices"

	"pghbase/planner/plan"
)

// pruneColumns stops scanning and computing the columns that nothing reads.
func (o *optimizer) pruneColumns(root plan.Node) plan.Node {
	return prune(root, plan.SetOf(root.Columns()))
}

// prune adds to needed what n reads. Column IDs are unique, so one set serves
// the whole tree.
func prune(n plan.Node, needed plan.ColumnSet) plan.Node {
	if s, ok := n.(*plan.Scan); ok {
		needed.AddUsed(s.Where)
	}
	// The join stands for a subquery, and nothing reads its value.
	if j, ok := n.(*plan.Join); ok && j.Kind == plan.Single && len(keepNeeded(j.Right.Columns(), j.Right.Columns(), needed)) == 0 {
		return prune(j.Left, needed)
	}
	dropOutputs(n, needed)
	for _, e := range n.Exprs() {
		needed.AddUsed(*e)
	}
	if n, ok := n.(*plan.Modify); ok {
		for i, old := range n.Old {
			if n.New != nil && needed.Has(n.New[i].ID) {
				needed.Add(old.ID)
			}
			if !needed.Has(old.ID) {
				n.Old[i].ID = 0
			}
		}
	}
	needByPosition(n, needed)
	// The right side of a loop reads the left's columns, so it goes first.
	for _, input := range slices.Backward(n.Inputs()) {
		switch n.(type) {
		case *plan.Join, *plan.Sort: // these copy whatever reaches them
			*input = plan.Keep(*input, keepNeeded((*input).Columns(), (*input).Columns(), needed))
		}
		*input = prune(*input, needed)
	}
	return n
}

// needByPosition adds the columns that n takes from its inputs without naming them.
func needByPosition(n plan.Node, needed plan.ColumnSet) {
	switch n := n.(type) {
	case *plan.With:
		needAll(n.Query, needed)
	case *plan.Recursive:
		needAll(n.Seed, needed)
		needAll(n.Step, needed)
	case *plan.Append:
		for _, part := range n.Parts {
			needAll(part, needed)
		}
	}
}

func needAll(n plan.Node, needed plan.ColumnSet) {
	for _, c := range n.Columns() {
		needed.Add(c.ID)
	}
}

// keepNeeded returns the items that stand beside needed columns.
func keepNeeded[T any](items []T, columns []plan.Column, needed plan.ColumnSet) []T {
	kept := make([]T, 0, len(items))
	for i, c := range columns {
		if needed.Has(c.ID) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func dropOutputs(n plan.Node, needed plan.ColumnSet) {
	unused := func(call *plan.AggregateCall) bool { return !needed.Has(call.Result.ID) }
	switch n := n.(type) {
	case *plan.Scan:
		n.Ordinals, n.Cols = keepNeeded(n.Ordinals, n.Cols, needed), keepNeeded(n.Cols, n.Cols, needed)
	case *plan.Project:
		for i, value := range n.Values {
			if value.Volatile() { // it may have effects
				needed.Add(n.Cols[i].ID)
			}
		}
		n.Values, n.Cols = keepNeeded(n.Values, n.Cols, needed), keepNeeded(n.Cols, n.Cols, needed)
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, unused)
	case *plan.Window:
		n.Calls = slices.DeleteFunc(n.Calls, unused)
	case *plan.Append:
		for i, part := range n.Parts {
			n.Parts[i] = plan.Keep(part, keepNeeded(part.Columns(), n.Cols, needed))
		}
		n.Cols = keepNeeded(n.Cols, n.Cols, needed)
	}
}
