// Package packed is the stored form of the gateway's own rows and index entries:
// a key whose bytes sort as its columns do, and one value for the other columns.
//
// A value names its columns by number, so adding or dropping one rewrites
// nothing, and any column is found without reading those before it. The package
// does no I/O. Start at [NewShape]; value.go has the layout.
package packed

import (
	"slices"

	"pghbase/internal/keyrange"
	"pghbase/internal/types"
)

// Column is a column of a shape.
type Column struct {
	// ID is from 1. A new column's is above all that the table has had.
	ID   int
	Type types.Type
	// Missing is its value in rows packed before it was added; nil is NULL.
	Missing *types.Datum
}

// Field is a part of the key.
type Field struct {
	// Column is an index into the shape's columns.
	Column                     int
	Desc, Nullable, NullsFirst bool
	// Raw stores a bytea as it is. Only the last field can be.
	Raw bool
}

// Shape says how some columns are stored. It is safe for concurrent use.
type Shape struct {
	columns []Column
	fields  []field
	// inKey has, by column, the field that gives its value back, or -1.
	inKey []int
	// slots has, by ID less one, the column that a value holds there, or -1.
	slots []int
}

// NewShape describes rows of these columns under this key.
func NewShape(columns []Column, key []Field) *Shape {
	s := &Shape{columns: columns, inKey: slices.Repeat([]int{-1}, len(columns))}
	for i, f := range key {
		s.fields = append(s.fields, newField(f, columns[f.Column].Type))
		if s.fields[i].back != stored {
			s.inKey[f.Column] = i
		}
	}
	for i, c := range columns {
		if s.inKey[i] < 0 {
			s.slots = append(s.slots, slices.Repeat([]int{-1}, max(c.ID-len(s.slots), 0))...)
			s.slots[c.ID-1] = i
		}
	}
	return s
}

// Len is the number of columns.
func (s *Shape) Len() int { return len(s.columns) }

// Type returns the type of a column.
func (s *Shape) Type(column int) types.Type { return s.columns[column].Type }

// Key returns the key's fields.
func (s *Shape) Key() []Field {
	key := make([]Field, len(s.fields))
	for i := range s.fields {
		key[i] = s.fields[i].Field
	}
	return key
}

// Layout returns the key's fields as the planning of key ranges sees them.
func (s *Shape) Layout() []keyrange.Field {
	layout := make([]keyrange.Field, len(s.fields))
	for i := range s.fields {
		layout[i] = s.fields[i].layout
	}
	return layout
}
