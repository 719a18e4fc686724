package owned

import (
	"bytes"
	"slices"

	"pghbase/internal/table"
	"pghbase/internal/txn"
)

// claim is a key that an insert needs, and on which it may conflict.
type claim struct{ table, key string }

// follower is a row that claims what an earlier one of its edit does. Sent with
// that, it would take a round trip of its own.
type follower struct {
	position, leader int32
	claim            claim
}

// insertUnlessTaken inserts rows, and finds those in the way of the others.
func (w *writer) insertUnlessTaken(edit *table.Edit) error {
	if err := w.imagineInsert(edit); err != nil {
		return err
	}
	clear(w.changed)
	w.existing.Reset(len(w.verdicts))
	followers := w.addLeaders(edit.Sel)
	results, err := w.statement.Write(w.ctx, w.batch)
	if err != nil {
		return err
	}
	met := map[int32]claim{}
	var holders []holder
	for row, result := range results {
		if result.Verdict == txn.Written {
			continue
		}
		i, op := w.sent[row], w.batch.Op(row, result.Op)
		switch {
		case !w.arbitrates(op) && edit.Updating && len(met) > 0:
			w.verdicts[i] = table.Stale // The update of an earlier row may free the key.
			continue
		case !w.arbitrates(op):
			return w.duplicate(w.batch, row, result)
		case w.t.holds(op) || !edit.Updating:
			w.meet(i, &result, edit)
		default:
			h, err := w.holderOf(i, &result.Current, op)
			if err != nil {
				return err
			}
			holders = append(holders, h)
		}
		met[i] = claim{op.Table, string(op.Key)}
	}
	if err := w.meetHolders(holders, edit); err != nil {
		return err
	}
	w.follow(followers, met, edit)
	return nil
}

// addLeaders puts the rows that are not followers into the batch, with their arbiters first.
func (w *writer) addLeaders(sel []int32) (followers []follower) {
	leaders := make(map[claim]int32, len(sel))
	for _, i := range sel {
		ops, arbiters, follows := w.opsOf(i, nil, &w.after), 0, false
		for n, op := range ops {
			if !w.arbitrates(op) {
				continue
			}
			copy(ops[arbiters+1:], ops[arbiters:n])
			ops[arbiters], arbiters = op, arbiters+1
			c := claim{op.Table, string(op.Key)}
			if leader, claimed := leaders[c]; !claimed {
				leaders[c] = i
			} else if !follows {
				followers, follows = append(followers, follower{i, leader, c}), true
			}
		}
		if !follows {
			w.add(ops, true)
			w.sent = append(w.sent, i)
		}
	}
	return followers
}

func (w *writer) arbitrates(op txn.Op) bool {
	if op.Expect != txn.Absent {
		return false
	}
	name := w.t.def.KeyConstraint()
	if n := w.t.indexOf(op); n >= 0 {
		name = w.t.indexes[n].Index.Name
	}
	return w.request.Arbiters == nil || slices.Contains(w.request.Arbiters, name)
}

// meet gives a position the verdict for the row in its way.
func (w *writer) meet(i int32, result *txn.Result, edit *table.Edit) {
	if w.verdicts[i] = table.Exists; result.Again && !edit.Again {
		w.verdicts[i] = table.Repeated
	} else if edit.Updating {
		w.value = appendToken(w.value[:0], &result.Current)
		w.existing.Bytes[i] = w.existing.Keep(w.value)
	}
}

// follow gives followers the verdicts that their leaders' imply.
func (w *writer) follow(followers []follower, met map[int32]claim, edit *table.Edit) {
	for _, f := range followers {
		switch verdict := w.verdicts[f.leader]; {
		case verdict == table.Written && !edit.Again:
			w.verdicts[f.position] = table.Repeated
		case met[f.leader] == f.claim && (!edit.Updating || edit.Again): // Any other update may free the key.
			w.verdicts[f.position], w.existing.Bytes[f.position] = verdict, w.existing.Bytes[f.leader]
		default:
			w.verdicts[f.position] = table.Stale
		}
	}
}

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
	for _, h := range holders {
		i := h.position
		if w.verdicts[i] == table.Exists && !bytes.Equal(w.before.entries[h.index][i].Key, w.after.entries[h.index][i].Key) {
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
