package owned

import (
	"bytes"

	"pghbase/internal/table"
	"pghbase/internal/txn"
)

// holder is the row whose entry in a unique index is in the way of a position.
type holder struct {
	position int32
	index    int
	key      []byte
}

func (w *writer) holderOf(i int32, entry *txn.Version, op txn.Op) (holder, error) {
	h := holder{position: i, index: w.t.indexOf(op)}
	d := w.t.indexes[h.index].NewDecoder([]int{RowKey})
	defer d.Close()
	b, err := d.Decode([]txn.Version{*entry})
	if err == nil {
		h.key = w.t.layout.AppendSalted(nil, bytes.Clone(b.Cols[0].Bytes[0]))[0]
	}
	return h, err
}

// meetHolders reads rows as they are now, which no snapshot shows, by trying to
// delete each on the condition that it is absent.
func (w *writer) meetHolders(holders []holder, edit *table.Edit) error {
	if holders == nil {
		return nil
	}
	w.batch.Reset()
	for _, h := range holders {
		w.batch.Row(txn.Op{Table: w.t.name, Key: h.key, Delete: true, Expect: txn.Absent}, true)
	}
	results, err := w.statement.Write(w.ctx, w.batch)
	if err != nil {
		return err
	}
	var found []int32
	for row, h := range holders {
		if w.verdicts[h.position] = table.Stale; results[row].Verdict == txn.Exists {
			w.meet(h.position, &results[row], edit)
		}
		if w.verdicts[h.position] == table.Exists {
			found = append(found, h.position)
		}
	}
	if err := w.recall(&w.existing, found); err != nil {
		return err
	}
	// The row may have given up the entry in between.
	for _, i := range found {
		if !w.conflicts(i) {
			w.verdicts[i] = table.Stale
		}
	}
	return w.checkProgress(holders)
}

// checkProgress ends the retries of a row that is blocked by an entry without a row.
func (w *writer) checkProgress(holders []holder) error {
	const maxMisses = 1000
	h := holders[0]
	if w.misses++; w.verdicts[h.position] != table.Stale {
		w.misses = 0
	} else if w.misses > maxMisses {
		return w.t.indexes[h.index].corrupt(w.after.entries[h.index][h.position].Key)
	}
	return nil
}
