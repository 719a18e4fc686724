package columnar

import (
	"context"

	"pghbase/internal/table"
	"pghbase/internal/types"
)

// Status is how large a copy is, and how far behind.
type Status struct {
	// Bytes is the size of the stored columns, and Rows counts those of the segments that are not deleted.
	Bytes, Rows, Segments int
	// Logged counts the keys in an owned table's log, each as often as it is there.
	Logged int
	// Refreshed is the store's time of the last refresh, in milliseconds, or 0.
	Refreshed int64
}

// Inspector looks into a copy as one statement sees it, for one goroutine.
type Inspector struct {
	*cells
	state *state
}

// Inspect reads the manifest and the log. The inspector must be closed.
func (c *Copy) Inspect(ctx context.Context, tx *table.Txn) (in *Inspector, err error) {
	in = new(Inspector)
	if in.cells, err = c.newCells(ctx, tx.Statement); err == nil {
		in.state, err = in.cells.state()
	}
	return in, err
}

// Status does no I/O.
func (in *Inspector) Status() Status {
	s := in.state
	status := Status{Rows: s.rows(), Segments: len(s.members), Logged: s.logged, Refreshed: s.refreshed}
	for _, m := range s.members {
		status.Bytes += m.Size()
	}
	return status
}

// Rows returns, by key, the values of the copy's columns in the segments' rows that have some keys.
func (in *Inspector) Rows(keys [][]byte) (map[string][]types.Datum, error) {
	columns, _ := in.c.columns(in.c.ordinals)
	sorted, w, found := sortedKeys(keys), newWindow(columns), map[string][]types.Datum{}
	for i := range in.state.members {
		m := &in.state.members[i]
		rows := map[int][]byte{}
		if err := in.locate(m, sorted, func(key []byte, row int) { rows[row] = key }); err != nil {
			return nil, err
		} else if len(rows) == 0 {
			continue
		}
		deleted, err := in.deletions(m)
		if err == nil {
			err = in.load(m, columns, w.values)
		}
		if err != nil {
			return nil, err
		}
		for row, key := range rows {
			if !deleted.has(row) {
				found[string(key)] = w.row(row)
			}
		}
	}
	return found, nil
}

// row returns copies of one row's values.
func (w *window) row(row int) (values []types.Datum) {
	for _, v := range keep(w.show(row, row+1, nil)).Cols {
		values = append(values, v.Get(0))
	}
	return values
}

// Keys returns those of the n-th batch of the segments' rows, or nil after the last.
func (in *Inspector) Keys(n int) ([][]byte, error) {
	for i := range in.state.members {
		m := &in.state.members[i]
		for from, to := range batches(m.Rows) {
			if n--; n < 0 {
				return in.keysBetween(m, from, to)
			}
		}
	}
	return nil, nil
}

func (in *Inspector) keysBetween(m *member, from, to int) ([][]byte, error) {
	deleted, err := in.deletions(m)
	if err != nil {
		return nil, err
	}
	all, err := in.rowKeys(m)
	keys := [][]byte{}
	for row := from; row < to && err == nil; row++ {
		if !deleted.has(row) {
			keys = append(keys, all.At(row))
		}
	}
	return keys, err
}
