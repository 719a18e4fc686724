package columnar

import (
	"encoding/binary"
	"slices"

	"pghbase/index/columnar/segment"
	"pghbase/internal/txn"
	"pghbase/internal/vector"
)

// output turns rows into segments, and those into writes.
type output struct {
	c       *Copy
	builder *segment.Builder
	// keys is the hidden column of those, and cols all the stored ones.
	keys vector.Vector
	cols []*vector.Vector
	// ops store the segments that have been made. The caller takes both.
	ops  []txn.Op
	made []member
}

func (c *Copy) newOutput() *output {
	o := &output{c: c, builder: segment.NewBuilder(c.fields)}
	if c.storesKeys {
		o.keys.Type = c.fields[0].Type
	}
	return o
}

// add takes rows that have the copy's columns, expanded. Expiry is nil unless they expire.
func (o *output) add(cols []*vector.Vector, expiry *vector.Vector, keys [][]byte, sel []int32) {
	if o.cols = o.cols[:0]; o.c.storesKeys {
		o.keys.Reset(vector.Span(sel))
		for _, i := range sel {
			if o.c.mapped != nil {
				o.keys.Bytes[i] = keys[i]
			} else {
				o.keys.Ints[i] = int64(binary.BigEndian.Uint64(keys[i]))
			}
		}
		o.cols = append(o.cols, &o.keys)
	}
	if expiry != nil {
		o.cols = append(o.cols, expiry)
	}
	for o.cols = append(o.cols, cols...); len(sel) > 0; {
		if sel = o.builder.Add(o.cols, keys, sel); o.builder.Full() {
			o.cut()
		}
	}
}

// cut ends the segment that is being made, if it has a row.
func (o *output) cut() {
	if o.builder.Rows() == 0 {
		return
	}
	c, id := o.c, newID()
	header, columns := o.builder.Finish()
	header.LastColumn = c.lastColumn
	for i, stored := range columns {
		keys := c.partKeys(id, &header.Columns[i])
		for part := range slices.Chunk(stored, partBytes) {
			o.ops, keys = append(o.ops, txn.Op{Table: c.table, Key: keys[0], Value: part}), keys[1:]
		}
	}
	o.ops = append(o.ops, txn.Op{Table: c.table, Key: c.key(headerKeys, id[:]), Value: header.Append(nil)})
	o.made = append(o.made, member{id: id, Header: header})
}
