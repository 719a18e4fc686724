package columnar

import (
	"cmp"
	"slices"

	"pghbase/internal/txn"
	"pghbase/internal/vector"
)

// toMerge picks the segments to write anew, along with new rows that fill some share of one.
//
// A segment joins smaller ones once they add up to half of it. So there are few small
// segments, and a row is rewritten only a few times on its way into a full one.
func toMerge(members []member, fresh float64, thorough bool) []bool {
	const nearlyFull = 0.95
	merged := make([]bool, len(members))
	fill := func(i int) float64 { return members[i].Fill() * float64(members[i].live()) / float64(members[i].Rows) }
	var small []int
	for i, m := range members {
		if merged[i] = m.deleted > m.Rows/4; merged[i] {
			fresh += fill(i)
		} else if m.Fill() < nearlyFull {
			small = append(small, i)
		}
	}
	slices.SortFunc(small, func(a, b int) int { return cmp.Compare(fill(a), fill(b)) })
	taken, smaller := 0, fresh
	for n, i := range small {
		if fill(i) <= 2*smaller || thorough && smaller > 0 {
			taken = n + 1
		}
		smaller += fill(i)
	}
	for _, i := range small[:taken] {
		merged[i] = true
	}
	return merged
}

// dissolve stores again the rows that are left of the state's i-th member, and deletes its cells.
func (r *Revision) dissolve(i int, m *member) error {
	if m.live() > 0 {
		if err := r.restore(i); err != nil {
			return err
		}
	}
	return r.drop(&r.state.members[i])
}

func (r *Revision) restore(i int) error {
	m := &r.state.members[i]
	columns, _ := r.c.columns(r.c.ordinals)
	if r.c.expires {
		columns = append(columns, expiryColumn)
	}
	w := newWindow(columns)
	if err := r.load(m, columns, w.values); err != nil {
		return err
	}
	marked, err := r.marked(i)
	if err != nil {
		return err
	}
	all, err := r.rowKeys(m)
	if err != nil {
		return err
	}
	keys := make([][]byte, vector.BatchSize)
	for from, to := range batches(m.Rows) {
		rows := w.show(from, to, marked)
		for _, position := range rows.Sel {
			keys[position] = all.At(from + int(position))
		}
		rows.Expand()
		if err := r.store(rows, keys); err != nil {
			return err
		}
	}
	return nil
}

// drop deletes a segment's cells. Older snapshots see them until vacuum has been.
func (r *Revision) drop(m *member) error {
	// A row of a segment takes much less room than one of the table.
	const rowsPerGarbage = 8
	r.Garbage += m.Rows / rowsPerGarbage
	r.c.cache.forget(m)
	keys := [][]byte{r.c.key(headerKeys, m.id[:])}
	if m.deleted > 0 {
		keys = append(keys, r.c.key(deletionKeys, m.id[:]))
	}
	for i := range m.Columns {
		keys = append(keys, r.c.partKeys(m.id, &m.Columns[i])...)
	}
	for _, key := range keys {
		if err := r.write(txn.Op{Table: r.c.table, Key: key, Delete: true}); err != nil {
			return err
		}
	}
	return nil
}
