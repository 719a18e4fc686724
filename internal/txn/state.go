package txn

import (
	"context"
	"encoding/binary"
	"math"
	"strconv"
	"sync"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// state is the table that all gateways share: the state row, a row for each
// archived gateway, and one for each named counter.
type state struct {
	store store.Store
	// row reads the whole of a row.
	row     store.Read
	archive sync.Map // gateway id to *record
}

const (
	stateFamily  = "s"
	recordPrefix = 'g'
)

var (
	stateRow    = []byte("state")
	counterCell = store.Column{Family: stateFamily, Qualifier: "n"}
	epochCell   = store.Column{Family: stateFamily, Qualifier: "e"}
	// clockCell is stamped by the store, and holds the format of the table.
	clockCell  = store.Column{Family: stateFamily, Qualifier: "t"}
	clockValue = []byte{format}
)

func recordCell(gateway int64) store.Column {
	return store.Column{Family: stateFamily, Qualifier: string(recordPrefix) + strconv.FormatInt(gateway, 10)}
}

func archiveRow(gateway int64) []byte { return strconv.AppendInt([]byte("archive/"), gateway, 10) }

// EnsureTable creates a store table unless it exists, or someone else creates it first.
func EnsureTable(ctx context.Context, s store.Store, table store.Table) error {
	_, err := s.DescribeTable(ctx, table.Name)
	if pgerr.Is(err, pgerr.FDWTableNotFound) {
		err = s.CreateTable(ctx, table, nil)
	}
	if pgerr.Is(err, pgerr.DuplicateTable) {
		return nil
	}
	return err
}

func openState(ctx context.Context, s store.Store, namespace string) (*state, error) {
	table := store.Table{Name: namespace + ":state", Families: []store.Family{{Name: stateFamily, Attributes: map[string]string{"IN_MEMORY": "true"}}}}
	return &state{store: s, row: store.Read{Table: table.Name, Families: []string{stateFamily}}}, EnsureTable(ctx, s, table)
}

func snapshotIn(block *store.Block, err error) (*snapshot, error) {
	if err != nil {
		return nil, err
	}
	defer block.Release()
	return decodeSnapshot(block.Row(0))
}

func (s *state) snapshot(ctx context.Context) (*snapshot, error) {
	return snapshotIn(s.store.Get(ctx, s.row, [][]byte{stateRow}))
}

// stamps takes a snapshot and then n stamps, and returns the last of them.
func (s *state) stamps(ctx context.Context, n int) (*snapshot, int64, error) {
	block, last, err := s.store.GetThenIncrement(ctx, s.row, stateRow, counterCell, int64(n))
	taken, err := snapshotIn(block, err)
	return taken, last, err
}

// replace stores a record if the one there is still old, adds to the epoch with
// it, and then takes a snapshot, which tells whether it did.
func (s *state) replace(ctx context.Context, old []byte, r *record, epochs int64, lazy bool) (*snapshot, error) {
	cell := recordCell(r.gateway)
	changes := []store.Change{{Column: cell, Value: r.encode(), Timestamp: r.timestamp()}, {Column: clockCell, Value: clockValue}}
	if epochs > 0 {
		changes = append(changes, store.Change{Kind: store.Add, Column: epochCell, Value: binary.BigEndian.AppendUint64(nil, uint64(epochs))})
	}
	parts := []store.Exchange{{Read: s.row, ReadBack: true, Lazy: lazy,
		Mutations: []store.Mutation{{Row: stateRow, Changes: changes, If: []store.Condition{{Column: cell, Value: old}}}}}}
	err := s.store.Exchange(ctx, parts)
	return snapshotIn(parts[0].Rows, err)
}

// recordIn returns the record of a gateway that had registered before a snapshot.
func (s *state) recordIn(ctx context.Context, in *snapshot, gateway int64) (*record, error) {
	if r := in.record(gateway); r != nil {
		return r, nil
	}
	if r, ok := s.archive.Load(gateway); ok {
		return r.(*record), nil
	}
	block, err := s.store.Get(ctx, s.row, [][]byte{archiveRow(gateway)})
	if err != nil {
		return nil, err
	}
	defer block.Release()
	if len(block.Row(0)) == 0 {
		return nil, pgerr.New(pgerr.DataCorrupted, "gateway %d has no record in HBase table %q", gateway, s.row.Table)
	}
	var cell store.Cell
	block.Row(0).Next(&cell)
	r, err := decodeRecord(cell.Value)
	if err == nil {
		s.archive.Store(gateway, r)
	}
	return r, err
}

// bury marks a record dead unless it has changed, copies it to the archive and
// deletes it. Each step may be repeated, by anyone. If the record has changed,
// bury returns its new form.
func (s *state) bury(ctx context.Context, r *record) (changed *record, err error) {
	if !r.dead {
		marked := *r
		marked.dead = true
		after, err := s.replace(ctx, r.encode(), &marked, 0, true)
		if err != nil {
			return nil, err
		}
		if r = after.record(r.gateway); r == nil || !r.dead {
			return r, nil
		}
	}
	cell := recordCell(r.gateway)
	for _, step := range []store.Mutation{
		{Row: archiveRow(r.gateway), Changes: []store.Change{{Column: cell, Value: r.encode(), Timestamp: r.timestamp()}}},
		{Row: stateRow, Changes: []store.Change{{Kind: store.DeleteColumn, Column: cell, Timestamp: math.MaxInt64 - 1}}},
	} {
		if _, err := s.store.Write(ctx, s.row.Table, []store.Mutation{step}); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
