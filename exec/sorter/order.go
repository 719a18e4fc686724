package sorter

import (
	"encoding/binary"

	"pghbase/exec/keys"
	"pghbase/internal/vector"
)

// order is keys over normal columns.
type order []Key

func (o order) compare(a []*vector.Vector, i int32, b []*vector.Vector, j int32) int {
	for _, key := range o {
		x, y := a[key.Column], b[key.Column]
		c := keys.Compare(x, i, y, j)
		if c == 0 {
			continue
		}
		reversed := key.Desc
		if x.Nulls[i] || y.Nulls[j] {
			reversed = key.NullsFirst
		}
		if reversed {
			return -c
		}
		return c
	}
	return 0
}

// before appends to out the selected positions whose rows come before the row bound.
func (o order) before(out []int32, cols []*vector.Vector, sel []int32, bound []*vector.Vector) []int32 {
	first := o[0]
	v, limit := cols[first.Column], bound[first.Column]
	plain := len(v.Ints) > 0 && !v.HasNulls && !limit.HasNulls
	for _, i := range sel {
		if plain && v.Ints[i] != limit.Ints[0] {
			if v.Ints[i] < limit.Ints[0] != first.Desc {
				out = append(out, i)
			}
		} else if o.compare(cols, i, bound, 0) < 0 {
			out = append(out, i)
		}
	}
	return out
}

// word orders a value that is not null among those with the same first offset
// bytes, as far as 64 bits can. For bytes it is the next seven and how many are
// left, counting to eight; more reports that equal words may hide a difference.
func (k Key) word(v *vector.Vector, i int32, offset int) (word uint64, more bool) {
	if len(v.Ints) > 0 {
		word = uint64(v.Ints[i]) ^ 1<<63
	} else if b := v.Bytes[i][offset:]; len(b) > wordBytes {
		word, more = binary.BigEndian.Uint64(b)&^0xff|(wordBytes+1), true
	} else {
		word = uint64(len(b))
		for n, c := range b {
			word |= uint64(c) << (56 - 8*n)
		}
	}
	if k.Desc {
		word = ^word
	}
	return word, more
}

const wordBytes = 7
