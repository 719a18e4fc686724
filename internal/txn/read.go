package txn

import (
	"context"
	"slices"

	"pghbase/internal/store"
)

// Reader finds what a statement sees in one table, for one goroutine.
type Reader struct {
	// Read is what to ask the store for, in a Get or a Scan of any ranges in either
	// direction. Its Stats may be set. A scan may filter keys but never cells: that
	// would judge a row by a version that the statement may not see.
	Read store.Read

	s *Statement
	judge
	self id

	found  []Version
	older  []lookup
	values arena
	block  *store.Block
}

// Reader takes the statement's snapshot, if that is still to do. Blocks read
// before this call must not be resolved. All readers of a statement agree.
func (s *Statement) Reader(ctx context.Context, table string) (*Reader, error) {
	taken, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	r := s.reader(table, taken)
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	// The store can leave out what is too new to be seen, however much there is of it.
	r.Read.Before = max(taken.counter, s.t.lastStamp) + 1
	return r, nil
}

func (s *Statement) reader(table string, in *snapshot) *Reader {
	g := s.t.g
	g.mu.Lock()
	defer g.mu.Unlock()
	return &Reader{Read: Cells(table), s: s, judge: judge{snapshot: in, state: g.state}, self: s.t.id}
}

// sees reports whether the statement may see a version.
func (r *Reader) sees(ctx context.Context, v *Version) (bool, error) {
	if v.writer == r.self {
		return v.statement < r.s.number, nil
	}
	status, err := r.status(ctx, v)
	return status == committed, err
}

// Resolve returns, in the block's order, the keys that have a value for the
// statement. They last until the next call, and no longer than the block. It
// asks the store only for keys whose top version is not the one to see.
func (r *Reader) Resolve(ctx context.Context, block *store.Block) ([]Version, error) {
	r.found, r.older, r.values = slices.Grow(r.found[:0], block.Len()), r.older[:0], r.values[:0]
	var h headers
	for i := range block.Len() {
		row := block.Row(i)
		if len(row) == 0 {
			continue
		}
		v := &r.found[:len(r.found)+1][len(r.found)]
		if err := h.top(v, row); err != nil {
			return nil, err
		}
		seen, err := r.sees(ctx, v)
		if err != nil {
			return nil, err
		}
		v.Key, v.Position = row.Key(), i
		if !seen {
			r.older = append(r.older, lookup{key: v.Key, before: v.Stamp, item: len(r.found)})
			v.deleted = true
		} else if !v.liveAt(r.clock) {
			continue
		}
		r.found = r.found[:len(r.found)+1]
	}
	if len(r.older) > 0 {
		if err := r.resolveOlder(ctx); err != nil {
			return nil, err
		}
	}
	return r.found, r.s.vouch(ctx)
}

func (r *Reader) resolveOlder(ctx context.Context) error {
	err := r.s.prober(r.Read.Table).descend(ctx, r.Read, r.older, func(item int, v *Version) (bool, error) {
		seen, err := r.sees(ctx, v)
		if found := &r.found[item]; seen {
			found.header, found.Stamp, found.Value = v.header, v.Stamp, r.values.keep(v.Value)
		}
		return seen, err
	})
	r.found = slices.DeleteFunc(r.found, func(v Version) bool { return !v.liveAt(r.clock) })
	return err
}

// End must be called when a scan has no more blocks. It fails if rows may be
// missing, because the gateway was thought dead and a vacuum took them.
func (r *Reader) End(ctx context.Context) error { return r.s.vouch(ctx) }

// Get reads keys and resolves them. A version's Position is that of its key.
func (r *Reader) Get(ctx context.Context, keys [][]byte) ([]Version, error) {
	block, err := r.s.t.g.store.Get(ctx, r.Read, keys)
	if err != nil {
		return nil, err
	}
	r.block.Release()
	r.block = block
	return r.Resolve(ctx, block)
}

// Scan shows visit the keys of a range in order, some at a time.
func (r *Reader) Scan(ctx context.Context, keys store.Range, visit func([]Version) error) error {
	err := eachBlock(ctx, r.s.t.g.store, store.Scan{Read: r.Read, Ranges: []store.Range{keys}}, func(block *store.Block) error {
		found, err := r.Resolve(ctx, block)
		if err != nil {
			return err
		}
		return visit(found)
	})
	if err != nil {
		return err
	}
	return r.End(ctx)
}

// Only reads one key for a statement that reads nothing else from any table. It
// then needs no snapshot of its own, so the answer usually costs a single Get.
// The result has one version or none. Stats may be nil.
func (s *Statement) Only(ctx context.Context, table string, key []byte, stats *store.Stats) ([]Version, error) {
	if found, ok, err := s.top(ctx, table, key, stats); ok || err != nil {
		return found, err
	}
	r, err := s.Reader(ctx, table)
	if err != nil {
		return nil, err
	}
	r.Read.Stats = stats
	return r.Get(ctx, [][]byte{key})
}

// top answers if the key's top version is visible in a snapshot that the gateway
// has already. Being on top, it is also the newest committed at the time of the Get.
func (s *Statement) top(ctx context.Context, table string, key []byte, stats *store.Stats) (found []Version, ok bool, err error) {
	g := s.t.g
	g.mu.Lock()
	noted, asked, self := g.latest, g.asked, s.t.id
	g.mu.Unlock()
	s.mu.Lock()
	// A writer needs its opening call anyway.
	needless := s.repeatable || s.writes || s.snapshot != nil
	s.mu.Unlock()
	// An old snapshot would show expired rows.
	if needless || !within(asked, trustFor) {
		return nil, false, nil
	}
	r := Reader{Read: Cells(table), s: s, judge: judge{snapshot: noted, state: g.state}, self: self}
	r.Read.Stats = stats
	block, err := g.store.Get(ctx, r.Read, [][]byte{key})
	if err != nil {
		return nil, false, err
	}
	defer block.Release()
	v := Version{Key: key, header: header{deleted: true}}
	if row := block.Row(0); len(row) > 0 {
		if _, err := v.next(row); err != nil {
			return nil, false, err
		}
		if seen, err := r.sees(ctx, &v); !seen {
			return nil, false, err
		}
	}
	if v.liveAt(noted.clock) {
		v.Value = slices.Clone(v.Value)
		found = []Version{v}
	}
	// A dead gateway's own versions may have been vacuumed.
	return found, true, s.vouch(ctx)
}
