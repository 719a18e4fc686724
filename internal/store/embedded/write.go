package embedded

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// Write implements store.Store.
func (s *Store) Write(ctx context.Context, table string, mutations []store.Mutation) ([]store.Outcome, error) {
	parts := []store.Exchange{{Read: store.Read{Table: table}, Mutations: mutations}}
	err := s.Exchange(ctx, parts)
	return parts[0].Outcomes, err
}

// Exchange implements store.Store.
func (s *Store) Exchange(ctx context.Context, parts []store.Exchange) error {
	err := s.writeParts(ctx, parts)
	for i := 0; i < len(parts) && err == nil; i++ {
		if p := &parts[i]; p.ReadBack {
			keys := make([][]byte, len(p.Mutations))
			for n := range keys {
				keys[n] = p.Mutations[n].Row
			}
			p.Rows, err = s.Get(ctx, p.Read, keys)
		}
	}
	return err
}

// writeParts applies nothing if it fails before the disk does.
func (s *Store) writeParts(ctx context.Context, parts []store.Exchange) error {
	update, visible := s.updateLazily, false
	for i := range parts {
		parts[i].Outcomes, parts[i].Rows = make([]store.Outcome, len(parts[i].Mutations)), nil
		if !parts[i].Lazy {
			update = s.update
		}
	}
	err := update(ctx, func(batch *pebble.Batch) error {
		for _, p := range parts {
			e, err := s.edit(batch, p.Table)
			for i := 0; i < len(p.Mutations) && err == nil; i++ {
				p.Outcomes[i], err = e.mutate(p.Mutations[i])
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, func() { visible = true })
	for _, p := range parts {
		for i := 0; i < len(p.Outcomes) && err != nil; i++ {
			if p.Outcomes[i] = store.NotApplied; visible {
				p.Outcomes[i] = store.Unknown
			}
		}
	}
	return err
}

// Increment implements store.Store.
func (s *Store) Increment(ctx context.Context, table string, row []byte, column store.Column, delta int64) (sum int64, err error) {
	err = s.update(ctx, s.adding(table, row, column, delta, &sum), nil)
	return sum, err
}

// GetThenIncrement implements store.Store.
func (s *Store) GetThenIncrement(ctx context.Context, read store.Read, row []byte, column store.Column, delta int64) (block *store.Block, sum int64, err error) {
	if block, err = s.Get(ctx, read, [][]byte{row}); err != nil {
		return nil, 0, err
	}
	if err = s.updateLazily(ctx, s.adding(read.Table, row, column, delta, &sum), nil); err != nil {
		block.Release()
		return nil, 0, err
	}
	return block, sum, nil
}

// adding returns an update that adds to a counter and notes the sum.
func (s *Store) adding(table string, row []byte, column store.Column, delta int64, sum *int64) func(*pebble.Batch) error {
	return func(batch *pebble.Batch) error {
		e, err := s.edit(batch, table)
		if err != nil {
			return err
		}
		if err := e.load(row); err != nil {
			return err
		}
		if err := e.change([]store.Change{{Kind: store.Add, Column: column, Value: binary.BigEndian.AppendUint64(nil, uint64(delta))}}, e.now); err != nil {
			return err
		}
		cell, _ := e.newest(column)
		if len(cell.Value) == 8 { // a delete marker may hide it
			*sum = int64(binary.BigEndian.Uint64(cell.Value))
		}
		return nil
	}
}

// add puts the sum of a cell and its column's counter above that counter.
func (e *editor) add(column store.Column, cell store.Cell, versions int) error {
	if old, found := e.newest(column); found {
		if len(old.Value) != 8 {
			return pgerr.New(pgerr.FDWError, "cell %s:%s of HBase table %q is not an 8-byte counter",
				column.Family, column.Qualifier, strings.TrimPrefix(e.table.FullName, "default:"))
		}
		cell.Value = binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(old.Value)+binary.BigEndian.Uint64(cell.Value))
		cell.Timestamp = max(cell.Timestamp, old.Timestamp+1)
	}
	return e.put(cell, versions)
}

// edit needs s.writing. As in HBase, all the rows of one call share a timestamp.
func (s *Store) edit(batch *pebble.Batch, table string) (*editor, error) {
	t, err := s.table(table)
	if err == nil {
		t.fingerprint = ""
	}
	s.clock = max(s.clock, time.Now().UnixMilli())
	return &editor{batch: batch, table: t, now: s.clock}, err
}

func (e *editor) mutate(m store.Mutation) (store.Outcome, error) {
	if err := e.load(m.Row); err != nil {
		return store.NotApplied, err
	}
	conditions := m.If
	if len(conditions) > 1 && !slices.ContainsFunc(conditions, func(c store.Condition) bool { return len(c.Value) > 0 }) {
		conditions = conditions[:1]
	}
	now := e.now
	for _, c := range conditions {
		if _, err := e.table.requireFamily(c.Family); err != nil {
			return store.NotApplied, err
		}
		cell, _ := e.newest(c.Column)
		if !bytes.Equal(cell.Value, c.Value) {
			return store.Refused, nil
		}
		// HBase keeps a conditional write from landing beneath the cell that it checked.
		now = max(now, cell.Timestamp)
	}
	return store.Applied, e.change(m.Changes, now)
}

// change applies changes to the loaded row, stamping with now those that have no time.
func (e *editor) change(changes []store.Change, now int64) error {
	for _, c := range changes {
		i, err := e.table.requireFamily(c.Family)
		if err != nil {
			return err
		}
		if size := len(e.row) + len(c.Family) + len(c.Qualifier) + len(c.Value); size > store.MaxCellBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, "cell %s:%s has %d bytes, and the limit is %d", c.Family, c.Qualifier, size, store.MaxCellBytes)
		}
		cell := store.Cell{Family: []byte(c.Family), Qualifier: []byte(c.Qualifier), Value: c.Value, Timestamp: cmp.Or(c.Timestamp, now)}
		switch c.Kind {
		case store.Put:
			err = e.put(cell, e.table.Families[i].Versions)
		case store.Add:
			err = e.add(c.Column, cell, e.table.Families[i].Versions)
		default:
			err = e.delete(c.Kind, cell)
		}
		if err != nil {
			return err
		}
	}
	return e.save()
}
