package owned

import (
	"bytes"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/txn"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Expiry is the ordinal of a hidden bigint column: the time on the store's clock, in
// milliseconds, at which a row's life ends.
const Expiry = -3

// Copy is a table's columnar copy, as its writers need it. The ops that it returns are
// blind, and go in the requests that carry the rows. Keys are RowKeys.
type Copy interface {
	// Log returns the ops that say that some rows may have changed.
	Log(statement *txn.Statement, keys [][]byte) []txn.Op
	Load(statement *txn.Statement) Load
}

// Load takes the rows that one statement inserts.
type Load interface {
	// Add takes rows whose columns are by ordinal, and whose keys are by position.
	Add(cols []*vector.Vector, keys [][]byte, sel []int32) []txn.Op
	Finish() []txn.Op
}

// WantsCopy reports whether a table is an owned one that has not declined a columnar copy.
func WantsCopy(def *catalog.Table) bool {
	value, given := def.Options["columnar"]
	on, _ := types.ParseBool([]byte(value))
	return def.Kind == catalog.Owned && (on || !given)
}

// Keep has the table's writers keep a copy. It is called before the table is used.
func (t *Table) Keep(c Copy) { t.copy = c }

// AppendRowKey appends the RowKey of a row, given the columns of its primary key.
func (t *Table) AppendRowKey(dst []byte, key []*vector.Vector, position int) []byte {
	for field, v := range key {
		dst = t.shape.AppendField(dst, field, v.Get(position))
	}
	return dst
}

// copying is a writer's work for the table's copy.
type copying struct {
	load Load
	// unlogged has the keys of rows that were written in a batch that then stopped short of its log.
	unlogged [][]byte
}

func (w *writer) addEach(ops []txn.Op) {
	for _, op := range ops {
		w.batch.Row(op, false)
	}
}

// copyInserted deals with rows that imagineInsert has filled in, and that are written unless the statement fails.
func (w *writer) copyInserted(sel []int32) {
	if w.t.copy == nil {
		return
	}
	if w.copying.load == nil {
		w.copying.load = w.t.copy.Load(w.statement)
	}
	w.addEach(w.copying.load.Add(w.after.cols, w.after.rowKeys.Bytes, sel))
}

// finishCopying adds to the batch what the copy is still owed.
func (w *writer) finishCopying() {
	if w.copying.load != nil {
		w.addEach(w.copying.load.Finish())
	}
	if w.copying.unlogged != nil {
		w.addEach(w.t.copy.Log(w.statement, w.copying.unlogged))
	}
	w.copying = copying{}
}

// writeLogged writes the batch, and logs its keys in the same request. The log comes last,
// because the first row may have a turn to keep.
func (w *writer) writeLogged() ([]txn.Result, error) {
	c, rows := &w.copying, w.batch.Len()
	if w.t.copy == nil || rows == 0 {
		return w.statement.Write(w.ctx, w.batch)
	}
	keys := slices.Clip(c.unlogged)
	for row := range rows {
		keys = w.appendRowKeys(keys, row)
	}
	ops := w.t.copy.Log(w.statement, keys)
	if rows == 1 && c.unlogged == nil && len(ops) == 1 {
		w.batch.Add(ops[0]) // If the row is not written, nothing is.
	} else {
		w.addEach(ops)
	}
	results, err := w.statement.Write(w.ctx, w.batch)
	if err != nil {
		return nil, err
	}
	if results[len(results)-1].Verdict == txn.Written {
		c.unlogged = nil
		return results[:rows], nil
	}
	for row, result := range results[:rows] {
		if result.Verdict == txn.Written {
			for _, key := range w.appendRowKeys(nil, row) {
				c.unlogged = append(c.unlogged, bytes.Clone(key))
			}
		}
	}
	return results[:rows], nil
}

// appendRowKeys appends the key of a row of the batch, or both its keys if it moves.
func (w *writer) appendRowKeys(keys [][]byte, row int) [][]byte {
	for n := range w.batch.Ops(row) {
		if op := w.batch.Op(row, n); w.t.holds(op) {
			keys = append(keys, op.Key[w.t.layout.SaltSize():])
		}
	}
	return keys
}
