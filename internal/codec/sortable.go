package codec

import (
	"encoding/binary"
	"math"

	"pghbase/internal/ranges"
	"pghbase/internal/types"
)

// The forms here are binary numbers whose bytes sort as they do.

// integerLayout is how many bytes an integer takes, and whether it can be negative.
type integerLayout struct {
	width    int
	unsigned bool
}

func bigEndian(src []byte) (n uint64) {
	switch len(src) {
	case 8:
		return binary.BigEndian.Uint64(src)
	case 4:
		return uint64(binary.BigEndian.Uint32(src))
	}
	for _, b := range src {
		n = n<<8 | uint64(b)
	}
	return n
}

var errNegative = malformed("an unsigned type cannot hold a negative value")

// form is two's complement with the sign bit flipped or, if unsigned, clear.
func (l integerLayout) form(t types.Type) (form, error) {
	if l.width > int(t.OID.Size()) {
		return form{}, invalidOption("%s cannot hold a number of %d bytes", t, l.width)
	}
	greatest := int64(math.MaxInt64) >> (64 - 8*l.width)
	least := -greatest - 1
	if l.unsigned {
		least = 0
	}
	return offsetBinary(l.width, least, greatest, errNegative), nil
}

// offsetBinary is the form of the integers from least to greatest, counted from least.
func offsetBinary(width int, least, greatest int64, outside error) form {
	spell := func(dst []byte, d types.Datum) []byte { return appendBigEndian(dst, uint64(d.Int-least), width) }
	most := uint64(greatest - least)
	return form{
		width: width, listed: true, order: sorted, spellings: []types.Formatter{spell},
		parse: func(buf, src []byte) (types.Datum, []byte, error) {
			if bigEndian(src) > most {
				return types.Null, buf, outside
			}
			return types.Datum{Int: int64(bigEndian(src)) + least}, buf, nil
		},
		quick: func(src []byte) (int64, bool) {
			n := bigEndian(src)
			return int64(n) + least, n <= most
		},
		cover: func(iv ranges.Interval) []ranges.Span {
			lo, hi := iv.Ints()
			return appendRun(nil, spell, max(lo, least), min(hi, greatest))
		},
	}
}

var errNaN = malformed("expected a number, or the one NaN that Java writes")

// sortableFloat is IEEE 754 with the sign bit flipped, and the other bits too if it
// was set, plus a bias. Zero has two spellings, side by side.
func sortableFloat(width int, bias uint64) form {
	sign, nan := uint64(1)<<(8*width-1), floatBits(math.NaN(), width)
	spell := func(dst []byte, d types.Datum) []byte {
		bits := floatBits(d.Float, width)
		if bits ^= sign; bits&sign == 0 {
			bits ^= sign - 1
		}
		return appendBigEndian(dst, bits+bias, width)
	}
	withZero := func(zero float64) types.Formatter {
		return func(dst []byte, d types.Datum) []byte {
			if d.Float == 0 {
				d.Float = zero
			}
			return spell(dst, d)
		}
	}
	lowest, highest := withZero(math.Copysign(0, -1)), withZero(0)
	return form{
		width: width, listed: true, order: sorted, spellings: []types.Formatter{spell, lowest, highest},
		parse: func(buf, src []byte) (types.Datum, []byte, error) {
			bits := (bigEndian(src) - bias) & (sign<<1 - 1)
			if bits ^= sign; bits&sign != 0 {
				bits ^= sign - 1
			}
			f := floatOf(bits, width)
			if math.IsNaN(f) && bits != nan {
				return types.Null, buf, errNaN
			}
			return types.Datum{Float: f}, buf, nil
		},
		cover: func(iv ranges.Interval) []ranges.Span { return []ranges.Span{spanBetween(iv, lowest, highest)} },
	}
}

// spanBetween spans an interval of a form that sorts, given the least and the greatest spelling of a value.
func spanBetween(iv ranges.Interval, least, greatest types.Formatter) (s ranges.Span) {
	if iv.Lo.Bounded() {
		s.Lo = least(nil, iv.Lo.Value)
	}
	switch iv.Hi.Side {
	case ranges.Below:
		s.Hi = least([]byte{}, iv.Hi.Value)
	case ranges.Above:
		s.Hi = ranges.After(greatest(nil, iv.Hi.Value))
	}
	return s
}

var errBeforeEpoch = malformed("a reversed number cannot be negative")

// reversed is the form of integers that are stored, in the form f, as Long.MAX_VALUE less the value.
func reversed(f form) form {
	parse, spell, cover := f.parse, f.spellings[0], f.cover
	f.quick, f.pattern, f.backwards = nil, nil, true
	f.parse = func(buf, src []byte) (types.Datum, []byte, error) {
		d, buf, err := parse(buf, src)
		if err == nil && d.Int < 0 {
			err = errBeforeEpoch
		}
		return types.Datum{Int: math.MaxInt64 - d.Int}, buf, err
	}
	f.spellings = []types.Formatter{func(dst []byte, d types.Datum) []byte {
		return spell(dst, types.Datum{Int: math.MaxInt64 - d.Int})
	}}
	if cover != nil {
		f.cover = func(iv ranges.Interval) []ranges.Span {
			lo, hi := iv.Ints()
			if hi < 0 {
				return nil
			}
			return cover(ranges.Between(types.Datum{Int: math.MaxInt64 - hi}, types.Datum{Int: math.MaxInt64 - max(lo, 0)}))
		}
	}
	return f
}
