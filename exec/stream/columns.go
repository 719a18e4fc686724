package stream

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

// Columns gathers the values that an operator wants beside each row, each once.
type Columns struct {
	Values []*expr.Expr
}

// ColumnsOf starts with a node's own columns.
func ColumnsOf(node plan.Node) Columns { return Columns{plan.Refs(node.Columns())} }

// Add returns the place of a value, which it adds if need be.
func (c *Columns) Add(e *expr.Expr) int {
	at := slices.IndexFunc(c.Values, func(v *expr.Expr) bool {
		return v.Op == expr.Column && e.Op == expr.Column && v.Column == e.Column || expr.Equal(v, e)
	})
	if at < 0 || e.Volatile() {
		at, c.Values = len(c.Values), append(c.Values, e)
	}
	return at
}

// AddAll returns the place of each value.
func (c *Columns) AddAll(values []*expr.Expr) []int {
	places := make([]int, len(values))
	for i, e := range values {
		places[i] = c.Add(e)
	}
	return places
}

// Pick appends the elements of from at some places to out.
func Pick[T any](out, from []T, places []int) []T {
	for _, at := range places {
		out = append(out, from[at])
	}
	return out
}

// Layout lists the IDs of a node's columns.
func Layout(node plan.Node) []expr.ColumnID { return plan.IDs(node.Columns()) }

// Count returns s as the n numbers from first on.
func Count(s []int32, first, n int) []int32 {
	s = Sized(s, n)
	for i := range s {
		s[i] = int32(first + i)
	}
	return s
}
