package columnar

import (
	"context"
	"slices"

	"pghbase/internal/ranges"
	"pghbase/internal/table"
	"pghbase/internal/table/owned"
	"pghbase/internal/txn"
)

// Refresh is one pass over the log of an owned table's copy.
type Refresh struct {
	// Settled is what the gateway's method of that name returned before the statement began.
	Settled int64
	// Thorough leaves nothing in the log and at most one segment that is not full, however small the table.
	Thorough bool

	// Again says that there is more to do: the log was too long for one pass, or another gateway went first.
	Again bool
	// Garbage is about how many rows' worth was left for vacuum.
	Garbage int
}

// Refresh moves the logged rows into segments, in a transaction that the caller then
// commits. Writers never wait for it. The table's definition must be no older than the
// statement's snapshot, or a segment would lack a column that its rows have.
func (t *Table) Refresh(ctx context.Context, tx *table.Txn, pass *Refresh) error {
	r, err := t.Copy.Revise(ctx, tx)
	if err != nil || !r.due(pass.Thorough) {
		return err
	}
	if locked, err := r.lock(); !locked {
		pass.Again = true
		return err
	}
	s := r.state
	keys, err := loggedKeys(s.entries)
	if err != nil {
		return t.Copy.damaged(err)
	}
	changed := len(keys)
	if s.overflowed {
		changed = s.logged
	}
	if changed*fetchCost/2 > s.rows() {
		err = r.rebuild()
	} else {
		pass.Again, err = s.overflowed, r.Replace(keys)
	}
	if err == nil {
		err = r.trimLog(pass)
	}
	if err == nil {
		err = r.Finish(pass.Thorough)
	}
	pass.Garbage = r.Garbage
	return err
}

// due reports whether there is anything worth doing. A table too small to gain by a copy is left to its log.
func (r *Revision) due(thorough bool) bool {
	s := r.state
	if !thorough && len(s.members) == 0 && s.logged < refreshKeys {
		return false
	}
	return s.untidy() || slices.Contains(toMerge(s.members, 0, thorough), true) ||
		slices.ContainsFunc(s.members, func(m member) bool { return m.expired(r.clock) })
}

// lock writes the manifest as it was read, and reports whether it still was so.
func (r *Revision) lock() (bool, error) {
	op := txn.Op{Table: r.c.table, Key: r.c.key(manifestKey, nil), Value: r.state.encode(), Expect: txn.Unchanged, Stamp: r.state.stamp}
	if op.Stamp == 0 {
		op.Expect = txn.Absent
	}
	defer r.batch.Reset()
	r.batch.Row(op, false)
	results, err := r.tx.Statement.Write(r.ctx, &r.batch)
	return err == nil && results[0].Verdict == txn.Written, err
}

// rebuild replaces all segments, when so much has changed that a scan costs less than fetching it.
func (r *Revision) rebuild() error {
	for i := range r.state.members {
		if err := r.drop(&r.state.members[i]); err != nil {
			return err
		}
	}
	r.state.members, r.marks = nil, nil
	request := r.rowRequest()
	if key := r.c.def.Key; len(key) > 0 {
		// Across salt buckets too, so that each segment has a narrow range.
		request.Order = []table.SortColumn{{Ordinal: key[0]}}
	}
	scan, err := r.c.owned.Scan(r.ctx, request)
	if err != nil {
		return err
	}
	return r.AddAll(scan, func(int) {})
}

// AddAll is Add for the rows of a scan, which it closes. It tells progress of each batch.
func (r *Revision) AddAll(scan table.Scan, progress func(rows int)) error {
	defer scan.Close()
	for _, reader := range scan.Readers() {
		for {
			rows, err := reader.Next()
			if rows != nil && err == nil {
				progress(rows.Len())
				err = r.Add(rows)
			}
			if err != nil {
				return err
			} else if rows == nil {
				break
			}
		}
	}
	return nil
}

// trimLog takes out the entries that have been dealt with. Raising the floor does for
// most, and spares readers from going over their deletions.
func (r *Revision) trimLog(pass *Refresh) error {
	s, floor := r.state, pass.Settled
	left := func(e entry) bool { return pass.Again && e.count > 0 && e.keys == nil }
	if first := slices.IndexFunc(s.entries, left); first >= 0 {
		floor = min(floor, s.entries[first].pin)
	}
	s.floor = max(s.floor, floor)
	for _, e := range s.entries {
		if r.Garbage++; e.pin >= s.floor && !left(e) {
			if err := r.write(txn.Op{Table: r.c.table, Key: slices.Concat(r.c.prefix, e.key), Delete: true}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Vacuum removes the log entries that are below the floor for every statement.
func (t *Table) Vacuum(ctx context.Context, gateway *txn.Gateway, h txn.Horizon, site owned.Site) error {
	c := t.Copy
	stored, err := gateway.Recall(ctx, h, c.table, c.key(manifestKey, nil))
	if stored == nil || err != nil {
		return err
	}
	m, err := decodeManifest(stored)
	if err != nil {
		return c.damaged(err)
	}
	return site.Erase(ctx, ranges.Span{Lo: c.logKey(0), Hi: c.logKey(m.floor)})
}
