package mapped

import (
	"context"
	"slices"
	"sync"

	"pghbase/internal/expr"
	"pghbase/internal/keyscan"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// Tail asks for the cells written since a time, to find the rows that an index may be wrong about.
type Tail struct {
	// Ordinals lists the columns whose cells are watched.
	Ordinals []int
	// AnyCell also finds the rows whose new cells are all of other columns.
	AnyCell bool
	From    int64
	// Filter is nil, or made of what TailFilter returns.
	Filter store.Filter
	Stats  *store.Stats
}

// TailRows is the rows of a tail, which have only their new cells. It is safe for concurrent use.
type TailRows struct {
	Rows []store.Row

	mu sync.Mutex
	// decoded has the columns that were tested last, since the next test is likely to be of the same.
	ordinals []int
	decoded  []tailBatch
}

type tailBatch struct {
	*vector.Batch
	rows []store.Row
}

// ReadTail returns nil if the rows take more than maxBytes.
func (t *Table) ReadTail(ctx context.Context, tail Tail, maxBytes int) (*TailRows, error) {
	read := t.project(tail.Ordinals).read
	if read.From, read.Stats = tail.From, tail.Stats; !tail.AnyCell {
		read.Witness = nil
	}
	regions, err := t.Regions(ctx)
	if err != nil {
		return nil, err
	}
	// Most of a tail's requests find nothing, so the regions are asked side by side and not cut up.
	scan := t.everyKey(ctx, keyscan.Query{Read: read, Filter: tail.Filter, Readers: regions})
	defer scan.Close()
	var kept vector.Arena
	var rows []store.Row
	for kept.Footprint() <= maxBytes {
		block, err := scan.Next()
		if err != nil {
			return nil, err
		} else if block == nil {
			return &TailRows{Rows: rows}, nil
		}
		for i := range block.Len() {
			rows = append(rows, kept.Copy(block.Row(i)))
		}
		block.Release()
	}
	return nil, nil
}

// TailFilter returns a filter, or nil, that drops only rows which a new cell of a
// watched column keeps from passing a request's filter.
func (t *Table) TailFilter(request *table.Request, watched []int) store.Filter {
	boxes := ranges.Of(request.Where, request.IDs, request.Scope)
	for _, box := range boxes {
		for position, ordinal := range request.Ordinals {
			if !slices.Contains(watched, ordinal) {
				box[position] = nil
			}
		}
	}
	return keepingMissing(cellFilter(boxes, t.project(request.Ordinals).cells))
}

// keepingMissing changes a filter so that a cell which is not there passes any test.
func keepingMissing(filter store.Filter) store.Filter {
	var parts []store.Filter
	switch f := filter.(type) {
	case store.CellFilter:
		f.KeepMissing = true
		return f
	case store.All:
		parts = f
	case store.Any:
		parts = f
	}
	for i, part := range parts {
		parts[i] = keepingMissing(part)
	}
	return filter
}

// Suspects returns the keys of those rows of a tail that may pass a request's filter.
// Like a filter in HBase, it drops a row whose tested cell does not decode.
func (t *Table) Suspects(tail *TailRows, request *table.Request, watched []int) (keys [][]byte, _ error) {
	if len(tail.Rows) == 0 {
		return nil, nil
	}
	test, ordinals, ids := t.tailTest(request, watched)
	program, err := expr.Compile(test, ids, request.Scope)
	if err != nil {
		return nil, err
	}
	for _, batch := range t.decodeTail(tail, ordinals) {
		sel, err := program.Filter(batch.Batch)
		if err != nil {
			sel = batch.Sel // another term may guard the one that failed
		}
		for _, i := range sel {
			keys = append(keys, batch.rows[i].Key())
		}
	}
	return keys, nil
}

// decodeTail leaves out the rows that do not decode.
func (t *Table) decodeTail(tail *TailRows, ordinals []int) []tailBatch {
	tail.mu.Lock()
	defer tail.mu.Unlock()
	if tail.decoded != nil && slices.Equal(tail.ordinals, ordinals) {
		return tail.decoded
	}
	tail.ordinals, tail.decoded = ordinals, nil
	var decode func(rows []store.Row)
	decode = func(rows []store.Row) {
		// The batch is kept, and so its decoder is never recycled.
		d := t.newDecoder(ordinals)
		if batch, err := d.decode(rows); err == nil {
			tail.decoded = append(tail.decoded, tailBatch{batch, rows})
			return
		}
		if d.release(); len(rows) > 1 {
			decode(rows[:len(rows)/2])
			decode(rows[len(rows)/2:])
		}
	}
	for rows := range slices.Chunk(tail.Rows, vector.BatchSize) {
		decode(rows)
	}
	return tail.decoded
}

// tailTest returns what the new cells of a row must pass, and its columns. A null
// there may stand for an old cell, so it passes any term.
func (t *Table) tailTest(request *table.Request, watched []int) (test *expr.Expr, ordinals []int, ids []expr.ColumnID) {
	ordinalOf := func(e *expr.Expr) int { return request.Ordinals[slices.Index(request.IDs, e.Column)] }
	unseen := func(e *expr.Expr) bool {
		return e.Op == expr.Column && (!slices.Contains(watched, ordinalOf(e)) || t.Wildcard(ordinalOf(e)))
	}
	terms := []*expr.Expr{expr.True}
	for _, term := range expr.Conjuncts(request.Where) {
		if term.Contains(unseen) {
			continue
		}
		var choices []*expr.Expr
		var used []expr.ColumnID
		term.Walk(func(e *expr.Expr) {
			if e.Op != expr.Column || slices.Contains(used, e.Column) {
				return
			}
			used, choices = append(used, e.Column), append(choices, expr.Predicate(expr.IsNull, e))
			if !slices.Contains(ids, e.Column) {
				ordinals, ids = append(ordinals, ordinalOf(e)), append(ids, e.Column)
			}
		})
		terms = append(terms, expr.AnyOf(append(choices, term)))
	}
	return expr.AllOf(terms), ordinals, ids
}

// StagedKeys returns the keys of at least the rows that a transaction has written.
// It gives up if they take more than maxBytes.
func (t *Table) StagedKeys(txn *table.Txn, maxBytes int) (keys [][]byte, whole bool, _ error) {
	if txn.Stage == nil {
		return nil, true, nil
	}
	cursor := txn.Stage.(*stage).scratch.Walk(entriesOf(t.name, store.Range{}), false)
	var kept vector.Arena
	for key, _, more := cursor.Next(); more && kept.Footprint() <= maxBytes; key, _, more = cursor.Next() {
		keys = append(keys, kept.Copy(rowKeyOf(key)))
	}
	return keys, kept.Footprint() <= maxBytes, cursor.Close()
}
