package keys

import (
	"math/bits"

	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Finder looks rows up in a table. Where their keys have codes or are small integers, it
// remembers the answers, so that few keys are encoded, hashed and compared. One goroutine uses it.
type Finder struct {
	encoder  *Encoder
	width    int
	shortcut shortcut
	// table is the one whose answers the shortcut has.
	table *Table

	// The rows in hand have cells, or keys, or both.
	cols               []*vector.Vector
	sel, cells, firsts []int32
	keys               *Keys
}

// finderShare is the part of a query's budget that one finder's array may fill.
const finderShare = 16

// NewFinder returns a finder for keys of these types, in a query with a budget of so many bytes.
func NewFinder(columns []types.Type, budget int64) *Finder {
	maxBits := min(bits.Len64(uint64(budget/finderShare/4))-1, maxCellBits)
	return &Finder{encoder: NewEncoder(columns), width: len(columns), shortcut: shortcut{maxBits: maxBits}}
}

// Read takes the selected rows in hand, and does all that needs no table. They may
// be pending. Columns after the key's are ignored.
func (f *Finder) Read(cols []*vector.Vector, sel []int32) {
	f.cols, f.sel, f.cells, f.keys = cols[:f.width], sel, nil, nil
	if f.width > 0 {
		f.cells = f.shortcut.locate(f.cols, sel)
	}
	if f.cells == nil {
		f.Keys()
	}
}

// Keys returns the keys of the rows in hand.
func (f *Finder) Keys() *Keys {
	if f.keys == nil {
		f.keys = f.encoder.Encode(f.cols, f.sel)
	}
	return f.keys
}

// Add is Table.Add for the rows in hand.
func (f *Finder) Add(t *Table, ids []int32) []int32 { return f.ask(t, ids, (*Table).Add) }

// Find is Table.Find for the rows in hand. Nothing may be added to the table afterwards.
func (f *Finder) Find(t *Table, ids []int32) []int32 { return f.ask(t, ids, (*Table).Find) }

// known is added to an answer to remember it, since 0 is for none and an answer may be Missing.
const known = 1 - Missing

func (f *Finder) ask(t *Table, ids []int32, method func(*Table, []int32, *Keys, []int32) []int32) []int32 {
	if f.cells == nil {
		return method(t, ids, f.keys, f.sel)
	}
	numbers, cells := f.shortcut.numbers, f.cells
	if f.table != t {
		f.table = t
		clear(numbers)
	}
	ids = stream.Sized(ids, vector.Span(f.sel))
	if recall(ids, numbers, cells, f.sel) {
		return ids
	}
	f.firsts, f.keys = claim(f.firsts[:0], numbers, cells, f.sel), nil
	method(t, ids, f.encoder.Encode(f.cols, f.firsts), f.firsts)
	for _, i := range f.firsts {
		numbers[cells[i]] = ids[i] + known
	}
	recall(ids, numbers, cells, f.sel)
	return ids
}

// recall sets ids, and reports whether all were remembered.
func recall(ids, numbers, cells, sel []int32) bool {
	var missing int32
	for _, i := range sel {
		number := numbers[cells[i]]
		ids[i] = number - known
		missing |= number - 1
	}
	return missing >= 0
}

// Footprint is about how many bytes the finder holds.
func (f *Finder) Footprint() int { return f.shortcut.footprint() }
