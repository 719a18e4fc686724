package index

import (
	"bytes"
	"context"
	"errors"
	"hash/maphash"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/table/owned"
	"pghbase/internal/txn"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Difference is a way in which an index disagrees with its table.
type Difference struct {
	Kind Kind
	// RowKey is the row's key as it is stored.
	RowKey []byte
	// entry is the one that is too many, or else the one that the row should have.
	entry owned.Entry
}

// Kind is a kind of Difference.
type Kind string

// A row's entry may be missing or have wrong values, and an entry may stand for no row.
const (
	Missing Kind = "missing"
	Wrong   Kind = "wrong"
	Extra   Kind = "extra"
)

// Describe prints the entry that a difference is about. A columnar index has none.
func (ix *Index) Describe(d Difference, text *types.Context) (string, error) {
	if ix.Copy != nil {
		return "", nil
	}
	return ix.describe(d.entry, len(ix.Columns), text)
}

// comparison collects differences, from any goroutine.
type comparison struct {
	ix *Index
	tx *table.Txn
	// watermark excuses the rows of a mapped table that have a cell from then on.
	watermark int64

	mu    sync.Mutex
	found []Difference
	limit int
}

var errEnough = errors.New("enough differences have been found")

// Compare returns at most so many differences, as a running statement sees the
// index. On a mapped table it passes over the tail, and over the entries that an
// index of all versions has for older ones.
func (ix *Index) Compare(ctx context.Context, tx *table.Txn, limit int) (_ []Difference, err error) {
	c := &comparison{ix: ix, tx: tx, limit: limit}
	if ix.mapped != nil {
		mark, err := ix.Mark(ctx, tx)
		if err != nil {
			return nil, err
		}
		c.watermark = mark.Watermark
	} else if alike, err := ix.sumsAgree(ctx, tx); alike || err != nil {
		return nil, err
	}
	rows, err := ix.allRows(ctx, tx)
	if err != nil {
		return nil, err
	}
	err = ix.eachBatch(ctx, tx, rows, func(w *worker, _ table.Reader, batch *vector.Batch) error { return c.checkRows(w, batch) })
	if err == nil && ix.Copy != nil {
		_, err = c.checkCopiedKeys(ctx, nil, math.MaxInt)
	} else if err == nil && !ix.Definition.AllVersions {
		_, keys := ix.Place()
		err = ix.eachEntry(ctx, tx, keys, c.checkEntries)
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return c.found, err
}

// sumsAgree compares the sum of the hashes of the stored entries with that of those
// which the rows should have. That takes two scans, and no lookup.
func (ix *Index) sumsAgree(ctx context.Context, tx *table.Txn) (bool, error) {
	var sum atomic.Uint64
	keySeed, valueSeed := maphash.MakeSeed(), maphash.MakeSeed()
	hash := func(key, value []byte) uint64 {
		return maphash.Bytes(keySeed, key) * (maphash.Bytes(valueSeed, value) | 1)
	}
	rows, err := ix.allRows(ctx, tx)
	if err != nil {
		return false, err
	}
	err = ix.eachBatch(ctx, tx, rows, func(w *worker, _ table.Reader, batch *vector.Batch) error {
		if batch == nil {
			return nil
		}
		entries, err := w.entries(batch)
		for _, e := range entries {
			if e.Key != nil {
				sum.Add(hash(e.Key, e.Value))
			}
		}
		return err
	})
	if err != nil {
		return false, err
	}
	name, keys := ix.Place()
	stored, err := tx.Statement.Reader(ctx, name)
	if err != nil {
		return false, err
	}
	err = stored.Scan(ctx, keys, func(entries []txn.Version) error {
		for i := range entries {
			sum.Add(-hash(entries[i].Key, entries[i].Value))
		}
		return nil
	})
	return sum.Load() == 0, err
}

func (c *comparison) add(kind Kind, rowKey, key, value []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.found) < c.limit {
		c.found = append(c.found, Difference{kind, bytes.Clone(rowKey), owned.Entry{Key: bytes.Clone(key), Value: bytes.Clone(value)}})
	}
}

func (c *comparison) full() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.found) == c.limit {
		return errEnough
	}
	return nil
}

// inTail reports whether one of some rows, which have the columns of rowRequest, is a mapped table's with a new cell.
func (c *comparison) inTail(rows *vector.Batch, position int32) bool {
	var cell store.Cell
	for row := store.Row(rowKeys(rows)[position]); c.ix.mapped != nil && len(row) > 0; {
		if row = row.Next(&cell); cell.Timestamp >= c.watermark {
			return true
		}
	}
	return false
}

// checkRows looks for the entries of some rows, which may be nil.
func (c *comparison) checkRows(w *worker, rows *vector.Batch) error {
	if rows == nil {
		return nil
	}
	older := vector.Batch{Cols: rows.Cols, Sel: slices.DeleteFunc(slices.Clone(rows.Sel), func(i int32) bool { return c.inTail(rows, i) })}
	if c.ix.Copy != nil {
		return c.checkCopied(w.ctx, &older)
	}
	entries, err := w.entries(&older)
	if err != nil {
		return err
	}
	err = w.match(entries, older.Sel, func(i int32, stored *txn.Version) {
		if e := entries[i]; stored == nil {
			c.add(Missing, w.keys.Bytes[i], e.Key, e.Value)
		} else if !c.ix.Definition.AllVersions && !bytes.Equal(stored.Value, e.Value) {
			c.add(Wrong, w.keys.Bytes[i], e.Key, e.Value)
		}
	})
	if err != nil {
		return err
	}
	return c.full()
}

// checkEntries looks for the rows of some entries.
func (c *comparison) checkEntries(w *worker, stored []txn.Version, keys [][]byte) error {
	return w.fetch(c.tx, keys, func(rows *vector.Batch, entries []owned.Entry) error {
		positions := make(map[string]int32, rows.Len())
		for _, i := range rows.Sel {
			positions[string(w.keys.Bytes[i])] = i
		}
		for n, v := range stored {
			if i, exists := positions[string(keys[n])]; !exists || !bytes.Equal(entries[i].Key, v.Key) && !c.inTail(rows, i) {
				c.add(Extra, keys[n], v.Key, v.Value)
			}
		}
		return c.full()
	})
}

// eachEntry visits the stored entries in a range, a batch at a time, with their rows' keys.
func (ix *Index) eachEntry(ctx context.Context, tx *table.Txn, within store.Range, visit func(*worker, []txn.Version, [][]byte) error) error {
	w, err := ix.newWorker(ctx, tx)
	if err != nil {
		return err
	}
	decoder := ix.NewDecoder([]int{owned.RowKey})
	defer decoder.Close()
	return w.stored.Scan(ctx, within, func(found []txn.Version) error {
		for stored := range slices.Chunk(found, vector.BatchSize) {
			batch, err := decoder.Decode(stored)
			if err == nil {
				err = visit(w, stored, rowKeys(batch))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
