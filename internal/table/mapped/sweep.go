package mapped

import (
	"context"
	"math"
	"slices"

	"pghbase/internal/keyrange"
	"pghbase/internal/keyscan"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table"
)

// Promises returns the options server_timestamps and no_deletes.
func (t *Table) Promises() (serverTimestamps, noDeletes bool) { return t.serverTimestamps, t.noDeletes }

// Expires reports whether a mapped family has a TTL, or may have one that we are not allowed to see.
func (t *Table) Expires(ctx context.Context) (bool, error) {
	found, err := t.store.DescribeTable(ctx, t.name)
	if pgerr.Is(err, pgerr.InsufficientPrivilege) {
		return true, nil
	}
	return slices.ContainsFunc(found.Families, func(f store.Family) bool { return f.TTL > 0 && slices.Contains(t.families, f.Name) }), err
}

// Wildcard reports whether a column holds many cells.
func (t *Table) Wildcard(ordinal int) bool { return t.columns[ordinal].wildcard }

// Implied reports whether a column has a value in rows that lack its cell.
func (t *Table) Implied(ordinal int) bool { return t.columns[ordinal].missing != nil }

// Fingerprint is that of the HBase table: see store.Store.
func (t *Table) Fingerprint(ctx context.Context) (string, error) {
	return t.store.Fingerprint(ctx, t.name, t.families[0])
}

// Regions is about how many regions the HBase table has.
func (t *Table) Regions(ctx context.Context) (int, error) {
	splits, err := t.store.Splits(ctx, t.name)
	return len(splits) + 1, err
}

// Sweep asks for rows as they are stored, for an index to follow. Its batches have
// the Ordinals and then table.Token, which is a store.Row.
type Sweep struct {
	Ordinals []int
	// AllVersions yields a row for each version of the one column, but for nulls and
	// what does not decode. Raw adds those that a delete could uncover, and may add
	// deleted ones.
	AllVersions, Raw bool
	// From and Before, unless both are 0, keep to the cells with those timestamps.
	// With no Ordinals, delete markers then count as cells.
	From, Before int64
	// Want, if not 0, has one reader go through the rows in order, from the key Start.
	Want    int
	Start   []byte
	Readers int
}

// Sweep starts reading, past any transaction's staged writes.
func (t *Table) Sweep(ctx context.Context, w Sweep) table.Scan {
	p := t.project(append(slices.Clip(w.Ordinals), table.Token))
	read := p.read
	versioned := w.AllVersions && len(p.cells) > 0
	switch timed := w.From != 0 || w.Before != 0; {
	case versioned:
		read = store.Read{Table: t.name, Columns: []store.Column{p.cells[0].cell}, Raw: w.Raw, Versions: math.MaxInt32}
	case timed && w.Ordinals == nil:
		read = store.Read{Table: t.name, Witness: t.families, Raw: true}
	}
	read.From, read.Before = w.From, w.Before
	s, readers := new(sweep), 1
	if w.Want > 0 {
		s.rows = t.store.Scan(ctx, store.Scan{Read: read, Ranges: []store.Range{{Start: w.Start}}, Want: w.Want, Bulk: true})
	} else {
		rows := t.everyKey(ctx, keyscan.Query{Read: read, Readers: w.Readers})
		s.rows, readers = rows, rows.Readers()
	}
	for range readers {
		r := &reader{t: t, projection: p, source: s.rows}
		if versioned {
			r.source = &versions{s.rows, p.cells[0].column}
		}
		s.readers = append(s.readers, r)
	}
	return s
}

func (t *Table) everyKey(ctx context.Context, q keyscan.Query) *keyscan.Scan {
	q.Store, q.Boxes = t.store, []keyrange.Box{make(keyrange.Box, len(t.def.Key))}
	return t.keys.Scan(ctx, q)
}

type sweep struct {
	rows    store.Scanner
	readers []table.Reader
}

func (s *sweep) Readers() []table.Reader { return s.readers }

func (s *sweep) Explain() table.Access { return table.Access{Method: keyscan.FullScan} }

func (s *sweep) Close() {
	s.rows.Close()
	for _, r := range s.readers {
		r.(*reader).close()
	}
}

// versions makes a row of each value of a column.
type versions struct {
	rows   store.Scanner
	column *column
}

func (v *versions) Next() (*store.Block, error) {
	stored, err := v.rows.Next()
	if stored == nil {
		return nil, err
	}
	defer stored.Release()
	out := store.NewBlock()
	var cell store.Cell
	var scratch []byte
	for rest := store.Row(stored.Data); len(rest) > 0; {
		version := rest
		rest = rest.Next(&cell)
		if version.IsMarker() || string(cell.Qualifier) != v.column.cell.Qualifier {
			continue
		}
		stored, err := v.column.stored(cell.Value)
		if err != nil {
			continue
		}
		value, used, err := v.column.codec.Decode(scratch[:0], stored)
		if scratch = used; err == nil && !value.Null {
			out.Data = append(out.Data, version[:len(version)-len(rest)]...)
			out.EndRow()
		}
	}
	return out, nil
}
