package owned

import (
	"slices"

	"pghbase/internal/table"
	"pghbase/internal/txn"
)

// change updates or deletes rows, each on the condition that it is still as it was read.
func (w *writer) change(edit *table.Edit) error {
	w.overtaken = w.overtaken[:0]
	if err := w.recall(edit.Tokens, edit.Sel); err != nil {
		return err
	}
	var to *image
	if edit.Kind == table.Update {
		if err := w.imagineUpdate(edit); err != nil {
			return err
		}
		to = &w.after
	}
	chosen := w.oncePerRow(edit)
	for _, i := range edit.Sel {
		if chosen == nil || chosen[string(w.before.keys[i])] == i {
			w.add(w.opsOf(i, &w.before, to), false)
			w.sent = append(w.sent, i)
		}
	}
	if err := w.sendChanges(edit.Again); err != nil || chosen == nil || edit.Again {
		return err
	}
	for _, i := range edit.Sel {
		if first := chosen[string(w.before.keys[i])]; first != i && w.verdicts[first] == table.Stale {
			w.verdicts[i] = table.Stale
		} else if first != i {
			w.verdicts[i] = table.Repeated
		}
	}
	return nil
}

// oncePerRow chooses, by key, the position that changes each row: the first, or
// the last if they replace each other. It returns nil if no row comes twice.
func (w *writer) oncePerRow(edit *table.Edit) map[string]int32 {
	keys := w.before.keys
	rising := true
	for n := 1; n < len(edit.Sel) && rising; n++ {
		rising = slices.Compare(keys[edit.Sel[n-1]], keys[edit.Sel[n]]) < 0
	}
	if rising {
		return nil
	}
	chosen := make(map[string]int32, len(edit.Sel))
	for _, i := range edit.Sel {
		if _, seen := chosen[string(keys[i])]; !seen || edit.Again {
			chosen[string(keys[i])] = i
		}
	}
	return chosen
}

func (w *writer) sendChanges(again bool) error {
	results, err := w.writeLogged()
	stopped := false
	for row, result := range results {
		i := w.sent[row]
		switch verdict := result.Verdict; {
		case verdict == txn.Written:
		case verdict == txn.Repeated && !again:
			w.verdicts[i] = table.Repeated
		case verdict == txn.Exists && !stopped:
			return w.duplicate(w.batch, row, result)
		default:
			if w.verdicts[i], stopped = table.Stale, true; verdict == txn.Changed {
				w.noteChange(i, &result)
			}
		}
	}
	return err
}

func (w *writer) noteChange(i int32, result *txn.Result) {
	if w.changed == nil {
		w.changed = map[string][]byte{}
	}
	var token []byte
	if result.Live {
		token, w.overtaken = appendToken(nil, &result.Current), append(w.overtaken, i)
	}
	w.changed[string(w.before.keys[i])] = token
}
