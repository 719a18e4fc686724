package codec

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"pghbase/internal/pgerr"
	"pghbase/internal/ranges"
	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

// javaForm returns the form that Bytes.toBytes gives a type that is no integer.
// A Java program stores the other types as strings.
func javaForm(t types.Type, o Options) (form, bool) {
	switch {
	case o.Encoding != Bytes:
	case t.OID == types.Bool:
		return javaBool(), true
	case t.OID == types.Float4, t.OID == types.Float8:
		return ieee(int(t.OID.Size())), true
	case t.OID == types.Numeric:
		return bigDecimal(t), true
	case t.OID == types.UUID:
		return form{parse: parseBytes, spellings: []types.Formatter{appendBytes}, listed: true, cover: coverBytes, width: uuidSize, order: sorted}, true
	}
	return form{}, false
}

func appendBigEndian(dst []byte, n uint64, width int) []byte {
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst
}

// signExtend reads one to eight bytes of two's complement.
func signExtend(src []byte) int64 {
	n := int64(int8(src[0]))
	for _, b := range src[1:] {
		n = n<<8 | int64(b)
	}
	return n
}

func twosComplement(t types.Type, o Options) (form, error) {
	width := int(t.OID.Size())
	switch {
	case o.Pad != nil:
		return form{}, errPadded
	case o.Width > width:
		return form{}, invalidOption("%s cannot hold a number of %d bytes", t, o.Width)
	case o.Width != 0:
		width = o.Width
	}
	if o.Reversed {
		// With Java's overflow, MAX_VALUE - n is n with all but its sign bit inverted. The codec inverts them all.
		return integerLayout{width: width}.form(t)
	}
	spell := func(dst []byte, d types.Datum) []byte { return appendBigEndian(dst, uint64(d.Int), width) }
	greatest := int64(math.MaxInt64) >> (64 - 8*width)
	return form{
		width: width, listed: true, order: signed, spellings: []types.Formatter{spell},
		parse: func(buf, src []byte) (types.Datum, []byte, error) { return types.Datum{Int: signExtend(src)}, buf, nil },
		quick: func(src []byte) (int64, bool) { return signExtend(src), true },
		cover: func(iv ranges.Interval) []ranges.Span {
			lo, hi := iv.Ints()
			return appendRun(appendRun(nil, spell, max(lo, 0), min(hi, greatest)), spell, max(lo, -greatest-1), min(hi, -1))
		},
	}, nil
}

// javaBool writes true as Java does, and reads any byte but zero as true.
func javaBool() form {
	return form{
		width:     1,
		spellings: []types.Formatter{func(dst []byte, d types.Datum) []byte { return append(dst, byte(-d.Int)) }},
		parse: func(buf, src []byte) (types.Datum, []byte, error) {
			return types.Datum{Int: int64(min(src[0], 1))}, buf, nil
		},
		cover: func(iv ranges.Interval) (spans []ranges.Span) {
			n := clamp(iv, types.Bool.Type())
			if n.lo == 0 {
				spans = append(spans, ranges.Prefixed([]byte{0}))
			}
			if n.hi == 1 {
				spans = append(spans, ranges.Span{Lo: []byte{1}})
			}
			return spans
		},
	}
}

// ieee is the form of floats. Bytes order each sign's values by magnitude, and
// put the many NaNs of that sign last.
func ieee(width int) form {
	spell := func(dst []byte, d types.Datum) []byte { return appendBigEndian(dst, floatBits(d.Float, width), width) }
	return form{
		width: width, spellings: []types.Formatter{spell},
		parse: func(buf, src []byte) (types.Datum, []byte, error) {
			return types.Datum{Float: floatOf(bigEndian(src), width)}, buf, nil
		},
		cover: func(iv ranges.Interval) []ranges.Span {
			return coverFloats(iv, func(f float64) []byte { return spell(nil, types.Datum{Float: f}) })
		},
	}
}

// floatBits gives NaN the bits that Java does, which are not Go's.
func floatBits(f float64, width int) uint64 {
	switch {
	case math.IsNaN(f) && width == 4:
		return 0x7FC0 << 16
	case math.IsNaN(f):
		return 0x7FF8 << 48
	case width == 4:
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

func floatOf(bits uint64, width int) float64 {
	if width == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func coverFloats(iv ranges.Interval, bits func(float64) []byte) (spans []ranges.Span) {
	lo, hi := math.Inf(-1), math.NaN()
	if iv.Lo.Bounded() {
		lo = iv.Lo.Value.Float
	}
	if iv.Hi.Bounded() {
		hi = iv.Hi.Value.Float
	}
	if math.IsNaN(hi) {
		hi = math.Inf(1)
		spans = append(spans, ranges.Span{Lo: bits(hi), Hi: []byte{0x80}}, ranges.Span{Lo: bits(-hi)})
	}
	if hi >= 0 && !math.IsNaN(lo) {
		spans = append(spans, ranges.Closed(bits(math.Abs(max(lo, 0))), bits(math.Abs(hi))))
	}
	if lo <= 0 {
		spans = append(spans, ranges.Closed(bits(math.Copysign(min(hi, 0), -1)), bits(math.Copysign(lo, -1))))
	}
	return spans
}

const (
	scaleSize = 4
	// maxUnscaledSize is more than the digits of any numeric take.
	maxUnscaledSize = 64 << 10
)

var errBigDecimal = pgerr.New(pgerr.InvalidBinaryRepresentation, "expected the scale and digits of a finite BigDecimal")

// bigDecimal is a scale and then an unscaled integer. It is read by way of text,
// which applies the type's modifier and limits.
func bigDecimal(t types.Type) form {
	parse := types.TextParser(t, nil)
	return form{
		spellings: []types.Formatter{appendBigDecimal},
		parse: func(buf, src []byte) (types.Datum, []byte, error) {
			if len(src) <= scaleSize || len(src) > maxUnscaledSize {
				return types.Null, buf, errBigDecimal
			}
			at, unscaled := len(buf), src[scaleSize:]
			if len(unscaled) <= 8 {
				buf = strconv.AppendInt(buf, signExtend(unscaled), 10)
			} else if n := new(big.Int).SetBytes(unscaled); unscaled[0] < 0x80 {
				buf = n.Append(buf, 10)
			} else {
				buf = n.Sub(n, powerOf256(len(unscaled))).Append(buf, 10)
			}
			buf = strconv.AppendInt(append(buf, 'e'), -signExtend(src[:scaleSize]), 10)
			return parse(buf, buf[at:])
		},
	}
}

func powerOf256(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*n)) }

// appendBigDecimal writes only a scale for NaN and the infinities, which does not read back.
func appendBigDecimal(dst []byte, d types.Datum) []byte {
	dst = appendBigEndian(dst, uint64(numeric.Scale(d.Bytes)), scaleSize)
	if !numeric.IsFinite(d.Bytes) {
		return dst
	}
	n, _ := numeric.Big(d.Bytes)
	size := n.BitLen()/8 + 1
	if n.Sign() < 0 {
		size = new(big.Int).Not(n).BitLen()/8 + 1
		n.Add(n, powerOf256(size))
	}
	dst = slices.Grow(dst, size)[:len(dst)+size]
	n.FillBytes(dst[len(dst)-size:])
	return dst
}
