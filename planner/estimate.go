package planner

import (
	"math"
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/planner/plan"
)

// Guesses for what is not known.
const (
	guessedRows     = 100_000
	guessedSetRows  = 100
	guessedDistinct = 200
)

// estimates guesses how many rows nodes yield. It is asked only about nodes whose
// filters are in place, and remembers its answers.
type estimates struct {
	known   map[plan.Node]float64
	columns map[expr.ColumnID]*columnEstimate
	sets    map[plan.Node]plan.ColumnSet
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
		o.estimates = estimates{map[plan.Node]float64{}, map[expr.ColumnID]*columnEstimate{}, map[plan.Node]plan.ColumnSet{}}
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
		o.describe(n)
		if key := n.Table.Def().Key; len(key) > 0 && containsAll(fixedColumns(n), key) {
			return 1
		}
		return tableRows(n) * o.selectivity(n.Where)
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
		return o.joinRows(n)
	case *plan.With:
		return o.rows(n.Body)
	case *plan.Recursive:
		return input * guessedSetRows
	case *plan.Shared:
		if with, ok := n.Of.(*plan.With); ok {
			return o.rows(with.Query)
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

func (o *optimizer) inherit(columns []plan.Column, values []*expr.Expr) {
	for i, c := range columns {
		o.columns[c.ID] = o.column(values[i])
	}
}

// column returns what is known of the table column that a value is, or nil.
func (o *optimizer) column(value *expr.Expr) *columnEstimate {
	return o.columns[value.Unlabelled().Column]
}

func (o *optimizer) groups(keys []*expr.Expr, rows float64) float64 {
	groups := 1.0
	for _, key := range keys {
		if c := o.column(key); c != nil {
			groups *= c.distinct
		} else {
			groups *= max(guessedDistinct, rows/10)
		}
	}
	return min(groups, rows)
}

func (o *optimizer) joinRows(j *plan.Join) float64 {
	left, right := o.rows(j.Left), o.rows(j.Right)
	matches := o.matches(j.Left, j.Right, expr.Conjuncts(j.On))
	switch j.Kind {
	case plan.Left:
		return max(matches, left)
	case plan.Full:
		return max(matches, left, right)
	case plan.Semi:
		return min(matches, left)
	case plan.Anti:
		return max(left-matches, left/2)
	case plan.Single:
		return left
	}
	return matches
}

// matches is the pairs that pass the terms. Each value on the side with fewer is
// taken to occur on the other. Several keys are as one, which has no more values
// than its table has rows.
func (o *optimizer) matches(left, right plan.Node, terms []*expr.Expr) float64 {
	rows := [2]float64{o.rows(left), o.rows(right)}
	values, limit := [2]float64{1, 1}, rows
	leftColumns, rightColumns := o.columnsOf(left), o.columnsOf(right)
	pairs := rows[0] * rows[1]
	for _, term := range terms {
		key, ok := equation(term, leftColumns.UsedBy, rightColumns.UsedBy)
		if !ok {
			pairs *= o.selectivity(term)
			continue
		}
		for side, value := range [2]*expr.Expr{key.Left, key.Right} {
			if c := o.column(value); c != nil && c.measured {
				values[side], limit[side] = values[side]*c.distinct, max(limit[side], c.rows)
			} else {
				values[side] *= min(rows[0], rows[1])
			}
		}
	}
	return pairs / max(min(values[0], limit[0]), min(values[1], limit[1]))
}

// seeks reports whether a table finds the rows with some value without a scan.
func (o *optimizer) seeks(scan *plan.Scan, value *expr.Expr) bool {
	ordinal, ok := ordinalOf(scan, value)
	if !ok || o.Options.NoPushdown {
		return false
	}
	fixed := fixedColumns(scan)
	for _, k := range scan.Table.Def().Key {
		if k == ordinal || !slices.Contains(fixed, k) {
			return k == ordinal
		}
	}
	return false
}

// rowsRead is the rows that a scan goes over: those within its filter on the first key column.
func (o *optimizer) rowsRead(scan *plan.Scan) float64 {
	key := scan.Table.Def().Key
	leading, _ := partition(expr.Conjuncts(scan.Where), func(term *expr.Expr) bool {
		if column := comparedColumn(term); column != nil && len(key) > 0 && term.Comparison() != function.NotEqual {
			ordinal, ok := ordinalOf(scan, column)
			return ok && ordinal == key[0]
		}
		return false
	})
	return tableRows(scan) * o.selectivity(expr.AllOf(leading))
}
