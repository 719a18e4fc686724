package numeric

import (
	"bytes"
	"math"
	"math/big"
	"strconv"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// maxSmallDigits is how many digits always fit an int64.
const maxSmallDigits = 18

// Parse appends the value that src spells.
func Parse(dst, src []byte) ([]byte, error) {
	negative, s := ascii.CutSign(src)
	if len(s) > maxSmallDigits+1 {
		return parseAny(dst, src)
	}
	var c int64
	point := -1
	for i, b := range s {
		switch {
		case ascii.IsDigit(b):
			c = 10*c + int64(b-'0')
		case b == '.' && point < 0:
			point = i
		default:
			return parseAny(dst, src)
		}
	}
	digits, scale := len(s), 0
	if point >= 0 {
		digits, scale = len(s)-1, len(s)-1-point
	}
	if digits == 0 || digits > maxSmallDigits {
		return parseAny(dst, src)
	}
	if negative {
		c = -c
	}
	return appendSmall(dst, c, scale), nil
}

func parseAny(dst, src []byte) ([]byte, error) {
	trimmed := ascii.TrimSpace(src)
	negative, s := ascii.CutSign(trimmed)
	switch {
	case ascii.EqualFold(trimmed, "nan"):
		return AppendNaN(dst), nil
	case ascii.EqualFold(s, "infinity") || ascii.EqualFold(s, "inf"):
		if negative {
			return AppendInf(dst, -1), nil
		}
		return AppendInf(dst, 1), nil
	}
	whole, s := ascii.CutDigits(s)
	var fraction []byte
	if len(s) > 0 && s[0] == '.' {
		fraction, s = ascii.CutDigits(s[1:])
	}
	exponent, s := cutExponent(s)
	if len(whole)+len(fraction) == 0 || len(s) > 0 {
		return dst, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, string(src))
	}
	if magnitude(exponent) >= math.MaxInt32/2 {
		return dst, errOverflow
	}
	var buf digitBuffer
	return appendDigits(dst, append(append(buf[:0], whole...), fraction...), negative, len(fraction)-int(exponent))
}

// cutExponent takes an exponent off the front of s, if one is there.
func cutExponent(s []byte) (exponent int64, rest []byte) {
	if len(s) == 0 || ascii.Lower(s[0]) != 'e' {
		return 0, s
	}
	exponent, rest, ok := ascii.CutInt(ascii.TrimLeftSpace(s[1:]))
	if !ok {
		return 0, s
	}
	return exponent, rest
}

// appendDigits appends the value of a coefficient written in decimal.
func appendDigits(dst, digits []byte, negative bool, scale int) ([]byte, error) {
	digits = bytes.TrimLeft(digits, "0")
	if scale > MaxScale || (len(digits) > 0 && len(digits)-scale > MaxWholeDigits) {
		return dst, errOverflow
	}
	const maxWideDigits = 38
	if len(digits)+max(-scale, 0) <= maxWideDigits || len(digits) == 0 {
		var m uint128
		for _, b := range digits {
			m, _ = m.scaleUp(1)
			m = m.plus(uint128{lo: uint64(b - '0')})
		}
		m, _ = m.scaleUp(min(-scale, maxWideDigits))
		return appendWide(dst, m, negative, max(scale, 0)), nil
	}
	c, _ := new(big.Int).SetString(string(digits), 10)
	if negative {
		c.Neg(c)
	}
	return AppendBig(dst, c, scale)
}

// digitBuffer holds the digits of any 128-bit coefficient.
type digitBuffer [40]byte

// coefficientDigits appends the digits of a finite value's coefficient.
func coefficientDigits(dst, v []byte) []byte {
	if m, ok := wide(v); ok {
		return m.appendDigits(dst)
	}
	return append(dst, new(big.Int).SetBytes(v[bigHeader:]).Text(10)...)
}

// significant returns a finite value as 0.digits * 10^point, with no zero at
// either end of the digits. Zero has none.
func significant(buf, v []byte) (digits []byte, point int) {
	digits = coefficientDigits(buf, v)
	if digits[0] == '0' {
		return nil, 0
	}
	return bytes.TrimRight(digits, "0"), len(digits) - Scale(v)
}

// wholeDigits is the n for which 10^(n-1) <= |v| < 10^n.
func wholeDigits(v []byte) int {
	var buf digitBuffer
	_, point := significant(buf[:0], v)
	return point
}

// AppendText appends v as PostgreSQL prints it.
func AppendText(dst, v []byte) []byte {
	switch v[0] {
	case tagNaN:
		return append(dst, "NaN"...)
	case tagInf:
		return append(dst, "Infinity"...)
	case tagNegInf:
		return append(dst, "-Infinity"...)
	}
	var buf digitBuffer
	digits, scale := coefficientDigits(buf[:0], v), Scale(v)
	if Sign(v) < 0 {
		dst = append(dst, '-')
	}
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	default:
		return append(ascii.AppendRepeat(append(dst, "0."...), '0', -whole), digits...)
	}
}

// AppendFloat appends a float of 32 or 64 bits, keeping the 6 or 15 digits that
// PostgreSQL's casts keep.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	digits := 15
	if bitSize == 32 {
		digits = 6
	}
	var buf digitBuffer
	dst, _ = Parse(dst, strconv.AppendFloat(buf[:0], f, 'g', digits, 64)) // every float is in range
	return dst
}

// Float converts to the nearest float of 32 or 64 bits.
func Float(v []byte, bitSize int) (float64, error) {
	if c, scale, ok := Small(v); ok && bitSize == 64 && magnitude(c) <= 1<<53 && scale <= maxPow10 {
		return float64(c) / float64(pow10[scale]), nil // both are exact, so this rounds once
	}
	var buf digitBuffer
	text := AppendText(buf[:0], v)
	f, err := strconv.ParseFloat(string(text), bitSize)
	if err == nil && (f != 0 || Sign(v) == 0) {
		return f, nil
	}
	name := "double precision"
	if bitSize == 32 {
		name = "real"
	}
	return 0, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, string(text), name)
}

// Int64 rounds to an integer. It is not ok if v is not finite or is out of range.
func Int64(v []byte) (n int64, ok bool) {
	var buf [24]byte
	v, err := Round(buf[:0], v, 0)
	if err != nil {
		return 0, false
	}
	if c, _, ok := Small(v); ok {
		return c, true
	}
	m, ok := wide(v)
	return math.MinInt64, ok && Sign(v) < 0 && m == uint128{lo: 1 << 63}
}

// AppendScientific appends a finite value as 1.23e+04, with a number of digits after the point.
func AppendScientific(dst, v []byte, scale int) []byte {
	exponent := 0
	if Sign(v) != 0 {
		exponent = wholeDigits(v) - 1
	}
	c, from := Big(v)
	mantissa, _ := AppendBig(nil, rescale(c, from+exponent, scale, halfUp), scale) // it is at most 10
	dst = append(AppendText(dst, mantissa), 'e')
	if exponent >= 0 {
		dst = append(dst, '+')
	}
	return ascii.AppendPadded(dst, int64(exponent), 2)
}
