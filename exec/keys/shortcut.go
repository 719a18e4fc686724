package keys

import (
	"math"
	"math/bits"

	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// shortcut gives each row a small integer, its cell, such that rows in one cell have equal
// keys. It works where every column of the key has codes, or is integers in a narrow range.
//
// A lone code is its own cell. Otherwise each column has some bits of the cell: an integer's
// distance from a base, or the number of a dictionary's entry among the values seen in any
// dictionary. When a column outgrows its bits, the cells take on new meanings.
type shortcut struct {
	digits []digit
	// numbers has what is known of each cell's key. It is empty after a change of meaning.
	numbers []int32
	// dict is the dictionary whose codes are the cells, if any.
	dict *vector.Vector
	// maxBits bounds the numbers' memory, and the digits may have as much again.
	// It is negative once the keys have proved too many.
	maxBits int
	rows    int

	cells, scratch []int32
}

// digit is one column's part of a cell. A null is 0.
type digit struct {
	bits int
	// base is one less than the least integer that fits.
	base int64

	// values numbers what the column's dictionaries hold, and ofCode has one more
	// than the number of each entry of the latest, or 0.
	values  Table
	encoder *Encoder
	dict    *vector.Vector
	ofCode  []int32

	col         [1]*vector.Vector
	ids, firsts []int32
}

const (
	// maxCellBits keeps a shortcut's numbers within the processor's caches, more or less.
	maxCellBits = 20
	// maxDictionary is the most entries of a dictionary that are worth an array.
	maxDictionary = 1 << 16
	// cellsPerRow keeps the array in proportion to the rows that it has been used for.
	cellsPerRow = 16
)

// locate returns the cell of each selected row, or nil if it cannot.
func (s *shortcut) locate(cols []*vector.Vector, sel []int32) []int32 {
	s.rows += len(sel)
	for _, v := range cols {
		if dict := v.Dict(); v.Type.Kind() != types.KindInt && (dict == nil || dict.Len() > maxDictionary) {
			return nil
		}
	}
	if dict := cols[0].Dict(); dict != nil && len(cols) == 1 {
		if s.dict != dict {
			s.dict, s.numbers = dict, s.numbers[:0]
		}
		return s.sized(dict.Len()+1, cols[0].Codes(&s.scratch, sel))
	}
	if s.maxBits < 0 || s.rows < vector.BatchSize/4 {
		return nil
	}
	if s.digits == nil {
		s.digits = make([]digit, len(cols))
	}
	return s.combine(cols, sel)
}

func (s *shortcut) combine(cols []*vector.Vector, sel []int32) []int32 {
	s.cells = stream.Sized(s.cells, vector.Span(sel))
	clear(s.cells)
	shift := 0
	for c, v := range cols {
		d := &s.digits[c]
		for !s.place(d, v, shift, sel) {
			s.numbers = s.numbers[:0]
			if d.widen(v, sel); shift+d.bits > s.maxBits {
				break
			}
			for _, i := range sel {
				s.cells[i] &= 1<<shift - 1
			}
		}
		if shift += d.bits; shift > s.maxBits || d.values.Footprint()*len(cols) > 4<<s.maxBits {
			*s = shortcut{maxBits: -1}
			return nil
		}
	}
	return s.sized(1<<shift, s.cells)
}

// sized returns cells once there are n numbers, or nil if it is too soon for so many.
func (s *shortcut) sized(n int, cells []int32) []int32 {
	if len(s.numbers) > 0 {
		return cells
	}
	if n > cellsPerRow*s.rows {
		return nil
	}
	s.numbers = stream.Sized(s.numbers, n)
	clear(s.numbers)
	return cells
}

// place adds a column to the cells, and reports whether all its values fitted.
func (s *shortcut) place(d *digit, v *vector.Vector, shift int, sel []int32) bool {
	if v.Dict() != nil {
		codes := v.Codes(&s.scratch, sel)
		for !d.placeCodes(s.cells, v, codes, shift, sel) {
			d.learn(v, codes, sel)
		}
		return d.values.Len()>>d.bits == 0
	}
	cells, ints, base, last := s.cells, v.Ints, d.base, uint64(1)<<d.bits-1
	for _, i := range stream.NotNull(&s.scratch, []*vector.Vector{v}, sel) {
		distance := uint64(ints[i] - base)
		if distance-1 >= last {
			return false
		}
		cells[i] |= int32(distance) << (shift & 31)
	}
	return true
}

// placeCodes reports whether it knew every code.
func (d *digit) placeCodes(cells []int32, v *vector.Vector, codes []int32, shift int, sel []int32) bool {
	if dict := v.Dict(); d.dict != dict {
		d.dict, d.ofCode = dict, stream.Sized(d.ofCode, dict.Len()+1)
		clear(d.ofCode)
	}
	var missing int32
	ofCode := d.ofCode
	for _, i := range sel {
		number := ofCode[codes[i]]
		cells[i] |= number << (shift & 31)
		missing |= number - 1
	}
	return missing >= 0
}

// learn numbers the values of the codes that have no number. Null is a value here.
func (d *digit) learn(v *vector.Vector, codes, sel []int32) {
	if d.encoder == nil {
		d.encoder = NewEncoder([]types.Type{v.Type})
	}
	d.firsts, d.col[0] = claim(d.firsts[:0], d.ofCode, codes, sel), v
	d.ids = d.values.Add(d.ids, d.encoder.Encode(d.col[:], d.firsts), d.firsts)
	for _, i := range d.firsts {
		d.ofCode[codes[i]] = d.ids[i] + 1
	}
}

// claim appends the first position of each cell whose number is 0, and makes that number -1.
func claim(firsts, numbers, cells, sel []int32) []int32 {
	for _, i := range sel {
		if numbers[cells[i]] == 0 {
			numbers[cells[i]], firsts = -1, append(firsts, i)
		}
	}
	return firsts
}

// widen gives the digit room for the selected values, besides those that it had room for.
func (d *digit) widen(v *vector.Vector, sel []int32) {
	if v.Dict() != nil {
		d.bits = bits.Len(uint(d.values.Len()))
		return
	}
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, i := range sel {
		if !v.Nulls[i] {
			least, greatest = min(least, v.Ints[i]), max(greatest, v.Ints[i])
		}
	}
	// The arithmetic wraps, as that of place does.
	if first := d.base + 1; d.bits > 0 {
		least, greatest = min(least, first), max(greatest, d.base+1<<d.bits-1, first)
	}
	width := min(uint64(greatest-least), math.MaxInt64)
	falling := d.bits > 0 && least <= d.base
	d.bits, d.base = max(bits.Len64(width+1), d.bits+1), least-1
	if falling && d.bits < 63 {
		d.base = greatest - (1<<d.bits - 1)
	}
}

func (s *shortcut) footprint() int {
	size := 4 * cap(s.numbers)
	for i := range s.digits {
		size += s.digits[i].values.Footprint() + 4*cap(s.digits[i].ofCode)
	}
	return size
}
