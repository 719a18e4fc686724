package mapped

import (
	"context"
	"slices"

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

// ReadTail returns rows that have only their new cells. It gives up if they take more than maxBytes.
func (t *Table) ReadTail(ctx context.Context, tail Tail, maxBytes int) (rows []store.Row, whole bool, _ error) {
	read := t.project(tail.Ordinals).read
	if read.From, read.Stats = tail.From, tail.Stats; !tail.AnyCell {
		read.Witness = nil
	}
	regions, err := t.Regions(ctx)
	if err != nil {
		return nil, false, err
	}
	// Most of a tail's requests find nothing, so the regions are asked side by side and not cut up.
	scan := t.everyKey(ctx, keyscan.Query{Read: read, Filter: tail.Filter, Readers: regions})
	defer scan.Close()
	var kept vector.Arena
	for kept.Footprint() <= maxBytes {
		block, err := scan.Next()
		if block == nil {
			return rows, err == nil, err
		}
		for i := range block.Len() {
			rows = append(rows, kept.Copy(block.Row(i)))
		}
		block.Release()
	}
	return nil, false, nil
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
	return keepingMissing(cellFilter(boxes, t.project(request.Ordinals)))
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
func (t *Table) Suspects(rows []store.Row, request *table.Request, watched []int) (keys [][]byte, _ error) {
	if len(rows) == 0 {
		return nil, nil
	}
	test, ordinals, ids := t.tailTest(request, watched)
	program, err := expr.Compile(test, ids, request.Scope)
	if err != nil {
		return nil, err
	}
	d := t.newDecoder(ordinals)
	defer d.release()
	var sift func(rows []store.Row)
	sift = func(rows []store.Row) {
		batch, err := d.decode(rows)
		if err != nil {
			if half := len(rows) / 2; half > 0 {
				sift(rows[:half])
				sift(rows[half:])
			}
			return
		}
		sel, err := program.Filter(batch)
		if err != nil {
			sel = batch.Sel // another term may guard the one that failed
		}
		for _, i := range sel {
			keys = append(keys, rows[i].Key())
		}
	}
	for some := range slices.Chunk(rows, vector.BatchSize) {
		sift(some)
	}
	return keys, nil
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
