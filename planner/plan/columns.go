package plan

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/types"
)

// Namer gives out a statement's column IDs, from 1.
type Namer struct{ last expr.ColumnID }

// Column makes a column.
func (n *Namer) Column(name string, t types.Type) Column {
	n.last++
	return Column{ID: n.last, Type: t, Name: name}
}

// ColumnFor makes a column to hold a value, and names it after the value.
func (n *Namer) ColumnFor(value *expr.Expr) Column {
	switch {
	case value.Op == expr.Column:
		return n.Column(value.Name, value.Type)
	case value.Cheap():
		return n.Column(value.String(), value.Type)
	}
	return n.Column("expr", value.Type)
}

// Extend returns the input with a new column for each value.
func (n *Namer) Extend(input Node, values []*expr.Expr) *Project {
	p := Keep(input, input.Columns())
	for _, value := range values {
		p.Cols, p.Values = append(p.Cols, n.ColumnFor(value)), append(p.Values, value)
	}
	return p
}

// Keep returns some of the input's columns, under the same IDs.
func Keep(input Node, columns []Column) *Project {
	return &Project{Unary: Unary{input}, Cols: slices.Clone(columns), Values: Refs(columns)}
}

// ColumnSet is a set of columns. Its zero value is empty.
type ColumnSet map[expr.ColumnID]struct{}

// SetOf returns the set of the columns.
func SetOf(columns []Column) ColumnSet {
	s := make(ColumnSet, len(columns))
	for _, c := range columns {
		s.Add(c.ID)
	}
	return s
}

// Add adds a column.
func (s ColumnSet) Add(id expr.ColumnID) { s[id] = struct{}{} }

// AddUsed adds the columns that e reads.
func (s ColumnSet) AddUsed(e *expr.Expr) {
	e.Walk(func(n *expr.Expr) {
		if n.Op == expr.Column {
			s.Add(n.Column)
		}
	})
}

// Has reports whether the set has a column.
func (s ColumnSet) Has(id expr.ColumnID) bool {
	_, ok := s[id]
	return ok
}

// UsedBy reports whether e reads a column of the set.
func (s ColumnSet) UsedBy(e *expr.Expr) bool {
	return e.Contains(func(n *expr.Expr) bool { return n.Op == expr.Column && s.Has(n.Column) })
}

// Free returns the columns of enclosing queries that anything under n reads.
func Free(n Node) []Column {
	made, used := ColumnSet{}, []Column(nil)
	Walk(n, func(n Node) {
		for _, c := range defines(n) {
			made.Add(c.ID)
		}
		for _, e := range n.Exprs() {
			(*e).Walk(func(e *expr.Expr) {
				if e.Op == expr.Column {
					used = append(used, Column{e.Column, e.Type, e.Name})
				}
			})
		}
	})
	return slices.DeleteFunc(used, func(c Column) bool {
		defer made.Add(c.ID)
		return made.Has(c.ID)
	})
}

// defines lists at least the columns that come into being at n.
func defines(n Node) []Column {
	switch n := n.(type) {
	case *Join, *Filter, *Sort, *Limit, *Unique, *With:
		return nil
	case *Modify:
		if n.Conflict != nil {
			return slices.Concat(n.Old, n.New, n.Conflict.Excluded)
		}
	}
	return n.Columns()
}

// Walk visits n and the nodes under it, parents first. It does not enter subqueries.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.Inputs() {
		Walk(*input, visit)
	}
}

// Reads reports whether anything under n reads a column of the set from outside.
func Reads(n Node, columns ColumnSet) bool {
	return slices.ContainsFunc(Free(n), func(c Column) bool { return columns.Has(c.ID) })
}
