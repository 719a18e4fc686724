package plan

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
)

// Aggregate yields a row for each group, in no order. With no Keys there is
// always one group; with no Calls it is DISTINCT.
type Aggregate struct {
	Unary
	Keys []*expr.Expr
	// KeyCols names each key's value.
	KeyCols []Column
	Calls   []*AggregateCall
	// Always lists the keys of groups that exist even with no rows, as the empty
	// grouping set does.
	Always [][]types.Datum
}

// AggregateCall is a use of an aggregate or window function.
type AggregateCall struct {
	Result   Column
	Func     *function.Func
	Args     []*expr.Expr
	Filter   *expr.Expr
	Distinct bool
	Order    []SortKey
	// Frame is set in a Window.
	Frame *Frame
}

// Columns are KeyCols, then each call's result.
func (a *Aggregate) Columns() []Column { return withResults(a.KeyCols, a.Calls) }

// Exprs points at the keys and all that the calls evaluate.
func (a *Aggregate) Exprs() []**expr.Expr { return callExprs(pointers(nil, a.Keys), a.Calls) }

// Window adds a result for each call to each row, keeping their order. Its input
// has each partition's rows together, sorted by Order.
type Window struct {
	Unary
	Partition []*expr.Expr
	Order     []SortKey
	Calls     []*AggregateCall
}

// Columns are the input's, then each call's result.
func (w *Window) Columns() []Column { return withResults(w.Input.Columns(), w.Calls) }

// Exprs points at the keys and all that the calls evaluate.
func (w *Window) Exprs() []**expr.Expr {
	return callExprs(keyExprs(pointers(nil, w.Partition), w.Order), w.Calls)
}

// Frame is the rows that a window call sees.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Offset is the same for all rows: a bigint, except in a Range frame.
	Offset *expr.Expr
	// Edge, in a Range frame with an offset, is the row's order key moved by the
	// offset. Key is the order key, as Edge's type.
	Edge, Key *expr.Expr
}

// BoundKind says where a bound is.
type BoundKind uint8

// The kinds of bound.
const (
	Unbounded BoundKind = iota
	Preceding
	CurrentRow
	Following
)

// Exclusion is what EXCLUDE takes out of a frame.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

func withResults(columns []Column, calls []*AggregateCall) []Column {
	columns = slices.Grow(slices.Clip(columns), len(calls))
	for _, call := range calls {
		columns = append(columns, call.Result)
	}
	return columns
}

// Collects reports whether the call's result holds all its values, in their order.
func (c *AggregateCall) Collects() bool {
	t := c.Result.Type
	_, array := t.Element()
	return array || t.OID == types.JSON || t.OID == types.JSONB || c.Func.Name == "string_agg"
}

// Exprs points at all that the call evaluates.
func (c *AggregateCall) Exprs() []**expr.Expr {
	all := keyExprs(append(pointers(nil, c.Args), &c.Filter), c.Order)
	if f := c.Frame; f != nil {
		all = append(all, &f.Start.Offset, &f.Start.Edge, &f.Start.Key, &f.End.Offset, &f.End.Edge, &f.End.Key)
	}
	return all
}

func callExprs(to []**expr.Expr, calls []*AggregateCall) []**expr.Expr {
	for _, call := range calls {
		to = append(to, call.Exprs()...)
	}
	return to
}
