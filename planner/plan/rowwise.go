package plan

import (
	"slices"

	"pghbase/internal/expr"
)

// Filter yields the rows for which Where is true, in their order.
type Filter struct {
	Unary
	Where *expr.Expr
}

// Filtered returns the input under a condition, which may be nil.
func Filtered(input Node, where *expr.Expr) Node {
	if where == nil {
		return input
	}
	return &Filter{Unary{input}, where}
}

// Exprs points at the condition.
func (f *Filter) Exprs() []**expr.Expr { return []**expr.Expr{&f.Where} }

// Project yields Values, as Cols, for each row, in their order.
type Project struct {
	Unary
	Cols   []Column
	Values []*expr.Expr
}

// Columns returns Cols.
func (p *Project) Columns() []Column { return p.Cols }

// Exprs points at the values.
func (p *Project) Exprs() []**expr.Expr { return pointers(nil, p.Values) }

// Expand repeats each row beside the rows of some set-returning calls, in order.
// The calls advance together, and those that end early give nulls.
type Expand struct {
	Unary
	// Calls are Call nodes of functions that have Set.
	Calls []*expr.Expr
	// Results has the columns of each call in turn and then, with Ordinality, a
	// bigint that counts each input row's results from 1.
	Results    []Column
	Ordinality bool
}

// Columns are the input's, then Results.
func (e *Expand) Columns() []Column { return slices.Concat(e.Input.Columns(), e.Results) }

// Exprs points at the calls' arguments.
func (e *Expand) Exprs() (all []**expr.Expr) {
	for _, call := range e.Calls {
		all = pointers(all, call.Args)
	}
	return all
}

// Append yields the rows of each part in turn. A part's columns match Cols by position.
type Append struct {
	Cols  []Column
	Parts []Node
}

// Columns returns Cols.
func (a *Append) Columns() []Column { return a.Cols }

// Inputs points at the parts.
func (a *Append) Inputs() []*Node { return pointers(nil, a.Parts) }

// Exprs returns none.
func (a *Append) Exprs() []**expr.Expr { return nil }
