package columnar

import (
	"context"
	"errors"
	"slices"

	"pghbase/index/columnar/segment"
	"pghbase/internal/store"
	"pghbase/internal/txn"
	"pghbase/internal/vector"
)

// cells reads what a statement sees of a copy, through the cache, for one goroutine.
type cells struct {
	*txn.Reader
	c     *Copy
	ctx   context.Context
	stats store.Stats
}

func (c *Copy) newCells(ctx context.Context, statement *txn.Statement) (r *cells, err error) {
	r = &cells{c: c, ctx: ctx}
	if r.Reader, err = statement.Reader(ctx, c.table); err != nil {
		return nil, err
	}
	r.Read.Stats = &r.stats
	return r, nil
}

// report moves the count of requests and bytes to stats, which may be nil. Cells are not rows.
func (r *cells) report(stats *store.Stats) {
	if stats != nil {
		stats.RPCs.Add(r.stats.RPCs.Swap(0))
		stats.Bytes.Add(r.stats.Bytes.Swap(0))
	}
}

var errMissing = errors.New("a part of it is missing")

// all gets keys that must exist.
func (r *cells) all(keys [][]byte) ([]txn.Version, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	found, err := r.Get(r.ctx, keys)
	if err == nil && len(found) < len(keys) {
		return nil, r.c.damaged(errMissing)
	}
	return found, err
}

// load sets values to some columns of a segment, with one request for all that are
// not cached. It gives nil for one that the segment lacks.
func (r *cells) load(m *member, columns []column, values []*vector.Column) error {
	var keys [][]byte
	for i, c := range columns {
		values[i], _ = lookUp[*vector.Column](r.c.cache, cacheKey{kind: cachedColumn, segment: m.id, number: c.ID})
		if s := m.Column(c.ID); s != nil && values[i] == nil {
			keys = append(keys, r.c.partKeys(m.id, s)...)
		}
	}
	parts, err := r.all(keys)
	for i := 0; len(parts) > 0 && err == nil; i++ {
		s := m.Column(columns[i].ID)
		if s == nil || values[i] != nil {
			continue
		}
		stored := parts[0].Value
		for parts = parts[1:]; len(stored) < s.Size && len(parts) > 0; parts = parts[1:] {
			stored = append(slices.Clip(stored), parts[0].Value...)
		}
		if values[i], err = segment.Decode(stored, columns[i].Type, m.Rows); err != nil {
			return r.c.damaged(err)
		}
		r.c.cache.put(cacheKey{kind: cachedColumn, segment: m.id, number: s.ID}, values[i], values[i].Footprint())
	}
	return err
}

// deletions returns the bitmap of a segment's deleted rows.
func (r *cells) deletions(m *member) (bitmap, error) {
	if m.deleted == 0 {
		return nil, nil
	}
	return remember(r.c.cache, cacheKey{kind: cachedDeletions, segment: m.id, number: m.deleted}, func() (bitmap, error) {
		found, err := r.all([][]byte{r.c.key(deletionKeys, m.id[:])})
		if err != nil {
			return nil, err
		}
		b, err := decodeBitmap(found[0].Value, m.Rows, m.deleted)
		return b, r.c.damaged(err)
	})
}

// withExpired returns a bitmap, which it leaves as it is, with the rows added whose life has ended by a time.
func (r *cells) withExpired(m *member, marked bitmap, clock int64) (bitmap, error) {
	if s := m.Column(expiryID); s == nil || s.Min.Int > clock {
		return marked, nil
	}
	var expiry [1]*vector.Column
	if err := r.load(m, []column{expiryColumn}, expiry[:]); err != nil {
		return nil, err
	}
	marked = marked.editable(m.Rows)
	for row, at := range expiry[0].Ints {
		if at <= clock {
			marked.set(row)
		}
	}
	return marked, nil
}

// expired reports whether the life of all a segment's rows has ended by a time.
func (m *member) expired(clock int64) bool {
	s := m.Column(expiryID)
	return s != nil && s.Max.Int <= clock
}

// window shows some columns of a segment, a batch at a time, without copying them.
type window struct {
	columns []column
	values  []*vector.Column
	batch   *vector.Batch
	room    []int32
}

func newWindow(columns []column) *window {
	w := &window{columns: columns, values: make([]*vector.Column, len(columns)), batch: new(vector.Batch)}
	for _, c := range columns {
		w.batch.Cols = append(w.batch.Cols, vector.New(c.Type))
	}
	return w
}

// show returns the rows between two places that are not marked. Their vectors are pending.
func (w *window) show(from, to int, marked bitmap) *vector.Batch {
	for i, v := range w.batch.Cols {
		if w.values[i] != nil {
			v.View(w.values[i], from, to)
		} else {
			v.Fill(to-from, w.columns[i].missing)
		}
	}
	if marked != nil && w.room == nil {
		w.room = make([]int32, vector.BatchSize)
	}
	w.batch.Sel = marked.others(w.room, from, to)
	return w.batch
}
