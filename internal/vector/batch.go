package vector

import "pghbase/internal/types"

// BatchSize is the most positions that a batch has.
const BatchSize = 1024

// Batch is some rows, by column. Whoever receives one may read it until it asks
// for the next, and changes nothing in it.
type Batch struct {
	Cols []*Vector
	// Sel lists the positions that hold rows, in rising order.
	Sel []int32
}

// NewBatch returns an empty batch with columns of these types.
func NewBatch(columns []types.Type) *Batch {
	vectors := make([]Vector, len(columns))
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		vectors[i].Type = t
		b.Cols[i] = &vectors[i]
	}
	return b
}

// Len is the number of rows.
func (b *Batch) Len() int { return len(b.Sel) }

// Span is how many positions a vector needs to hold the batch's rows.
func (b *Batch) Span() int { return Span(b.Sel) }

// Reset resets each column to n positions and selects them all.
func (b *Batch) Reset(n int) {
	for _, v := range b.Cols {
		v.Reset(n)
	}
	b.Sel = All(n)
}

// Span is one more than the last position of a selection.
func Span(sel []int32) int {
	if len(sel) == 0 {
		return 0
	}
	return int(sel[len(sel)-1]) + 1
}

var identity = func() (positions [BatchSize]int32) {
	for i := range positions {
		positions[i] = int32(i)
	}
	return positions
}()

// All selects the first n positions. The slice is shared, and must not be changed.
func All(n int) []int32 { return identity[:n:n] }
