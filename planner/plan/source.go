package plan

import (
	"pghbase/internal/expr"
	"pghbase/internal/format"
	"pghbase/internal/table"
)

// Scan reads a table, and yields the rows that pass Where.
type Scan struct {
	Leaf
	Table table.Source
	Alias string
	// Ordinals gives each column's place in the table, or table.Token.
	Ordinals []int
	Where    *expr.Expr
	// Members is as in table.Request.
	Members map[int][]string
	// Order is an order that the table has promised.
	Order []table.SortColumn
	// Want is a bigint: how many rows the plan is likely to use. It may be nil or null.
	Want *expr.Expr
	// Top is nil, or a bigint that may be null. It says that only so many rows, the
	// first by Ranking, are of any use. The scan may yield more, and in any order.
	Top     *expr.Expr
	Ranking []SortKey
	// Narrowed lists the joins whose keys say which rows are of any use.
	Narrowed []Narrowing
}

// Narrowing says that a row is useless unless Value, over the scan's columns, is
// among the values of one key of a join above: on the right side of a hash join,
// or on the left side of a lookup join. It is advice, like a pushed filter.
type Narrowing struct {
	Join  *Join
	Key   int
	Value *expr.Expr
	// MaxListed, if not 0, is the most values that are worth giving to the table one by one.
	MaxListed int
}

// Exprs points at the filter and the row counts.
func (s *Scan) Exprs() []**expr.Expr { return []**expr.Expr{&s.Where, &s.Want, &s.Top} }

// Values yields a row for each list of expressions.
type Values struct {
	Leaf
	Rows [][]*expr.Expr
}

// Exprs points at every value.
func (v *Values) Exprs() (all []**expr.Expr) {
	for _, row := range v.Rows {
		all = pointers(all, row)
	}
	return all
}

// CopyIn yields the rows that the client sends for COPY FROM STDIN.
type CopyIn struct {
	Leaf
	Format *format.Copy
}
