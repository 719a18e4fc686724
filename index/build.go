package index

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/table/owned"
	"pghbase/internal/txn"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Build gives an empty index the entries of the rows that a running statement
// sees, and counts those rows as it goes. A mapped table's entries need the
// transaction to commit. An owned table's belong to their rows' own versions, so
// that whatever a writer has done since lies above them.
func (ix *Index) Build(ctx context.Context, tx *table.Txn, done *atomic.Int64) error {
	if ix.mapped != nil {
		return ix.begin(ctx, tx, done)
	}
	rows, err := ix.allRows(ctx, tx)
	if err != nil {
		return err
	}
	name, _ := ix.Place()
	return ix.eachBatch(ctx, tx, rows, func(w *worker, reader table.Reader, batch *vector.Batch) error {
		if batch == nil {
			return nil
		}
		entries, err := w.entries(batch)
		if err != nil {
			return err
		}
		defer done.Add(int64(batch.Len()))
		return tx.Statement.Backfill(ctx, name, w.versions(entries, owned.Versions(reader)))
	})
}

// versions puts entries in the place of their rows. Of duplicates it keeps one, and CheckUnique misses the others.
func (w *worker) versions(entries []owned.Entry, rows []txn.Version) []txn.Version {
	w.backfill = w.backfill[:0]
	for i, e := range entries {
		if e.Key != nil {
			v := rows[i]
			v.Key, v.Value = e.Key, e.Value
			w.backfill = append(w.backfill, v)
		}
	}
	if !w.ix.Definition.Unique {
		return w.backfill
	}
	slices.SortFunc(w.backfill, func(a, b txn.Version) int { return bytes.Compare(a.Key, b.Key) })
	return slices.CompactFunc(w.backfill, func(a, b txn.Version) bool { return bytes.Equal(a.Key, b.Key) })
}

// CheckUnique fails with 23505 if a UNIQUE index, once built, lacks some row's entry, since a duplicate has taken its place.
func (ix *Index) CheckUnique(ctx context.Context, tx *table.Txn, text *types.Context) error {
	if !ix.Definition.Unique {
		return nil
	}
	differences, err := ix.Compare(ctx, tx, 1)
	if len(differences) == 0 {
		return err
	}
	key, err := ix.describe(differences[0].entry, len(ix.Keys), text)
	if err != nil {
		return err
	}
	return pgerr.New(pgerr.UniqueViolation, "could not create unique index %q", ix.Definition.Name).WithDetail("Key %s is duplicated.", key)
}

// describe prints an entry's first columns as "(a, b)=(1, 2)".
func (ix *Index) describe(entry owned.Entry, columns int, text *types.Context) (string, error) {
	ordinals, names, values := make([]int, columns), make([]string, columns), make([]string, columns)
	for i := range ordinals {
		ordinals[i] = i
	}
	decoder := ix.NewDecoder(ordinals)
	defer decoder.Close()
	batch, err := decoder.Decode([]txn.Version{{Key: entry.Key, Value: entry.Value}})
	if err != nil {
		return "", err
	}
	for i, v := range batch.Cols {
		if names[i], values[i] = ix.Def().Columns[i].Name, "null"; ix.Columns[i].Op == expr.Column {
			names[i] = function.QuoteIdentifier(ix.Table.Columns[ordinalOf(ix.Columns[i])].Name)
		}
		if !v.Nulls[0] {
			values[i] = string(types.TextFormatter(v.Type, text)(nil, v.Get(0)))
		}
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")", nil
}
