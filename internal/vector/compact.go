package vector

import "pghbase/internal/types/numeric"

// form says where a vector's values come from.
//
// Values held as bytes may have a compact form: codes into a dictionary, the integers
// of a numeric, or spans of one string. They then start out pending: Bytes is not filled
// in until Expand, which nobody calls for a column that is only filtered, grouped or
// added up. Pending vectors go only to code that has asked for them. To all other code
// an expanded vector is like any other, and a method that changes a value drops the form.
// Nulls is never pending, and overrides the form.
type form uint8

const (
	plain form = iota
	// borrowed is Ints or Floats that belong to a Column.
	borrowed
	coded
	scaled
	spanned
)

// MaxScale is the most digits after the point that scaled integers may have.
const MaxScale = 18

// compact is the fields of the compact forms. Its buffers are reused.
type compact struct {
	dict  *Vector
	codes []int32

	// units is either ownUnits or part of a Column.
	units, ownUnits []int64
	scale           int
	// digits has room for the bytes of each position's numeric.
	digits []byte

	data   []byte
	starts []uint32
}

// start makes n positions of a form, none null.
func (v *Vector) start(n int, f form) {
	v.Reset(0)
	v.form, v.Nulls = f, resize(v.Nulls, n)
	if f == borrowed {
		return
	}
	if v.pending, v.Bytes = true, resize(v.Bytes, n)[:0]; v.compact == nil {
		v.compact = new(compact)
	}
}

// ResetCoded makes n pending positions, and returns their codes for the caller to set.
// An entry of dict must not change once a code has referred to it. Entries may repeat.
func (v *Vector) ResetCoded(n int, dict *Vector) []int32 {
	v.start(n, coded)
	c := v.compact
	c.dict, c.codes = dict, resize(c.codes, n)
	return c.codes
}

// ResetScaled makes n pending numerics of one scale, and returns their integers for the
// caller to set, to anything but math.MinInt64.
func (v *Vector) ResetScaled(n, scale int) []int64 {
	v.start(n, scaled)
	c := v.compact
	c.ownUnits = resize(c.ownUnits, n)
	c.units, c.scale = c.ownUnits, scale
	return c.units
}

// Coded returns the vector's dictionary and each position's code, or nil if it has none.
func (v *Vector) Coded() (dict *Vector, codes []int32) {
	if v.form != coded {
		return nil, nil
	}
	return v.compact.dict, v.compact.codes
}

// Scaled returns each numeric times 10^scale, or nil if the vector does not have those.
func (v *Vector) Scaled() (units []int64, scale int) {
	if v.form != scaled {
		return nil, 0
	}
	return v.compact.units, v.compact.scale
}

// Expand fills in Bytes at the selected positions, if they are pending. It changes no
// value, so it may be called by whoever has been handed the vector.
func (v *Vector) Expand(sel []int32) {
	if v.pending {
		v.expand(sel)
	}
}

func (v *Vector) expand(sel []int32) {
	out, c := v.Bytes[:v.Len()], v.compact
	v.Bytes, v.pending = out, len(sel) < len(out)
	switch v.form {
	case coded:
		entries, codes := c.dict.Bytes, c.codes
		for _, i := range sel {
			out[i] = entries[codes[i]]
		}
	case spanned:
		for _, i := range sel {
			out[i] = c.span(int(i))
		}
	default:
		for _, i := range sel {
			out[i] = c.numeric(int(i))
		}
	}
}

// Expand expands each column at the batch's rows.
func (b *Batch) Expand() { Expand(b.Cols, b.Sel) }

// Expand expands some vectors.
func Expand(cols []*Vector, sel []int32) {
	for _, v := range cols {
		v.Expand(sel)
	}
}

// pendingAt works out one value of a compact form.
func (v *Vector) pendingAt(i int) []byte {
	switch c := v.compact; v.form {
	case coded:
		return c.dict.Bytes[c.codes[i]]
	case spanned:
		return c.span(i)
	default:
		return c.numeric(i)
	}
}

func (c *compact) span(i int) []byte { return c.data[c.starts[i]:c.starts[i+1]:c.starts[i+1]] }

func (c *compact) numeric(i int) []byte {
	const size = 9 // a scale and an int64
	if len(c.digits) < size*len(c.units) {
		c.digits = make([]byte, size*max(len(c.units), min(2*len(c.digits)/size, BatchSize)))
	}
	return numeric.AppendScaled(c.digits[size*i:size*i:size*(i+1)], c.units[i], c.scale)
}

// settle makes the vector plain, in memory that it may write to.
func (v *Vector) settle() {
	if v.form == borrowed {
		v.Ints, v.Floats = append([]int64(nil), v.Ints...), append([]float64(nil), v.Floats...)
	} else if v.pending {
		v.Bytes = v.Bytes[:v.Len()]
		for i := range v.Bytes {
			v.Bytes[i] = v.pendingAt(i)
		}
	}
	v.form, v.pending = plain, false
}

// Take is Gather, except that codes and scaled integers stay as they are, pending.
func (v *Vector) Take(src *Vector, positions []int32) {
	switch c := src.compact; src.form {
	case coded:
		gather(v.ResetCoded(len(positions), c.dict), c.codes, positions)
	case scaled:
		gather(v.ResetScaled(len(positions), c.scale), c.units, positions)
	default:
		v.Gather(src, positions)
		return
	}
	v.gatherNulls(0, src, positions)
}
