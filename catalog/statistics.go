package catalog

import (
	"time"

	"pghbase/internal/types"
)

// Statistics is what a sample showed of a table. It steers plans, never answers.
type Statistics struct {
	Rows float64
	// Taken is when sampling began.
	Taken time.Time
	// Gauge is a cheap measure of the table's size then, to compare with a later one.
	Gauge float64
	// Columns is by column ID, and may lack any column.
	Columns map[int]*Distribution `json:",omitempty"`
}

// Distribution is how a column's values are spread. Shares are of all rows.
type Distribution struct {
	Type  types.OID
	Nulls float32 `json:",omitempty"`
	// Distinct counts the values that are not null. It is 0 for a type that has no order.
	Distinct float32 `json:",omitempty"`
	// Common has the commonest values first, and Shares has their shares.
	Common []types.Datum `json:",omitempty"`
	Shares []float32     `json:",omitempty"`
	// Bounds rise from the least to the greatest of the other values, with equally
	// many rows between neighbours.
	Bounds []types.Datum `json:",omitempty"`
}

// Distribution returns what is known of the column at an ordinal, or nil.
func (t *Table) Distribution(ordinal int) *Distribution {
	if t.Statistics == nil || ordinal < 0 {
		return nil
	}
	column := &t.Columns[ordinal]
	if d := t.Statistics.Columns[column.ID]; d != nil && d.Type == column.Type.OID {
		return d
	}
	return nil
}
