package plan

import "pghbase/internal/expr"

// SortKey is one term of an order.
type SortKey struct {
	Value            *expr.Expr
	Desc, NullsFirst bool
}

// Equal reports whether two keys are the same.
func (k SortKey) Equal(other SortKey) bool {
	return k.Desc == other.Desc && k.NullsFirst == other.NullsFirst && expr.Equal(k.Value, other.Value)
}

func keyExprs(to []**expr.Expr, keys []SortKey) []**expr.Expr {
	for i := range keys {
		to = append(to, &keys[i].Value)
	}
	return to
}

// Sort yields its input in order.
type Sort struct {
	Unary
	Keys []SortKey
	// Top is a bigint: only that many rows are needed. It may be nil or null.
	Top *expr.Expr
}

// Exprs points at the keys and Top.
func (s *Sort) Exprs() []**expr.Expr { return keyExprs([]**expr.Expr{&s.Top}, s.Keys) }

// Limit skips Offset rows and yields Count. Both are bigints, and may be nil or null.
type Limit struct {
	Unary
	Count, Offset *expr.Expr
	// Ties, for WITH TIES, also lets through the rows that equal the last on these.
	Ties []*expr.Expr
}

// Exprs points at the counts and Ties.
func (l *Limit) Exprs() []**expr.Expr { return pointers([]**expr.Expr{&l.Count, &l.Offset}, l.Ties) }

// Unique yields the first of each run of rows that are equal on Keys.
type Unique struct {
	Unary
	Keys []*expr.Expr
}

// Exprs points at the keys.
func (u *Unique) Exprs() []**expr.Expr { return pointers(nil, u.Keys) }
