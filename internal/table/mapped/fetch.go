package mapped

import (
	"bytes"
	"cmp"
	"context"

	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// Fetcher reads rows by their whole keys, salt included, for one goroutine.
type Fetcher struct {
	ctx     context.Context
	view    store.Store
	read    store.Read
	decoder *decoder
	block   *store.Block
}

// NewFetcher prepares to read a request's Ordinals, as its Txn sees them.
func (t *Table) NewFetcher(ctx context.Context, request *table.Request) *Fetcher {
	f := &Fetcher{ctx: ctx, view: request.Txn.View(t.store), decoder: t.newDecoder(request.Ordinals)}
	f.read = f.decoder.read
	f.read.Stats = request.Stats
	return f
}

// Fetch returns, in their order, the rows that exist of at most a batch of keys.
// The batch may be empty, and lasts until the next call.
func (f *Fetcher) Fetch(keys [][]byte) (_ *vector.Batch, err error) {
	f.block.Release()
	if f.block, err = f.view.Get(f.ctx, f.read, keys); err != nil {
		return nil, err
	}
	d := f.decoder
	d.rows = d.rows[:0]
	for i := range keys {
		if row := f.block.Row(i); len(row) > 0 {
			d.rows = append(d.rows, row)
		}
	}
	return d.decode(d.rows)
}

// Close ends the life of the last batch. It must be called only once.
func (f *Fetcher) Close() {
	f.block.Release()
	f.decoder.release()
}

// KeyComparer returns a comparison that puts whole keys in an order which Orders
// accepted, or nil if their bytes do not tell.
func (t *Table) KeyComparer(order []table.SortColumn) func(a, b []byte) int {
	chosen, salt := t.keyOrder(order), t.layout.SaltSize()
	if chosen.Pivot != nil {
		return nil
	}
	return func(a, b []byte) int {
		if chosen.Reverse {
			a, b = b, a
		}
		return cmp.Or(bytes.Compare(a[salt:], b[salt:]), bytes.Compare(a, b))
	}
}
