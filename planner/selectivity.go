package planner

import (
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/planner/plan"
)

// columnEstimate is what is known or guessed of a table's column.
type columnEstimate struct {
	// rows is the table's.
	rows, distinct float64
	// measured says that distinct is no guess.
	measured bool
}

func tableRows(*plan.Scan) float64 { return guessedRows }

// describe notes what is known of a scan's columns.
func (o *optimizer) describe(scan *plan.Scan) {
	key := scan.Table.Def().Key
	for i, column := range scan.Cols {
		c := &columnEstimate{rows: tableRows(scan), distinct: guessedDistinct}
		if len(key) == 1 && key[0] == scan.Ordinals[i] {
			c.distinct, c.measured = c.rows, true
		}
		o.columns[column.ID] = c
	}
}

// selectivity is the share of rows for which a condition, which may be nil, is true.
func (o *optimizer) selectivity(e *expr.Expr) float64 {
	const unknown, rare = 1.0 / 3, 0.05
	switch {
	case e == nil:
		return 1
	case e.Op == expr.Const:
		return float64(e.Value.Int)
	case e.Op == expr.And:
		all := 1.0
		for _, term := range e.Args {
			all *= o.selectivity(term)
		}
		return all
	case e.Op == expr.Or:
		none := 1.0
		for _, term := range e.Args {
			none *= 1 - o.selectivity(term)
		}
		return 1 - none
	case e.Op == expr.Not:
		return 1 - o.selectivity(e.Args[0])
	case e.Op == expr.IsNull:
		return rare
	case e.Op == expr.In:
		return min(1, float64(len(e.Args)-1)*o.equalShare(e))
	case e.Comparison() == function.Equal:
		return o.equalShare(e)
	case e.Comparison() == function.NotEqual:
		return 1 - o.equalShare(e)
	}
	return unknown
}

// equalShare is the share of rows that have any one value of a comparison's column.
func (o *optimizer) equalShare(e *expr.Expr) float64 {
	for _, side := range e.Args[:2] {
		if c := o.column(side); c != nil {
			return 1 / c.distinct
		}
	}
	return 1.0 / guessedDistinct
}
