package hbase

import (
	"bytes"
	"context"
	"slices"
	"sort"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// maxResolutions bounds how often one write is looked into after losing its reply.
const maxResolutions = 3

// resolve tries to turn the error of an unanswered write into success. An idempotent
// mutation counts as applied if its row shows it. If not, it is sent again, as one
// with its own timestamps always is, but only once the server that had it has lost
// the region and so can never apply it.
func (s *Store) resolve(ctx context.Context, w *multiWrite, doubt error) error {
	err := doubt
	var resent []int
	for try := 0; try < maxResolutions && pgerr.Is(err, pgerr.StatementCompletionUnknown); try++ {
		missing, known := s.inquire(ctx, w)
		if !known {
			break
		}
		resent = append(resent, missing...)
		for _, item := range missing {
			w.outcomes[item] = store.NotApplied
		}
		err = s.dispatch(ctx, w, w.unfinished())
	}
	// The first copy may have been applied, and then changed by whoever now fails the condition.
	for _, item := range resent {
		if w.outcomes[item] != store.Applied {
			w.outcomes[item], err = store.Unknown, doubt
		}
	}
	return err
}

// unfinished returns the items that are still to be written, or perhaps to be read back.
func (w *multiWrite) unfinished() (items []int) {
	for item := range w.outcomes {
		if !w.settled(item) || w.part(item).ReadBack && len(w.mutation(item).Changes) > 0 {
			items = append(items, item)
		}
	}
	return items
}

// stamped reports whether a mutation leaves the very same cells however often it is applied.
func stamped(m *store.Mutation) bool {
	return len(m.If) == 0 && !slices.ContainsFunc(m.Changes, func(c store.Change) bool { return c.Timestamp == 0 || c.Kind == store.Add })
}

// inquire settles the mutations in doubt that their rows show, and returns the others if all may be sent again.
func (s *Store) inquire(ctx context.Context, w *multiWrite) (missing []int, ok bool) {
	for item, outcome := range w.outcomes {
		if outcome != store.Unknown {
			continue
		}
		if m := w.mutation(item); !m.Idempotent && !stamped(m) {
			return nil, false
		}
		missing = append(missing, item)
	}
	// The first reading waits for the regions. Only one that follows the check of their servers is final.
	missing, err := s.notShown(ctx, w, missing)
	if err != nil {
		return nil, false
	}
	for _, item := range missing {
		then, _ := w.doubted.Load(item)
		now, err := s.locate(ctx, w.table(item), w.key(item), layout.holding)
		if err != nil || now.server == then.(*region).server && now.serverStart == then.(*region).serverStart {
			return nil, false
		}
	}
	missing, err = s.notShown(ctx, w, missing)
	return missing, err == nil
}

// notShown reads the rows of some items, which are in order, and settles those that show their idempotent mutations.
func (s *Store) notShown(ctx context.Context, w *multiWrite, items []int) (missing []int, _ error) {
	for len(items) > 0 {
		n := sort.Search(len(items), func(i int) bool { return w.partOf[items[i]] > w.partOf[items[0]] })
		more, err := s.notShownInPart(ctx, w, items[:n])
		if err != nil {
			return nil, err
		}
		missing, items = append(missing, more...), items[n:]
	}
	return missing, nil
}

func (s *Store) notShownInPart(ctx context.Context, w *multiWrite, items []int) (missing []int, _ error) {
	read := store.Read{Table: w.table(items[0])}
	var keys [][]byte
	for _, item := range items {
		keys = append(keys, w.key(item))
		for _, change := range w.mutation(item).Changes {
			if !slices.Contains(read.Families, change.Family) {
				read.Families = append(read.Families, change.Family)
			}
		}
	}
	rows, err := s.Get(ctx, read, keys)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	for i, item := range items {
		if m := w.mutation(item); m.Idempotent && shows(rows.Row(i), m.Changes) {
			w.outcomes[item] = store.Applied
		} else {
			missing = append(missing, item)
		}
	}
	return missing, nil
}

// shows reports whether a row is as some changes would leave it.
func shows(row store.Row, changes []store.Change) bool {
	values, families := map[store.Column][]byte{}, map[string]bool{}
	for cell := new(store.Cell); len(row) > 0; {
		row = row.Next(cell)
		values[store.Column{Family: string(cell.Family), Qualifier: string(cell.Qualifier)}] = cell.Value
		families[string(cell.Family)] = true
	}
	return !slices.ContainsFunc(changes, func(change store.Change) bool {
		switch value, exists := values[change.Column]; change.Kind {
		case store.Put:
			return !exists || !bytes.Equal(value, change.Value)
		case store.DeleteFamily:
			return families[change.Family]
		default:
			return exists
		}
	})
}
