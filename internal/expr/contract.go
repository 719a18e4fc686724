package expr

import (
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Program evaluates one expression. One goroutine uses it.
type Program struct{}

// Compile prepares e for batches whose columns are those of layout. Any other
// column is read from scope.Outer.
func Compile(e *Expr, layout []ColumnID, scope *Scope) (*Program, error) { panic("contract") }

// Eval returns the values at b's selected positions, valid until the next call
// and for as long as b is.
func (p *Program) Eval(b *vector.Batch) (*vector.Vector, error) { panic("contract") }

// Filter returns b's selected positions at which the expression is true.
func (p *Program) Filter(b *vector.Batch) ([]int32, error) { panic("contract") }

// Value evaluates an expression that has no input columns.
func Value(e *Expr, scope *Scope) (types.Datum, error) { panic("contract") }

// Fold computes what it can of e and simplifies the rest. With a nil scope that
// is the immutable calls on constants. With one it is also parameters, outer
// columns, stable calls and subqueries of constants, and "= ANY" of a constant
// array becomes In. It fails as PostgreSQL's planner would: not in a branch of
// CASE, COALESCE, AND or OR that a constant rules out.
func Fold(e *Expr, scope *Scope) (*Expr, error) { panic("contract") }

// String prints e as SQL, much as PostgreSQL's EXPLAIN does.
func (e *Expr) String() string { panic("contract") }
