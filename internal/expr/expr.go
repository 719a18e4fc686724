// Package expr is typed scalar expressions: the tree, constant folding, and
// evaluation a batch at a time. Trees are immutable, and may share branches.
package expr

import (
	"pghbase/internal/function"
	"pghbase/internal/types"
)

// ColumnID names a column throughout a statement.
type ColumnID int32

// Op is the kind of a node.
type Op uint8

// The kinds of node.
const (
	// Column reads Expr.Column.
	Column Op = iota
	// Const is Expr.Value.
	Const
	// Param is the statement's parameter Expr.Index, counted from 0.
	Param
	// Call applies Expr.Func, a scalar function, operator or cast.
	Call
	// Relabel gives its argument another type, with no change of value.
	Relabel
	// And and Or take any number of arguments, and evaluate one only for the rows
	// that those before it left undecided.
	And
	Or
	Not
	IsNull
	// NotDistinct compares two arguments of one type, with nulls equal.
	NotDistinct
	// In compares its first argument with the others, all of one type.
	In
	// Case takes pairs of a condition and a result, then the ELSE result.
	Case
	Coalesce
	// Subquery runs Expr.Plan as a function of its arguments.
	Subquery
	// Let evaluates its first argument once, and gives its second. Within that, Bound is
	// the first argument of the nearest enclosing Let.
	Let
	Bound
)

// Expr is a node of an expression.
type Expr struct {
	Op   Op
	Type types.Type
	Args []*Expr

	Column ColumnID
	// Name is how a Column or Subquery prints.
	Name  string
	Value types.Datum
	Index int
	Func  *function.Func
	Plan  Subplan
}

// Subplan is the plan of a subquery, which only the layers above look into.
type Subplan interface {
	// Volatile reports whether two runs with the same arguments may differ.
	Volatile() bool
}

// Scope gives values to what is not a column of the input.
type Scope struct {
	Env    *function.Env
	Params []types.Datum
	// Outer holds the columns of enclosing queries. It does not change.
	Outer map[ColumnID]types.Datum
	// Subquery returns the kernel of a Subquery node. It sees null arguments.
	Subquery func(*Expr) (function.Kernel, error)
	// Planning has Fold do only what it does with no scope, but under Env's limits.
	Planning bool
}
