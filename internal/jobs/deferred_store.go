package jobs

import (
	"context"
	"slices"
	"sync"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// deferredStore puts off creating tables until COMMIT, because a rollback could
// not safely drop a table that others may have begun to use. Until then such a
// table reads as empty.
type deferredStore struct {
	store.Store
	mu      sync.Mutex
	pending []pendingTable
}

type pendingTable struct {
	store.Table
	splits [][]byte
}

func (s *deferredStore) find(name string) (pendingTable, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.pending, func(p pendingTable) bool { return p.Name == name })
	if i < 0 {
		return pendingTable{}, false
	}
	return s.pending[i], true
}

func (s *deferredStore) CreateTable(ctx context.Context, t store.Table, splits [][]byte) error {
	switch _, err := s.DescribeTable(ctx, t.Name); {
	case err == nil:
		return pgerr.New(pgerr.DuplicateTable, "HBase table %q already exists", t.Name)
	case !pgerr.Is(err, pgerr.FDWTableNotFound):
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, pendingTable{t, splits})
	return nil
}

func (s *deferredStore) DescribeTable(ctx context.Context, name string) (store.Table, error) {
	if p, ok := s.find(name); ok {
		return p.Table, nil
	}
	return s.Store.DescribeTable(ctx, name)
}

func (s *deferredStore) Splits(ctx context.Context, name string) ([][]byte, error) {
	if _, ok := s.find(name); ok {
		return nil, nil
	}
	return s.Store.Splits(ctx, name)
}

func (s *deferredStore) Get(ctx context.Context, read store.Read, keys [][]byte) (*store.Block, error) {
	if _, ok := s.find(read.Table); !ok {
		return s.Store.Get(ctx, read, keys)
	}
	block := store.NewBlock()
	for range keys {
		block.EndRow()
	}
	return block, nil
}

func (s *deferredStore) Scan(ctx context.Context, scan store.Scan) store.Scanner {
	if _, ok := s.find(scan.Table); ok {
		return noRows{}
	}
	return s.Store.Scan(ctx, scan)
}

type noRows struct{}

func (noRows) Next() (*store.Block, error) { return nil, nil }
func (noRows) Close()                      {}

// count is the number of tables to create. s may be nil.
func (s *deferredStore) count() int {
	if s == nil {
		return 0
	}
	return len(s.pending)
}

// keep forgets all but the first n tables. s may be nil.
func (s *deferredStore) keep(n int) {
	if s.count() > n {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.pending = s.pending[:n]
	}
}

// create creates the tables that nobody else has created meanwhile.
func (s *deferredStore) create(ctx context.Context) error {
	for _, p := range s.pending {
		if err := s.Store.CreateTable(ctx, p.Table, p.splits); err != nil && !pgerr.Is(err, pgerr.DuplicateTable) {
			return err
		}
	}
	s.keep(0)
	return nil
}
