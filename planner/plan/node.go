// Package plan is what the planner hands to the executor: a tree of nodes, or a
// command. The planner changes nodes in place; once it has returned a plan,
// nothing does, so a plan may run many times.
//
// An expression in a node reads the columns of the node's inputs. Any other
// column belongs to an enclosing query, and is a constant while the node runs.
package plan

import (
	"pghbase/internal/expr"
	"pghbase/internal/types"
)

// Node is a step that yields rows.
type Node interface {
	// Columns lists what the node yields, in order.
	Columns() []Column
	// Inputs and Exprs point at the node's fields, for rewriting. An expression may be nil.
	Inputs() []*Node
	Exprs() []**expr.Expr
}

// Column is a column that a node yields.
type Column struct {
	ID   expr.ColumnID
	Type types.Type
	// Name is how EXPLAIN prints it.
	Name string
}

// Expr returns a reference to the column.
func (c Column) Expr() *expr.Expr {
	return &expr.Expr{Op: expr.Column, Type: c.Type, Column: c.ID, Name: c.Name}
}

// IDs lists the columns' IDs.
func IDs(columns []Column) []expr.ColumnID {
	ids := make([]expr.ColumnID, len(columns))
	for i, c := range columns {
		ids[i] = c.ID
	}
	return ids
}

// Types lists the columns' types.
func Types(columns []Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, c := range columns {
		list[i] = c.Type
	}
	return list
}

// Refs returns a reference to each column.
func Refs(columns []Column) []*expr.Expr {
	refs := make([]*expr.Expr, len(columns))
	for i, c := range columns {
		refs[i] = c.Expr()
	}
	return refs
}

// Unary is the part of a node that has one input.
type Unary struct{ Input Node }

// Columns are the input's, unless the node says otherwise.
func (u *Unary) Columns() []Column { return u.Input.Columns() }

// Inputs points at the input.
func (u *Unary) Inputs() []*Node { return []*Node{&u.Input} }

// Leaf is the part of a node that has no input.
type Leaf struct{ Cols []Column }

// Columns returns Cols.
func (l *Leaf) Columns() []Column { return l.Cols }

// Inputs returns none.
func (l *Leaf) Inputs() []*Node { return nil }

// Exprs returns none, unless the node says otherwise.
func (l *Leaf) Exprs() []**expr.Expr { return nil }

func pointers[T any](to []*T, list []T) []*T {
	for i := range list {
		to = append(to, &list[i])
	}
	return to
}
