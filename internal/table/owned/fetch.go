package owned

import (
	"context"

	"pghbase/internal/table"
	"pghbase/internal/txn"
	"pghbase/internal/vector"
)

// Fetcher reads rows by their RowKey, for one goroutine.
type Fetcher struct {
	ctx      context.Context
	versions *txn.Reader
	decoder  *Decoder
	salted   [][]byte
}

// NewFetcher prepares to read a request's Ordinals, as its statement sees them.
func (t *Table) NewFetcher(ctx context.Context, request *table.Request) (*Fetcher, error) {
	versions, err := request.Txn.Statement.Reader(ctx, t.name)
	if err != nil {
		return nil, err
	}
	versions.Read.Stats = request.Stats
	return &Fetcher{ctx: ctx, versions: versions, decoder: t.NewDecoder(request.Ordinals)}, nil
}

// Fetch returns, in their order, the rows that exist of at most a batch of keys.
// The batch may be empty, and lasts until the next call.
func (f *Fetcher) Fetch(keys [][]byte) (*vector.Batch, error) {
	f.salted = f.salted[:0]
	for _, key := range keys {
		f.salted = f.decoder.layout.AppendSalted(f.salted, key)
	}
	if len(f.salted) == 0 {
		return f.decoder.Decode(nil)
	}
	found, err := f.versions.Get(f.ctx, f.salted)
	if err != nil {
		return nil, err
	}
	return f.decoder.Decode(found)
}

// Close ends the life of the last batch. It is called once.
func (f *Fetcher) Close() {
	f.decoder.Close()
	f.versions.Close()
}
