package numeric

import (
	"encoding/binary"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// PostgreSQL sends a numeric as groups of four digits, aligned at the point. A
// group's weight is its power of 10,000.
const (
	groupDigits = 4
	wireHeader  = 8

	wireNegative = 0x4000
	wireNaN      = 0xC000
	wireInf      = 0xD000
	wireNegInf   = 0xF000
	// wireInfScale is what PostgreSQL happens to send as an infinity's scale.
	wireInfScale = 0x20
)

// group returns the group of a weight in 0.digits * 10^point.
func group(digits []byte, point, weight int) (g int) {
	end := point - groupDigits*weight
	for i := end - groupDigits; i < end; i++ {
		g *= 10
		if i >= 0 && i < len(digits) {
			g += int(digits[i] - '0')
		}
	}
	return g
}

// leadingGroup returns the first group that is not zero, and its weight.
func leadingGroup(v []byte) (weight, first int) {
	if !IsFinite(v) || Sign(v) == 0 {
		return 0, 0
	}
	var buf digitBuffer
	digits, point := significant(buf[:0], v)
	weight = (point - 1) >> 2
	return weight, group(digits, point, weight)
}

// AppendBinary appends v in the protocol's binary format.
func AppendBinary(dst, v []byte) []byte {
	switch v[0] {
	case tagNaN:
		return appendWords(dst, 0, 0, wireNaN, 0)
	case tagInf:
		return appendWords(dst, 0, 0, wireInf, wireInfScale)
	case tagNegInf:
		return appendWords(dst, 0, 0, wireNegInf, wireInfScale)
	}
	var buf digitBuffer
	digits, point := significant(buf[:0], v)
	if len(digits) == 0 {
		return appendWords(dst, 0, 0, 0, Scale(v))
	}
	first, last, sign := (point-1)>>2, (point-len(digits))>>2, 0
	if Sign(v) < 0 {
		sign = wireNegative
	}
	dst = appendWords(dst, first-last+1, first, sign, Scale(v))
	for weight := first; weight >= last; weight-- {
		dst = appendWords(dst, group(digits, point, weight))
	}
	return dst
}

func appendWords(dst []byte, words ...int) []byte {
	for _, w := range words {
		dst = binary.BigEndian.AppendUint16(dst, uint16(w))
	}
	return dst
}

// BinarySize is the length of the binary value that starts src, as far as src tells.
func BinarySize(src []byte) int {
	if len(src) < wireHeader {
		return wireHeader
	}
	return wireHeader + 2*int(binary.BigEndian.Uint16(src))
}

// ParseBinary appends the value of src, which is BinarySize(src) bytes long.
func ParseBinary(dst, src []byte) ([]byte, error) {
	word := func(i int) int { return int(binary.BigEndian.Uint16(src[2*i:])) }
	groups, weight, sign, scale := word(0), int(int16(word(1))), word(2), word(3)
	switch {
	case sign == wireNaN:
		return AppendNaN(dst), nil
	case sign == wireInf:
		return AppendInf(dst, 1), nil
	case sign == wireNegInf:
		return AppendInf(dst, -1), nil
	case sign != 0 && sign != wireNegative:
		return dst, invalidBinary("sign")
	case scale > MaxScale:
		return dst, invalidBinary("scale")
	}
	var buf digitBuffer
	digits := buf[:0]
	for i := range groups {
		if word(4+i) > 9999 {
			return dst, invalidBinary("digit")
		}
		digits = ascii.AppendPadded(digits, int64(word(4+i)), groupDigits)
	}
	// Digits beyond the scale are dropped, and missing ones are zero.
	n := max(groupDigits*(weight+1)+scale, 0)
	digits = ascii.AppendRepeat(digits, '0', n-len(digits))
	return appendDigits(dst, digits[:n], sign == wireNegative, scale)
}

func invalidBinary(part string) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}

// The first byte of a key.
const (
	keyNegInf = iota + 1
	keyNegative
	keyZero
	keyPositive
	keyInf
	keyNaN
)

// AppendKey appends bytes that order as values do and ignore the scale. After
// the class of the value come the point's position in three bytes, pairs of
// digits as 1 to 100, and a zero; a negative value has those inverted.
func AppendKey(dst, v []byte) []byte {
	switch {
	case IsNaN(v):
		return append(dst, keyNaN)
	case v[0] == tagInf:
		return append(dst, keyInf)
	case v[0] == tagNegInf:
		return append(dst, keyNegInf)
	case Sign(v) == 0:
		return append(dst, keyZero)
	}
	var buf digitBuffer
	digits, point := significant(buf[:0], v)
	class, flip := byte(keyPositive), byte(0)
	if Sign(v) < 0 {
		class, flip = keyNegative, 0xFF
	}
	point += 1 << 23
	dst = append(dst, class, byte(point>>16)^flip, byte(point>>8)^flip, byte(point)^flip)
	for i := 0; i < len(digits); i += 2 {
		pair := 10*(digits[i]-'0') + 1
		if i+1 < len(digits) {
			pair += digits[i+1] - '0'
		}
		dst = append(dst, pair^flip)
	}
	return append(dst, flip)
}
