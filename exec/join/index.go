package join

import (
	"sync"

	"pghbase/exec/keys"
	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// index numbers the distinct keys of the held rows: by rank in a bitmap if they are one
// integer and close enough together, and otherwise by hashing.
type index struct {
	hashed keys.Table
	ranked *keys.Bitmap
	// integers has an entry for each key.
	integers []integerKey
}

// integerKey describes the values of a key, if it is an integer that a null never equals.
type integerKey struct {
	bounds keys.Bounds
	once   sync.Once
	bitmap *keys.Bitmap
}

// hashedKeyBytes is about what an integer takes in a hash table.
const hashedKeyBytes = 48

// ranks reports whether the key may prove fit for a bitmap. Rows are then held as they
// come, and numbered at the end.
func (j *Join) ranks() bool {
	return len(j.keyTypes) == 1 && len(j.strict) == 1 && j.keyTypes[0].Kind() == types.KindInt
}

// noteBounds takes in the integer keys of some rows.
func (t *Table) noteBounds(b *vector.Batch) {
	for _, key := range t.join.strict {
		if at := t.join.right.keys[key]; b.Cols[at].Type.Kind() == types.KindInt {
			t.integers[key].bounds.Add(b.Cols[at].Ints, stream.NotNull(&t.sel, b.Cols[at:at+1], b.Sel))
		}
	}
}

// indexFootprint is what the index holds, or will.
func (t *Table) indexFootprint() int {
	size := t.hashed.Footprint()
	switch {
	case !t.join.ranks():
	case t.integers[0].bounds.Dense():
		size += min(t.integers[0].bounds.Footprint(), hashedKeyBytes*t.rows)
	case t.hashed.Len() == 0:
		size += hashedKeyBytes * t.rows
	}
	return size
}

// numberRows sets next to the number of each row's key, if loading has not, and returns how many keys there are.
func (t *Table) numberRows() int {
	if !t.join.ranks() {
		return t.hashed.Len()
	}
	values, _ := t.KeyValues(0)
	t.next = stream.Sized(t.next, t.rows)
	if t.ranked = t.Bitmap(0); t.ranked != nil {
		t.hashed = keys.Table{}
		for row := range t.next {
			if t.next[row] = none; !values.Nulls[row] {
				t.next[row] = t.ranked.Rank(values.Ints[row])
			}
		}
		return t.ranked.Len()
	}
	some, encoder := []*vector.Vector{vector.New(values.Type)}, keys.NewEncoder(t.join.keyTypes)
	var rows []int32
	for first := 0; first < t.rows; first += len(rows) {
		rows = stream.Count(rows, first, min(t.rows-first, vector.BatchSize))
		some[0].Gather(values, rows)
		all := vector.All(len(rows))
		t.add(t.next[first:first+len(rows)], encoder.Encode(some, all), all, stream.NotNull(&t.sel, some, all))
	}
	return t.hashed.Len()
}

// add numbers the keys of some of the selected rows, and gives the others none.
func (t *Table) add(ids []int32, k *keys.Keys, sel, some []int32) {
	for _, i := range sel {
		ids[i] = none
	}
	t.hashed.Add(ids, k, some)
}

// Bitmap returns the values of one key, or nil unless they are integers close together in memory.
func (t *Table) Bitmap(key int) *keys.Bitmap {
	k := &t.integers[key]
	k.once.Do(func() {
		if values, n := t.KeyValues(key); values != nil && k.bounds.Dense() {
			k.bitmap = keys.NewBitmap(k.bounds, values, n)
		}
	})
	return k.bitmap
}

// find sets the cursor of each left row that has a key in the table to the key's number, and returns those rows.
func (p *prober) find(b *vector.Batch) []int32 {
	t := p.table
	p.keyCols = stream.Pick(p.keyCols[:0], b.Cols, p.left.keys)
	if t.ranked != nil {
		p.cursor = stream.Sized(p.cursor, b.Span())
		found, ints := t.ranked.Select(&p.found, p.keyCols[0], b.Sel), p.keyCols[0].Ints
		for _, i := range found {
			p.cursor[i] = t.ranked.Rank(ints[i])
		}
		return found
	}
	if p.finder == nil {
		p.finder = keys.NewFinder(p.keyTypes, t.space.Limit/probersShare)
	}
	p.finder.Read(p.keyCols, b.Sel)
	p.cursor, p.found = p.finder.Find(&t.hashed, p.cursor), p.found[:0]
	for _, i := range b.Sel {
		if p.cursor[i] != none {
			p.found = append(p.found, i)
		}
	}
	return p.found
}

// probersShare shrinks the arrays of probers' finders, which are not charged to the budget.
const probersShare = 16
