package owned

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/table/packed"
	"pghbase/internal/vector"
)

// Entry is an index entry as it is stored. Its Key is nil for a row that has none.
type Entry struct {
	Key, Value []byte
	// Exclusive says that no other row may have an entry with this key.
	Exclusive bool
}

// Builder makes an index's entries, for one goroutine.
type Builder struct {
	index    *Index
	programs []*expr.Program
	where    *expr.Program
	packer   *packed.Packer
	// lenient gives no entry, instead of an error, to a row that cannot have one.
	lenient bool
	// values has the shape's columns.
	values  []*vector.Vector
	entries []Entry
	bytes   []byte
}

// NewBuilder compiles the index's expressions.
func (ix *Index) NewBuilder(scope *expr.Scope) (_ *Builder, err error) {
	b := &Builder{index: ix, packer: ix.shape.NewPacker(), values: make([]*vector.Vector, len(ix.Columns)+1)}
	layout := make([]expr.ColumnID, len(ix.Table.Columns))
	for ordinal := range layout {
		layout[ordinal] = expr.ColumnID(ordinal + 1)
	}
	b.programs = make([]*expr.Program, len(ix.Columns))
	for i, e := range ix.Columns {
		if b.programs[i], err = expr.Compile(e, layout, scope); err != nil {
			return nil, err
		}
	}
	if ix.Where != nil {
		b.where, err = expr.Compile(ix.Where, layout, scope)
	}
	return b, err
}

// Build returns, by position, the entries of some rows. They last until the next
// call. The rows' columns are by ordinal, and only Ordinals need be there. Their
// RowKey is in rowKeys.
func (b *Builder) Build(rows *vector.Batch, rowKeys *vector.Vector) (_ []Entry, err error) {
	b.entries, b.bytes = slices.Grow(b.entries[:0], rows.Span())[:rows.Span()], b.bytes[:0]
	clear(b.entries)
	if err = b.build(rows, rowKeys); err == nil || !b.lenient {
		return b.entries, err
	}
	for n, i := range rows.Sel {
		if b.build(&vector.Batch{Cols: rows.Cols, Sel: rows.Sel[n : n+1]}, rowKeys) != nil {
			b.entries[i] = Entry{}
		}
	}
	return b.entries, nil
}

func (b *Builder) build(rows *vector.Batch, rowKeys *vector.Vector) (err error) {
	indexed := vector.Batch{Cols: rows.Cols, Sel: rows.Sel}
	if b.where != nil && rows.Len() > 0 {
		indexed.Sel, err = b.where.Filter(rows)
	}
	if err != nil || indexed.Len() == 0 {
		return err
	}
	for i, program := range b.programs {
		if b.values[i], err = program.Eval(&indexed); err != nil {
			return err
		}
	}
	b.values[len(b.programs)] = rowKeys
	for _, i := range indexed.Sel {
		if b.entries[i], err = b.entry(int(i), rowKeys.Bytes[i]); err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) entry(position int, rowKey []byte) (e Entry, err error) {
	ix, start := b.index, len(b.bytes)
	bytes, hasNull := ix.shape.AppendKey(ix.beginKey(b.bytes), len(ix.Keys), b.values, position)
	if e.Exclusive = ix.Index.Unique && !hasNull; !e.Exclusive {
		bytes = append(bytes, rowKey...)
	}
	end := len(bytes)
	b.bytes = b.packer.Append(bytes, b.values, position, nil)
	e.Key, e.Value = b.bytes[start:end:end], slices.Clip(b.bytes[end:])
	return e, ix.endKey(e.Key)
}
