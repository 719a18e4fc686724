package keyscan

import (
	"context"
	"slices"

	"pghbase/internal/store"
)

// getBatch is about how many rows one request gets. HBase does not limit the
// size of its reply, so this is what bounds memory.
const getBatch = 256

// gets returns a scanner for each batch of sorted keys, in the query's order.
func (s *Scan) gets(keys [][]byte) (steps []opener) {
	if s.query.reverse() {
		keys = slices.Clone(keys)
		slices.Reverse(keys)
	}
	layout, most := s.table.layout, getBatch
	if layout.Buckets > 0 && layout.Hash == nil {
		most = max(getBatch/layout.Buckets, 1)
	}
	size := most
	if s.query.Want > 0 {
		size = min(s.query.Want, most)
	}
	for ; len(keys) > 0; size = min(2*size, most) {
		batch := keys[:min(size, len(keys))]
		keys = keys[len(batch):]
		steps = append(steps, func(ctx context.Context) store.Scanner { return &getter{ctx, s, batch} })
	}
	return steps
}

// getter is one batch of gets, as a scanner.
type getter struct {
	ctx  context.Context
	s    *Scan
	keys [][]byte
}

func (g *getter) Next() (*store.Block, error) {
	keys := g.keys
	g.keys = nil
	return g.s.table.Get(g.ctx, g.s.query.Store, g.s.query.Read, keys)
}

func (*getter) Close() {}

// Get reads, in their order, the rows that have these keys after their salt. It
// returns nil if there are none.
func (t *Table) Get(ctx context.Context, s store.Store, read store.Read, keys [][]byte) (*store.Block, error) {
	var salted [][]byte
	for _, key := range keys {
		salted = t.layout.AppendSalted(salted, key)
	}
	if salted == nil {
		return nil, nil
	}
	block, err := s.Get(ctx, read, salted)
	if err != nil {
		return nil, err
	}
	if block.DropEmpty(); block.Len() == 0 {
		block.Release()
		return nil, nil
	}
	return block, nil
}
