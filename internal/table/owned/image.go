package owned

import (
	"bytes"
	"encoding/binary"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/table"
	"pghbase/internal/txn"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

var bytea = types.Bytea.Type()

// image is some rows, by position, with their keys and index entries.
type image struct {
	// cols has the shape's columns.
	cols []*vector.Vector
	// keys are whole, and rowKeys lack the salt.
	keys    [][]byte
	rowKeys vector.Vector
	bytes   []byte
	// tokens is set for rows that were read.
	tokens *vector.Vector
	// builders and entries are by index.
	builders []*Builder
	entries  [][]Entry
}

func (m *image) reset(span int) {
	m.keys, m.bytes, m.rowKeys.Type = slices.Grow(m.keys[:0], span)[:span], m.bytes[:0], bytea
	m.rowKeys.Reset(span)
}

// recall fills in the rows that tokens stand for.
func (w *writer) recall(tokens *vector.Vector, sel []int32) error {
	m, span := &w.before, vector.Span(sel)
	p := w.t.project(w.t.everyColumn())
	if m.tokens = tokens; m.cols == nil {
		m.cols = vector.NewBatch(p.types).Cols
	}
	m.reset(span)
	for _, v := range m.cols {
		v.Reset(span)
	}
	for _, i := range sel {
		v := readToken(tokens.Bytes[i])
		if err := p.decode(m.cols, int(i), &v); err != nil {
			return err
		}
		m.keys[i], m.rowKeys.Bytes[i] = v.Key, v.Key[w.t.layout.SaltSize():]
	}
	return w.buildEntries(m, sel)
}

// imagineUpdate fills in the rows that recall has read, as an edit would leave them.
func (w *writer) imagineUpdate(edit *table.Edit) error {
	w.after.cols = append(w.after.cols[:0], w.before.cols...)
	for ordinal, v := range edit.Values {
		if v != nil {
			w.after.cols[ordinal] = v
		}
	}
	return w.imagine(edit.Sel)
}

// imagineInsert fills in an edit's new rows.
func (w *writer) imagineInsert(edit *table.Edit) error {
	if w.after.cols = append(w.after.cols[:0], edit.Values...); len(w.t.def.Key) > 0 {
		return w.imagine(edit.Sel)
	}
	first, err := w.t.serials.take(w.ctx, w.request.Txn.Gateway, int64(len(edit.Sel)))
	if err != nil {
		return err
	}
	hidden := &w.hidden
	hidden.Reset(vector.Span(edit.Sel))
	var key [8]byte
	for n, i := range edit.Sel {
		hidden.Bytes[i] = hidden.Keep(binary.BigEndian.AppendUint64(key[:0], uint64(first)+uint64(n)))
	}
	w.after.cols = append(w.after.cols, hidden)
	return w.imagine(edit.Sel)
}

func (w *writer) imagine(sel []int32) error {
	m, t := &w.after, w.t
	m.reset(vector.Span(sel))
	for _, i := range sel {
		at := len(m.bytes)
		m.bytes, _ = t.shape.AppendKey(t.beginKey(m.bytes), len(t.fields), m.cols, int(i))
		if err := t.endKey(m.bytes[at:]); err != nil {
			return err
		}
		m.keys[i], m.rowKeys.Bytes[i] = m.bytes[at:], m.bytes[at+t.layout.SaltSize():]
	}
	return w.buildEntries(m, sel)
}

func (w *writer) buildEntries(m *image, sel []int32) (err error) {
	if m.builders == nil {
		m.builders, m.entries = make([]*Builder, len(w.t.indexes)), make([][]Entry, len(w.t.indexes))
	}
	for n, ix := range w.t.indexes {
		if m.builders[n] == nil {
			if m.builders[n], err = ix.NewBuilder(w.request.Scope); err != nil {
				return err
			}
			// While an index is built, a row from before it may be one that it cannot hold.
			m.builders[n].lenient = ix.Index.State == catalog.DeleteOnly || ix.Index.State == catalog.Maintained && m == &w.before
		}
		if m.entries[n], err = m.builders[n].Build(&vector.Batch{Cols: m.cols, Sel: sel}, &m.rowKeys); err != nil {
			return err
		}
	}
	return nil
}

// opsOf returns the ops that take the row at a position from one image to another.
// Either may be nil. The first op is on the row itself, and they last until the next call.
func (w *writer) opsOf(i int32, from, to *image) []txn.Op {
	t, ops := w.t, w.ops[:0]
	var old txn.Version
	if from != nil {
		old = readToken(from.tokens.Bytes[i])
		ops = append(ops, txn.Op{Table: t.name, Key: old.Key, Delete: true, Expect: txn.Unchanged, Stamp: old.Stamp})
	}
	if to != nil {
		w.value = w.packer.Append(w.value[:0], to.cols, int(i), old.Value)
		put := txn.Op{Table: t.name, Key: to.keys[i], Value: w.value, TTL: t.options.ttl}
		if bytes.Equal(put.Key, old.Key) {
			put.Expect, put.Stamp, ops = txn.Unchanged, old.Stamp, ops[:0]
		} else if len(t.def.Key) > 0 {
			put.Expect = txn.Absent
		}
		ops = append(ops, put)
	}
	for n, ix := range t.indexes {
		var before, after Entry
		if from != nil {
			before = from.entries[n][i]
		}
		if to != nil {
			after = to.entries[n][i]
		}
		ops = w.appendEntryOps(ops, ix, before, after)
	}
	w.ops = ops
	return ops
}

// appendEntryOps needs to check only a key that is new to the row: whoever may
// change the row may change its entries.
func (w *writer) appendEntryOps(ops []txn.Op, ix *Index, before, after Entry) []txn.Op {
	state, ttl, sameKey := ix.Index.State, w.t.options.ttl, bytes.Equal(before.Key, after.Key)
	// An entry has to expire with its row, and one that is being built may be missing.
	if sameKey && bytes.Equal(before.Value, after.Value) && ttl == 0 && state != catalog.Maintained {
		return ops
	}
	if before.Key != nil && (!sameKey || state == catalog.DeleteOnly) {
		ops = append(ops, txn.Op{Table: ix.name, Key: before.Key, Delete: true})
	}
	if after.Key == nil || state == catalog.DeleteOnly {
		return ops
	}
	put := txn.Op{Table: ix.name, Key: after.Key, Value: after.Value, TTL: ttl}
	if after.Exclusive && !sameKey {
		put.Expect = txn.Absent
	}
	return append(ops, put)
}
