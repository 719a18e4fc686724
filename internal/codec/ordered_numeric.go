package codec

import (
	"pghbase/internal/ranges"
	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

// The headers of OrderedBytes' numbers. Those of negative ones mirror these around
// orderedZero, and all that follows them is inverted. After a small number's header
// comes minus its exponent, inverted, and after a large one's the exponent itself.
const (
	orderedZero     = 0x15
	orderedSmall    = 0x16
	orderedMedium   = 0x17 // plus an exponent from 1 to maxMedium
	orderedLarge    = 0x22
	orderedInfinity = 0x23
	orderedNaN      = 0x26

	maxMedium     = 10
	orderedDigits = 31
)

func mirrored(header int) int { return 2*orderedZero - header }

// An exponent is one byte up to oneByteMost, two up to twoByteMost, and else three.
const (
	oneByteMost = 240
	twoByteMost = 2287
	threeBytes  = 249
)

func appendExponent(dst []byte, e int) []byte {
	switch {
	case e <= oneByteMost:
		return append(dst, byte(e))
	case e <= twoByteMost:
		return appendBigEndian(dst, uint64(e-oneByteMost+(oneByteMost+1)<<8), 2)
	}
	return appendBigEndian(append(dst, threeBytes), uint64(e-twoByteMost-1), 2)
}

// cutExponent reads an exponent whose bytes are masked. Nothing follows a malformed one.
func cutExponent(src []byte, mask byte) (e int, rest []byte) {
	at := func(i int) int { return int(src[i] ^ mask) }
	switch {
	case len(src) > 0 && at(0) <= oneByteMost:
		return at(0), src[1:]
	case len(src) > 1 && at(0) < threeBytes && at(0)<<8|at(1) > (oneByteMost+1)<<8:
		return (at(0)-oneByteMost-1)<<8 + at(1) + oneByteMost, src[2:]
	case len(src) > 2 && at(0) == threeBytes:
		return at(1)<<8 + at(2) + twoByteMost + 1, src[3:]
	}
	return 0, nil
}

func orderedNumeric(t types.Type) form {
	return form{
		listed: true, order: lexical, shapes: numericShapes, spellings: []types.Formatter{appendOrderedNumeric},
		parse: func(buf, src []byte) (types.Datum, []byte, error) { return parseOrderedNumeric(buf, src, t) },
		cover: func(iv ranges.Interval) []ranges.Span {
			return []ranges.Span{spanBetween(iv, appendOrderedNumeric, appendOrderedNumeric)}
		},
	}
}

func appendOrderedNumeric(dst []byte, d types.Datum) []byte {
	switch sign := numeric.Sign(d.Bytes); {
	case numeric.IsNaN(d.Bytes):
		return append(dst, orderedNaN)
	case sign == 0, numeric.IsInf(d.Bytes):
		return append(dst, byte(orderedZero+sign*(orderedInfinity-orderedZero)))
	}
	c, at := centimalOf(d.Bytes), len(dst)
	switch {
	case c.exponent <= 0:
		dst = appendExponent(append(dst, orderedSmall), -c.exponent)
		invert(dst[at+1:])
	case c.exponent <= maxMedium:
		dst = append(dst, byte(orderedMedium+c.exponent))
	default:
		dst = appendExponent(append(dst, orderedLarge), c.exponent)
	}
	for _, digit := range c.digits {
		dst = append(dst, 2*digit+1)
	}
	if dst[len(dst)-1]--; c.negative {
		dst[at] = byte(mirrored(int(dst[at])))
		invert(dst[at+1:])
	}
	return dst
}

var errOrderedNumeric = malformed("expected a number of OrderedBytes").WithHint(`Check the column's type, and its option "order".`)

func parseOrderedNumeric(buf, src []byte, t types.Type) (types.Datum, []byte, error) {
	if len(src) == 1 && src[0] != orderedZero {
		return parseNotFinite(buf, int(src[0]), t)
	}
	if len(src) == 1 {
		return centimal{}.read(buf, t, orderedDigits)
	}
	exponent, mask, mantissa := cutMagnitude(src)
	if len(mantissa) == 0 || len(mantissa) > maxCentimals {
		return types.Null, buf, errOrderedNumeric
	}
	var digits [maxCentimals]byte
	for i, b := range mantissa {
		if digits[i] = (b ^ mask) / 2; (b^mask)%2 == 0 != (i == len(mantissa)-1) {
			return types.Null, buf, errOrderedNumeric
		}
	}
	return centimal{mask != 0, exponent, digits[:len(mantissa)]}.read(buf, t, orderedDigits)
}

// cutMagnitude reads what comes before the digits of a number, which mask turns
// into those of a positive one. There are no digits if it is malformed.
func cutMagnitude(src []byte) (exponent int, mask byte, digits []byte) {
	if len(src) == 0 {
		return 0, 0, nil
	}
	header := int(src[0])
	if header < orderedZero {
		header, mask = mirrored(header), 0xFF
	}
	switch {
	case header == orderedSmall:
		exponent, digits = cutExponent(src[1:], ^mask)
		return -exponent, mask, digits
	case header == orderedLarge:
		if exponent, digits = cutExponent(src[1:], mask); exponent > maxMedium {
			return exponent, mask, digits
		}
	case orderedMedium < header && header < orderedLarge:
		return header - orderedMedium, mask, src[1:]
	}
	return 0, 0, nil
}

func parseNotFinite(buf []byte, header int, t types.Type) (types.Datum, []byte, error) {
	at := len(buf)
	switch header {
	case orderedNaN:
		buf = numeric.AppendNaN(buf)
	case orderedInfinity, mirrored(orderedInfinity):
		buf = numeric.AppendInf(buf, header-orderedZero)
	default:
		return types.Null, buf, errOrderedNumeric
	}
	return t.Fit(buf, types.Datum{Bytes: buf[at:]}, false)
}

var numericShapes = func() []shape {
	even := bytesWhere(func(b int) bool { return b%2 == 0 })
	positive := []shape{{lead: []*byteSet{bytesBetween(orderedMedium, orderedLarge-1)}, stop: even}}
	for _, exponent := range [][]*byteSet{
		{bytesBetween(0, oneByteMost)}, {bytesBetween(oneByteMost+1, threeBytes-1), anyByte}, {oneByte(threeBytes), anyByte, anyByte},
	} {
		positive = append(positive,
			shape{append([]*byteSet{oneByte(orderedSmall)}, shape{lead: exponent}.inverted().lead...), even},
			shape{append([]*byteSet{oneByte(orderedLarge)}, exponent...), even})
	}
	alone := bytesWhere(func(b int) bool {
		return b == orderedZero || b == orderedNaN || b == orderedInfinity || b == mirrored(orderedInfinity)
	})
	all := append(positive, shape{lead: []*byteSet{alone}})
	for _, s := range positive {
		negative := s.inverted()
		negative.lead[0] = bytesWhere(func(b int) bool { return b < orderedZero && s.lead[0][mirrored(b)] })
		all = append(all, negative)
	}
	return all
}()
