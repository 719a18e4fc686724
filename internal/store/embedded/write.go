package embedded

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// Write implements store.Store. If it fails before the disk does, nothing is applied.
func (s *Store) Write(ctx context.Context, table string, mutations []store.Mutation) ([]store.Outcome, error) {
	outcomes, visible := make([]store.Outcome, len(mutations)), false
	err := s.update(ctx, func(batch *pebble.Batch) error {
		e, err := s.edit(batch, table)
		for i := 0; i < len(mutations) && err == nil; i++ {
			outcomes[i], err = e.mutate(mutations[i])
		}
		return err
	}, func() { visible = true })
	for i := 0; i < len(outcomes) && err != nil; i++ {
		if outcomes[i] = store.NotApplied; visible {
			outcomes[i] = store.Unknown
		}
	}
	return outcomes, err
}

// Increment implements store.Store.
func (s *Store) Increment(ctx context.Context, table string, row []byte, column store.Column, delta int64) (int64, error) {
	sum := delta
	err := s.update(ctx, func(batch *pebble.Batch) error {
		e, err := s.edit(batch, table)
		if err != nil {
			return err
		}
		if err := e.load(row); err != nil {
			return err
		}
		old, found := e.newest(column)
		if found && len(old.Value) != 8 {
			return pgerr.New(pgerr.FDWError, "cell %s:%s of HBase table %q is not an 8-byte counter", column.Family, column.Qualifier, table)
		} else if found {
			sum += int64(binary.BigEndian.Uint64(old.Value))
		}
		return e.change([]store.Change{{Column: column, Value: binary.BigEndian.AppendUint64(nil, uint64(sum))}}, max(e.now, old.Timestamp+1))
	}, nil)
	return sum, err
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
		if c.Kind == store.Put {
			err = e.put(cell, e.table.Families[i].Versions)
		} else {
			err = e.delete(c.Kind, cell)
		}
		if err != nil {
			return err
		}
	}
	return e.save()
}
