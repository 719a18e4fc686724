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

const (
	// MaxScale is the most digits after the point that scaled integers may have.
	MaxScale = 18
	// numericBytes is the size of a numeric that fits an int64.
	numericBytes = 9
)

// compact is the fields of the compact forms. Codes and units are either the
// vector's own, which are reused, or memory that it must not write to.
type compact struct {
	dict            *Vector
	codes, ownCodes []int32

	units, ownUnits []int64
	scale           int
	// digits has room for the bytes of each position's numeric.
	digits []byte

	data   []byte
	starts []uint32
}

func (c *compact) footprint() int {
	if c == nil {
		return 0
	}
	return 4*cap(c.ownCodes) + 8*cap(c.ownUnits) + cap(c.digits)
}

// start makes n positions of a form, none null.
func (v *Vector) start(n int, f form) {
	v.Reset(0)
	v.form, v.Nulls = f, resize(v.Nulls, n)
	if f != borrowed {
		v.become(f)
	}
}

// become gives the vector a compact form, whose fields the caller sets.
func (v *Vector) become(f form) *compact {
	if v.form, v.pending, v.Bytes = f, true, resize(v.Bytes, v.Len())[:0]; v.compact == nil {
		v.compact = new(compact)
	}
	return v.compact
}

// SetCoded makes each value that is not null an entry of dict. It shares the codes.
// Entries may repeat, and one must not change once a code has referred to it.
func (v *Vector) SetCoded(dict *Vector, codes []int32) {
	c := v.become(coded)
	c.dict, c.codes = dict, codes
}

// SetScaled makes each numeric that is not null an integer over 10^scale. It shares
// the integers, none of which may be math.MinInt64.
func (v *Vector) SetScaled(units []int64, scale int) {
	c := v.become(scaled)
	c.units, c.scale = units, scale
}

// resetCoded makes n coded positions, and returns their codes for the caller to set.
func (v *Vector) resetCoded(n int, dict *Vector) []int32 {
	v.start(n, coded)
	c := v.compact
	c.ownCodes = resize(c.ownCodes, n)
	c.dict, c.codes = dict, c.ownCodes
	return c.codes
}

// resetScaled is resetCoded for scaled integers.
func (v *Vector) resetScaled(n, scale int) []int64 {
	v.start(n, scaled)
	c := v.compact
	c.ownUnits = resize(c.ownUnits, n)
	c.units, c.scale = c.ownUnits, scale
	return c.units
}

// Dict returns the vector's dictionary, or nil if it has none.
func (v *Vector) Dict() *Vector {
	if v.form != coded {
		return nil
	}
	return v.compact.dict
}

// Codes returns the codes of a vector that has a dictionary, at the selected positions.
// A null's is the dictionary's length. They may be in *scratch.
func (v *Vector) Codes(scratch *[]int32, sel []int32) []int32 {
	codes := v.compact.codes
	if !v.HasNulls {
		return codes
	}
	*scratch = resize(*scratch, Span(sel))
	out, null := *scratch, int32(v.compact.dict.Len())
	for _, i := range sel {
		code := codes[i]
		if v.Nulls[i] {
			code = null
		}
		out[i] = code
	}
	return out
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
	out, c := resize(v.Bytes, v.Len()), v.compact
	v.Bytes, v.pending = out, len(sel) < len(out)
	if v.form == scaled && len(c.digits) < numericBytes*len(out) {
		c.digits = make([]byte, numericBytes*cap(out))
	}
	for _, i := range sel {
		switch {
		case v.HasNulls && v.Nulls[i]:
			out[i] = nil
		case v.form == coded:
			out[i] = c.dict.Bytes[c.codes[i]]
		case v.form == spanned:
			out[i] = c.span(int(i))
		default:
			at := numericBytes * i
			out[i] = numeric.AppendScaled(c.digits[at:at:at+numericBytes], c.units[i], c.scale)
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

// pendingAt works out one value of a compact form, without writing to the vector.
// A numeric's bytes go to the arena.
func (v *Vector) pendingAt(i int, arena *Arena) []byte {
	switch c := v.compact; {
	case v.Nulls[i]:
		return nil
	case v.form == coded:
		return c.dict.Bytes[c.codes[i]]
	case v.form == spanned:
		return c.span(i)
	default:
		var digits [numericBytes]byte
		return arena.Copy(numeric.AppendScaled(digits[:0], c.units[i], c.scale))
	}
}

func (c *compact) span(i int) []byte { return c.data[c.starts[i]:c.starts[i+1]:c.starts[i+1]] }

// settle makes the vector plain, in memory that it may write to.
func (v *Vector) settle() {
	if v.form == borrowed {
		v.Ints, v.Floats = append([]int64(nil), v.Ints...), append([]float64(nil), v.Floats...)
	} else if v.pending {
		v.Bytes = resize(v.Bytes, v.Len())
		for i := range v.Bytes {
			v.Bytes[i] = v.pendingAt(i, &v.arena)
		}
	}
	v.form, v.pending = plain, false
}

// Take is Gather, except that codes and scaled integers stay as they are, pending.
func (v *Vector) Take(src *Vector, positions []int32) {
	switch c := src.compact; src.form {
	case coded:
		gather(v.resetCoded(len(positions), c.dict), c.codes, positions)
	case scaled:
		gather(v.resetScaled(len(positions), c.scale), c.units, positions)
	default:
		v.Gather(src, positions)
		return
	}
	v.gatherNulls(0, src, positions)
}

// Refer is Take from a vector that will never change again. Values held as plain
// bytes stay there, with src as their dictionary. It shares the positions.
func (v *Vector) Refer(src *Vector, positions []int32) {
	if src.form != plain || len(src.Bytes) == 0 {
		v.Take(src, positions)
		return
	}
	v.start(len(positions), coded)
	v.SetCoded(src, positions)
	v.gatherNulls(0, src, positions)
}

// Hold is Append for a vector that nothing else fills. It keeps scaled integers as they
// are, pending, for as long as all have one scale.
func (v *Vector) Hold(src *Vector, positions []int32) {
	units, scale := src.Scaled()
	if units != nil && v.Len() == 0 {
		v.resetScaled(0, scale)
	}
	if units == nil || v.form != scaled || v.compact.scale != scale {
		v.Append(src, positions)
		return
	}
	at, c := v.Len(), v.compact
	v.Nulls, c.ownUnits = resize(v.Nulls, at+len(positions)), resize(c.ownUnits, at+len(positions))
	c.units = c.ownUnits
	gather(c.units[at:], units, positions)
	v.gatherNulls(at, src, positions)
}
