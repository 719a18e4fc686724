package mapped

import (
	"context"
	"slices"
	"sync"
	"time"

	"pghbase/internal/keyscan"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// storeFor returns the store as a request sees it. The past has none of a transaction's own writes.
func (t *Table) storeFor(request *table.Request) (store.Store, error) {
	switch {
	case request.Before == 0:
		return request.Txn.View(t.store), nil
	case slices.Contains(request.Ordinals, table.Token):
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot change rows of foreign table %q as they were in the past", t.def.Name).
			WithHint("RESET pghbase.as_of first. To bring old values back, use UPSERT INTO ... SELECT.")
	}
	return past{t.store, request.Before}, nil
}

// past reads only the cell versions from before a millisecond.
type past struct {
	store.Store
	before int64
}

func (p past) Scan(ctx context.Context, scan store.Scan) store.Scanner {
	scan.Before = p.before
	return p.Store.Scan(ctx, scan)
}

func (p past) Get(ctx context.Context, read store.Read, keys [][]byte) (*store.Block, error) {
	read.Before = p.before
	return p.Store.Get(ctx, read, keys)
}

// narrowInTime has a scan pass over the cells from before a millisecond. A time range hides
// the older cells of a row too, so if the query needs those, it only finds the keys.
func (s *scan) narrowInTime(ctx context.Context, t *Table, q keyscan.Query, p *projection, stamp *column, from int64) {
	timed := q
	timed.Read = t.watching(stamp)
	timed.Read.From, timed.Read.Stats = from, q.Read.Stats
	s.timeRange = "HBase Time Range: " + stamp.cellName() + " from " + time.UnixMilli(from).UTC().Format("2006-01-02 15:04:05.999+00")
	if p.needsOnly(stamp) {
		s.rows = t.keys.Scan(ctx, timed)
		s.source = s.rows
		return
	}
	timed.Read.KeysOnly, timed.Filter, timed.Want = true, nil, 0
	s.source = &recentRows{ctx: ctx, query: q, finder: t.keys.Scan(ctx, timed), all: s.rows}
	s.timeRange += ", for keys"
}

const (
	// Beyond so many keys, or bytes of them, a scan is likely to cost less than a get for each.
	maxRecentKeys, maxRecentBytes = 20_000, 8 << 20
	recentRowsAtOnce              = 256
)

// recentRows gets the rows whose keys one scan finds or, if those are many, yields
// the rows of another. It is safe for concurrent use.
type recentRows struct {
	ctx         context.Context
	query       keyscan.Query
	finder, all store.Scanner

	find sync.Once
	many bool
	err  error

	mu   sync.Mutex
	keys [][]byte
}

func (r *recentRows) findKeys() {
	defer r.finder.Close()
	var kept vector.Arena
	for ; !r.many; r.many = len(r.keys) > maxRecentKeys || kept.Footprint() > maxRecentBytes {
		var block *store.Block
		if block, r.err = r.finder.Next(); block == nil {
			return
		}
		for i := range block.Len() {
			r.keys = append(r.keys, kept.Copy(block.Row(i).Key()))
		}
		block.Release()
	}
}

func (r *recentRows) take() (keys [][]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := min(len(r.keys), recentRowsAtOnce)
	keys, r.keys = r.keys[:n], r.keys[n:]
	return keys
}

func (r *recentRows) Next() (*store.Block, error) {
	if r.find.Do(r.findKeys); r.err != nil {
		return nil, r.err
	}
	if r.many {
		return r.all.Next()
	}
	keys := r.take()
	if len(keys) == 0 {
		return nil, nil
	}
	block, err := r.query.Store.Get(r.ctx, r.query.Read, keys)
	if err == nil {
		block.DropEmpty()
	}
	return block, err
}
