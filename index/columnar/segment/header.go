package segment

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"pghbase/internal/types"
)

// Header is what can be known of a segment without reading a column.
type Header struct {
	Rows int
	// Bytes is the size of the values before they were encoded.
	Bytes int
	// LastColumn is the highest column ID that the segment's writer knew of.
	LastColumn int
	// MinKey and MaxKey bound the rows' keys.
	MinKey, MaxKey []byte
	// Columns is in the order of their IDs.
	Columns []Summary
}

// Summary describes one column of a segment.
type Summary struct {
	ID int
	// Size is that of the stored column.
	Size  int
	Nulls int
	// Distinct is no less than the number of different values.
	Distinct int
	// Coded says that there is a dictionary. It is in the order of the type's Comparer.
	Coded bool
	// Bounded says that Min and Max are the least and the greatest value that is not null.
	Bounded  bool
	Min, Max types.Datum
}

// Column returns the summary of the column with an ID, or nil if the segment lacks it.
func (h *Header) Column(id int) *Summary {
	if at, ok := slices.BinarySearchFunc(h.Columns, id, func(s Summary, id int) int { return s.ID - id }); ok {
		return &h.Columns[at]
	}
	return nil
}

// Fill is the share of a full segment that this one is, by rows or by bytes.
func (h *Header) Fill() float64 { return max(float64(h.Rows)/MaxRows, float64(h.Bytes)/fullBytes) }

// Size is that of the stored columns.
func (h *Header) Size() (size int) {
	for i := range h.Columns {
		size += h.Columns[i].Size
	}
	return size
}

const (
	codedFlag = 1 << iota
	boundedFlag
)

// Append appends the stored form.
func (h *Header) Append(dst []byte) []byte {
	dst = AppendCount(AppendCount(AppendCount(append(dst, format), h.Rows), h.Bytes), h.LastColumn)
	dst = AppendCount(AppendBytes(AppendBytes(dst, h.MinKey), h.MaxKey), len(h.Columns))
	for _, s := range h.Columns {
		dst = AppendCount(AppendCount(AppendCount(binary.AppendVarint(dst, int64(s.ID)), s.Size), s.Nulls), s.Distinct)
		var flags byte
		if s.Coded {
			flags = codedFlag
		}
		if !s.Bounded {
			dst = append(dst, flags)
			continue
		}
		dst = append(dst, flags|boundedFlag)
		for _, d := range [...]types.Datum{s.Min, s.Max} {
			dst = AppendBytes(binary.AppendUvarint(binary.AppendVarint(dst, d.Int), math.Float64bits(d.Float)), d.Bytes)
		}
	}
	return dst
}

// DecodeHeader reads what Append wrote. The result shares no memory with stored.
func DecodeHeader(stored []byte) (*Header, error) {
	c := &Cursor{Rest: bytes.Clone(stored)}
	if c.Count(format) != format {
		return nil, ErrDamaged
	}
	h := &Header{Rows: c.Count(MaxRows), Bytes: c.Count(math.MaxInt32), LastColumn: c.Count(math.MaxInt32), MinKey: c.Bytes(), MaxKey: c.Bytes()}
	h.Columns = make([]Summary, c.Count(len(c.Rest)))
	for i := range h.Columns {
		s := &h.Columns[i]
		s.ID, s.Size, s.Nulls, s.Distinct = int(c.Int()), c.Count(maxColumnBytes), c.Count(h.Rows), c.Count(h.Rows)
		flags := c.Count(codedFlag | boundedFlag)
		if s.Coded, s.Bounded = flags&codedFlag != 0, flags&boundedFlag != 0; s.Bounded {
			s.Min, s.Max = c.datum(), c.datum()
		}
	}
	if err := c.Err(); err != nil || h.Rows == 0 {
		return nil, ErrDamaged
	}
	return h, nil
}

func (c *Cursor) datum() types.Datum {
	return types.Datum{Int: c.Int(), Float: math.Float64frombits(c.uint()), Bytes: c.Bytes()}
}
