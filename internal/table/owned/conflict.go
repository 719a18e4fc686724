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
	w.existing.Reset(len(w.verdicts))
	if resumed, err := w.meetAgain(edit.Sel); resumed || err != nil {
		return err
	}
	followers := w.addLeaders(edit.Sel)
	results, err := w.writeLogged()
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

// meetAgain answers without I/O for the rows whose update has just met a newer
// version. To try their insert first would give up their turn, for ever on a busy row.
func (w *writer) meetAgain(sel []int32) (resumed bool, err error) {
	overtaken := w.overtaken
	defer clear(w.changed)
	if w.overtaken = w.overtaken[:0]; len(overtaken) == 0 {
		return false, nil
	}
	for _, i := range overtaken {
		w.existing.Bytes[i] = w.changed[string(w.before.keys[i])]
	}
	if err := w.recall(&w.existing, overtaken); err != nil {
		return false, err
	}
	if overtaken = slices.DeleteFunc(overtaken, func(i int32) bool { return !w.conflicts(i) }); len(overtaken) == 0 {
		return false, nil
	}
	for _, i := range sel {
		w.verdicts[i] = table.Stale
	}
	for _, i := range overtaken {
		w.verdicts[i] = table.Exists
	}
	return true, nil
}

// conflicts reports whether the row read for a position has an arbiter's key in common with the one proposed.
func (w *writer) conflicts(i int32) bool {
	return slices.ContainsFunc(w.opsOf(i, nil, &w.after), func(op txn.Op) bool {
		held := w.before.keys[i]
		if n := w.t.indexOf(op); n >= 0 {
			held = w.before.entries[n][i].Key
		}
		return w.arbitrates(op) && bytes.Equal(op.Key, held)
	})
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
