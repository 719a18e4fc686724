package vector

import "pghbase/internal/types"

// Column is any number of values in little memory, to be read through View by
// many goroutines at once. Nothing changes it. Its values are in one of five forms:
//
//	Ints          a type of that kind
//	Floats        a type of that kind
//	Dict, Codes   any type held as bytes: value i is entry Codes[i] of Dict
//	Data, Starts  any type held as bytes: value i is Data[Starts[i]:Starts[i+1]]
//	Ints, Scale   numeric: value i is Ints[i] / 10^Scale, shown with that scale
//
// A null still has a place in those, and its code must be that of some entry.
type Column struct {
	// Nulls is nil if there are none.
	Nulls  []bool
	Ints   []int64
	Floats []float64
	// Dict is a vector with no compact form. Operators remember their work on its
	// entries for as long as they are shown the same pointer.
	Dict   *Vector
	Codes  []uint16
	Data   []byte
	Starts []uint32
	// Scale is at most MaxScale. A numeric's Ints do not include math.MinInt64.
	Scale int
}

// Footprint is about how many bytes the column holds.
func (c *Column) Footprint() int {
	size := cap(c.Nulls) + 8*(cap(c.Ints)+cap(c.Floats)) + 2*cap(c.Codes) + cap(c.Data) + 4*cap(c.Starts)
	if c.Dict != nil {
		size += c.Dict.Footprint()
	}
	return size
}

// View makes the vector the values from one place of a column up to another. It shares
// the column's memory, and no method of the vector writes to that. Values held as
// bytes are pending.
func (v *Vector) View(c *Column, from, to int) {
	n := to - from
	switch kind := v.Type.Kind(); {
	case kind == types.KindInt:
		v.start(n, borrowed)
		v.Ints = c.Ints[from:to:to]
	case kind == types.KindFloat:
		v.start(n, borrowed)
		v.Floats = c.Floats[from:to:to]
	case c.Dict != nil:
		widen(v.resetCoded(n, c.Dict), c.Codes[from:to])
	case c.Starts != nil:
		v.start(n, spanned)
		v.compact.data, v.compact.starts = c.Data, c.Starts[from:to+1]
	default:
		v.start(n, scaled)
		v.SetScaled(c.Ints[from:to:to], c.Scale)
	}
	if c.Nulls != nil {
		v.HasNulls = true
		copy(v.Nulls, c.Nulls[from:to])
	}
}

func widen(dst []int32, src []uint16) {
	for len(src) >= 8 {
		d, s := (*[8]int32)(dst), (*[8]uint16)(src)
		d[0], d[1], d[2], d[3] = int32(s[0]), int32(s[1]), int32(s[2]), int32(s[3])
		d[4], d[5], d[6], d[7] = int32(s[4]), int32(s[5]), int32(s[6]), int32(s[7])
		dst, src = dst[8:], src[8:]
	}
	for i, code := range src {
		dst[i] = int32(code)
	}
}
