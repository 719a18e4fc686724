// Package vector holds columns of values, and the batches of them that flow
// between operators.
//
// A batch carries a selection: the positions that hold its rows. Code reads and
// writes only selected positions, so a filter or a CASE branch copies nothing.
package vector

import (
	"slices"

	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

// Vector is a column of one type. Only the slice of the type's kind is in use.
type Vector struct {
	Type   types.Type
	Ints   []int64
	Floats []float64
	// Bytes may point into the vector's own arena or into memory that whoever
	// filled it keeps alive, such as a reply from HBase. They are never changed in place.
	Bytes [][]byte
	// Nulls is as long as the values. It is all false unless HasNulls.
	Nulls    []bool
	HasNulls bool
	// Const promises that all positions hold the same value.
	Const bool

	form    form
	pending bool
	compact *compact
	arena   Arena
}

// New returns an empty vector.
func New(t types.Type) *Vector { return &Vector{Type: t} }

// Len is the number of positions.
func (v *Vector) Len() int { return len(v.Nulls) }

// Reset makes n positions, none null and with any contents, and reuses the arena.
func (v *Vector) Reset(n int) {
	if v.HasNulls {
		clear(v.Nulls)
	}
	if v.form == borrowed {
		v.Ints, v.Floats = nil, nil
	}
	v.HasNulls, v.Const, v.form, v.pending = false, false, plain, false
	v.arena.Reset()
	v.Nulls = v.Nulls[:0]
	v.Resize(n)
}

// Resize grows the vector to n positions, keeping those it has.
func (v *Vector) Resize(n int) {
	if v.form != plain {
		v.settle()
	}
	v.Nulls = resize(v.Nulls, n)
	switch v.Type.Kind() {
	case types.KindInt:
		v.Ints = resize(v.Ints, n)
	case types.KindFloat:
		v.Floats = resize(v.Floats, n)
	case types.KindBytes:
		v.Bytes = resize(v.Bytes, n)
	}
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, n-len(s))
	}
	return s[:n]
}

// SetNull makes position i null.
func (v *Vector) SetNull(i int) { v.Nulls[i], v.HasNulls = true, true }

// Keep copies b into the vector's arena, where it lasts until Reset.
func (v *Vector) Keep(b []byte) []byte { return v.arena.Copy(b) }

// Get returns the value at position i, without copying its bytes.
func (v *Vector) Get(i int) types.Datum {
	if v.Nulls[i] {
		return types.Null
	}
	switch v.Type.Kind() {
	case types.KindInt:
		return types.Datum{Int: v.Ints[i]}
	case types.KindFloat:
		return types.Datum{Float: v.Floats[i]}
	}
	if v.pending {
		return types.Datum{Bytes: v.pendingAt(i, new(Arena))}
	}
	return types.Datum{Bytes: v.Bytes[i]}
}

// Set stores d at position i, copying its bytes.
func (v *Vector) Set(i int, d types.Datum) {
	if d.Null {
		v.SetNull(i)
		return
	}
	if v.form != plain {
		v.settle()
	}
	v.Nulls[i] = false
	switch v.Type.Kind() {
	case types.KindInt:
		v.Ints[i] = d.Int
	case types.KindFloat:
		v.Floats[i] = d.Float
	case types.KindBytes:
		v.Bytes[i] = v.Keep(d.Bytes)
	}
}

// Fill makes the vector n copies of d, sharing d's bytes.
func (v *Vector) Fill(n int, d types.Datum) {
	v.Reset(n)
	v.Const, v.HasNulls = true, d.Null
	fill(v.Nulls, d.Null)
	fill(v.Ints, d.Int)
	fill(v.Floats, d.Float)
	fill(v.Bytes, d.Bytes)
}

// FillScaled is Fill, and gives a numeric its scaled integer as well, if it has one.
func (v *Vector) FillScaled(n int, d types.Datum) {
	v.Fill(n, d)
	if v.Type.OID != types.Numeric {
		return
	}
	if units, scale, ok := numeric.Small(d.Bytes); ok && scale <= MaxScale {
		v.SetScaled(slices.Repeat([]int64{units}, n), scale)
		v.Bytes, v.pending = v.Bytes[:n], false
	}
}

func fill[T any](s []T, x T) {
	for i := range s {
		s[i] = x
	}
}

// Gather makes the vector src's values at the positions, in that order, sharing
// src's bytes.
func (v *Vector) Gather(src *Vector, positions []int32) {
	v.Reset(len(positions))
	v.gather(0, src, positions)
}

// Append adds src's values at the positions, copying their bytes.
func (v *Vector) Append(src *Vector, positions []int32) {
	at := v.Len()
	v.Resize(at + len(positions))
	v.gather(at, src, positions)
	if v.Type.Kind() != types.KindBytes {
		return
	}
	for i := at; i < len(v.Bytes); i++ {
		if v.Nulls[i] {
			v.Bytes[i] = nil
		} else {
			v.Bytes[i] = v.Keep(v.Bytes[i])
		}
	}
}

func (v *Vector) gatherNulls(at int, src *Vector, positions []int32) {
	if src.HasNulls {
		v.HasNulls = true
		gather(v.Nulls[at:], src.Nulls, positions)
	}
}

func (v *Vector) gather(at int, src *Vector, positions []int32) {
	v.gatherNulls(at, src, positions)
	if src.pending {
		for to, from := range positions {
			v.Bytes[at+to] = src.pendingAt(int(from), &v.arena)
		}
		return
	}
	switch v.Type.Kind() {
	case types.KindInt:
		gather(v.Ints[at:], src.Ints, positions)
	case types.KindFloat:
		gather(v.Floats[at:], src.Floats, positions)
	case types.KindBytes:
		gather(v.Bytes[at:], src.Bytes, positions)
	}
}

func gather[T any](dst, src []T, positions []int32) {
	dst = dst[:len(positions)]
	for to, from := range positions {
		dst[to] = src[from]
	}
}

// Footprint is about how many bytes the vector holds.
func (v *Vector) Footprint() int {
	const sliceHeader = 24
	return cap(v.Nulls) + 8*(cap(v.Ints)+cap(v.Floats)) + sliceHeader*cap(v.Bytes) + v.arena.Footprint() + v.compact.footprint()
}
