package segment

import (
	"bytes"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Field is a column to store.
type Field struct {
	ID   int
	Type types.Type
}

// Builder makes segments of rows, for one goroutine.
type Builder struct {
	columns        []gathered
	rows, bytes    int
	minKey, maxKey []byte
}

// NewBuilder returns a builder of some columns, which are in the order of their IDs.
func NewBuilder(fields []Field) *Builder {
	b := &Builder{columns: make([]gathered, len(fields))}
	for i, f := range fields {
		b.columns[i].Field = f
	}
	return b
}

// Rows is how many have been added since the last Finish.
func (b *Builder) Rows() int { return b.rows }

// Fill is the share of a segment that those rows are.
func (b *Builder) Fill() float64 { return (&Header{Rows: b.rows, Bytes: b.bytes}).Fill() }

// Full reports whether the segment has room for no more rows.
func (b *Builder) Full() bool { return b.Fill() >= 1 }

// Add copies the first rows of a selection, as many as there is room for, and returns
// the others. The vectors are expanded, and keys has the rows' keys by position.
func (b *Builder) Add(cols []*vector.Vector, keys [][]byte, sel []int32) (rest []int32) {
	taken := sel[:fitting(cols, sel[:min(len(sel), MaxRows-b.rows)], fullBytes-b.bytes)]
	if len(taken) == 0 {
		return sel
	}
	least, greatest := keys[taken[0]], keys[taken[0]]
	for _, i := range taken {
		if bytes.Compare(keys[i], greatest) > 0 {
			greatest = keys[i]
		} else if bytes.Compare(keys[i], least) < 0 {
			least = keys[i]
		}
	}
	if b.rows == 0 || bytes.Compare(least, b.minKey) < 0 {
		b.minKey = bytes.Clone(least)
	}
	if b.rows == 0 || bytes.Compare(greatest, b.maxKey) > 0 {
		b.maxKey = bytes.Clone(greatest)
	}
	b.rows, b.bytes = b.rows+len(taken), 0
	for i := range b.columns {
		b.columns[i].add(cols[i], taken)
		b.bytes += b.columns[i].size()
	}
	return sel[len(taken):]
}

// fitting returns how many rows to take: about those whose strings fit in some room, and at least one.
func fitting(cols []*vector.Vector, sel []int32, room int) int {
	for ; len(sel) > 1; sel = sel[:len(sel)/2] {
		size := 0
		for _, v := range cols {
			for n := 0; v.Type.Kind() == types.KindBytes && n < len(sel); n++ {
				if !v.Nulls[sel[n]] {
					size += len(v.Bytes[sel[n]])
				}
			}
		}
		if size <= room {
			break
		}
	}
	return len(sel)
}

// Finish returns a segment of at least one row, with its columns in the header's order,
// and empties the builder.
func (b *Builder) Finish() (*Header, [][]byte) {
	h := &Header{Rows: b.rows, Bytes: b.bytes, MinKey: b.minKey, MaxKey: b.maxKey, Columns: make([]Summary, len(b.columns))}
	stored := make([][]byte, len(b.columns))
	for i := range b.columns {
		stored[i], h.Columns[i] = b.columns[i].encode()
		b.columns[i].reset()
	}
	b.rows, b.bytes = 0, 0
	return h, stored
}
