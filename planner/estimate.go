package planner

import (
	"math"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

// Guesses for what is not known.
const (
	guessedRows     = 100_000
	guessedFewRows  = 1000
	guessedSetRows  = 100
	guessedDistinct = 200
)

// estimates guesses how many rows nodes yield. It is asked only about nodes whose
// filters are in place, and remembers its answers.
type estimates struct {
	known   map[plan.Node]float64
	columns map[expr.ColumnID]columnEstimate
	sets    map[plan.Node]plan.ColumnSet
	// read has the rows that each scan goes over, and shares those that pass each term of a join.
	read   map[*plan.Scan]float64
	shares map[*expr.Expr]float64
}

func (o *optimizer) columnsOf(n plan.Node) plan.ColumnSet {
	if o.sets[n] == nil {
		o.sets[n] = plan.SetOf(n.Columns())
	}
	return o.sets[n]
}

// rows is at least 1.
func (o *optimizer) rows(n plan.Node) float64 {
	if o.known == nil {
		o.estimates = estimates{
			map[plan.Node]float64{}, map[expr.ColumnID]columnEstimate{}, map[plan.Node]plan.ColumnSet{},
			map[*plan.Scan]float64{}, map[*expr.Expr]float64{},
		}
	}
	rows, ok := o.known[n]
	if !ok {
		rows = min(max(o.estimate(n), 1), math.MaxInt64)
		o.known[n] = rows
	}
	return rows
}

func (o *optimizer) estimate(n plan.Node) float64 {
	input := 0.0
	for _, in := range n.Inputs() {
		input += o.rows(*in)
	}
	switch n := n.(type) {
	case *plan.Scan:
		share := o.describe(n)
		if key := n.Table.Def().Key; len(key) > 0 && containsAll(fixedColumns(n), key) {
			return 1
		}
		return o.tableRows(n) * share
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.CopyIn:
		return guessedRows
	case *plan.Filter:
		return input * o.selectivity(n.Where)
	case *plan.Project:
		o.inherit(n.Cols, n.Values)
	case *plan.Expand:
		return input * setRows(n)
	case *plan.Limit:
		if n.Count != nil && n.Count.Op == expr.Const && !n.Count.Value.Null {
			return min(input, float64(n.Count.Value.Int))
		}
	case *plan.Unique:
		return o.groups(n.Keys, input)
	case *plan.Aggregate:
		o.inherit(n.KeyCols, n.Keys)
		return o.groups(n.Keys, input)
	case *plan.Join:
		return o.joinRows(n.Kind, o.sidesOf(n.Left, n.Right), expr.Conjuncts(n.On))
	case *plan.With:
		return o.rows(n.Body)
	case *plan.Recursive:
		return input * guessedSetRows
	case *plan.Shared:
		if with, ok := n.Of.(*plan.With); ok {
			rows := o.rows(with.Query)
			if from := with.Query.Columns(); len(from) == len(n.Cols) {
				o.inherit(n.Cols, plan.Refs(from))
			}
			return rows
		}
		return guessedSetRows
	}
	return input
}

func containsAll(list, items []int) bool {
	return !slices.ContainsFunc(items, func(i int) bool { return !slices.Contains(list, i) })
}

// setRows knows the length of a series of constant integers.
func setRows(e *plan.Expand) float64 {
	call := e.Calls[0]
	if call.Func.Name == "generate_series" && len(call.Args) == 2 && call.Args[0].Op == expr.Const && call.Args[1].Op == expr.Const {
		return float64(call.Args[1].Value.Int) - float64(call.Args[0].Value.Int) + 1
	}
	return guessedSetRows
}

// noteEstimates works out the rows of every node for EXPLAIN, before any has lost columns.
func (o *optimizer) noteEstimates(root plan.Node) plan.Node {
	if o.explained {
		plan.Walk(root, func(n plan.Node) { o.rows(n) })
	}
	return root
}

// noteTables lists the tables whose statistics the plan would have used.
func (o *optimizer) noteTables(n plan.Node) {
	if scan, ok := n.(*plan.Scan); ok && scan.Table.Def().Kind != catalog.System && !slices.Contains(o.scanned, scan.Table.Def()) {
		o.scanned = append(o.scanned, scan.Table.Def())
	}
}
