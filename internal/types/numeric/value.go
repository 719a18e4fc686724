// Package numeric is PostgreSQL's exact decimal type, held as bytes.
//
// A finite value is an integer coefficient and a display scale: 1.50 is 150
// with scale 2. The first byte says which form follows:
//
//	0 to 127    that scale, then the coefficient as a little-endian int64
//	0xF0, 0xF1  positive, negative: a little-endian uint16 scale, then the big-endian magnitude
//	0xF2..0xF4  -Infinity, Infinity, NaN, and nothing more
//
// A value that fits the first form always has it, and arithmetic on such values
// does not allocate. These bytes are stored, so the forms may only be added to.
//
// Functions append their result to dst. An argument may lie in dst's spare capacity.
package numeric

import (
	"encoding/binary"
	"math"
	"math/big"

	"pghbase/internal/pgerr"
)

const (
	maxSmallScale = 127
	smallSize     = 9
	bigHeader     = 3

	tagPositive = 0xF0
	tagNegative = 0xF1
	tagNegInf   = 0xF2
	tagInf      = 0xF3
	tagNaN      = 0xF4

	// MaxWholeDigits limits the digits before the point.
	MaxWholeDigits = 131072
	// MaxScale limits the digits after it.
	MaxScale = 16383
	// MaxPrecision limits a declared precision, and the scale of an inexact result.
	MaxPrecision = 1000
)

var (
	errOverflow       = pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
	errDivisionByZero = pgerr.New(pgerr.DivisionByZero, "division by zero")
)

// Small returns the coefficient and scale of a value in the int64 form. The
// coefficient is never math.MinInt64.
func Small(v []byte) (coefficient int64, scale int, ok bool) {
	if len(v) != smallSize || v[0] > maxSmallScale {
		return 0, 0, false
	}
	return int64(binary.LittleEndian.Uint64(v[1:])), int(v[0]), true
}

// AppendScaled appends coefficient / 10^scale, for a scale from 0 to MaxScale.
func AppendScaled(dst []byte, coefficient int64, scale int) []byte {
	if scale > maxSmallScale || coefficient == math.MinInt64 {
		return appendWide(dst, uint128{lo: magnitude(coefficient)}, coefficient < 0, scale)
	}
	return appendSmall(dst, coefficient, scale)
}

func appendSmall(dst []byte, coefficient int64, scale int) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, byte(scale)), uint64(coefficient))
}

// AppendInt appends an integer.
func AppendInt(dst []byte, n int64) []byte { return AppendScaled(dst, n, 0) }

// AppendNaN appends NaN.
func AppendNaN(dst []byte) []byte { return append(dst, tagNaN) }

// AppendInf appends the infinity of a sign.
func AppendInf(dst []byte, sign int) []byte {
	if sign < 0 {
		return append(dst, tagNegInf)
	}
	return append(dst, tagInf)
}

// IsNaN reports whether v is NaN.
func IsNaN(v []byte) bool { return v[0] == tagNaN }

// IsInf reports whether v is either infinity.
func IsInf(v []byte) bool { return v[0] == tagInf || v[0] == tagNegInf }

// IsFinite reports whether v is neither NaN nor infinite.
func IsFinite(v []byte) bool { return v[0] < tagNegInf }

// Sign is -1, 0 or 1. NaN, which sorts above everything, has 1.
func Sign(v []byte) int {
	if c, _, ok := Small(v); ok {
		return int(c>>63) | int(uint64(-c)>>63)
	}
	switch {
	case v[0] == tagNegative || v[0] == tagNegInf:
		return -1
	case v[0] == tagPositive && len(v) == bigHeader:
		return 0
	}
	return 1
}

// Scale is the number of digits shown after the point, or 0 if v is not finite.
func Scale(v []byte) int {
	switch {
	case v[0] <= maxSmallScale:
		return int(v[0])
	case IsFinite(v):
		return int(binary.LittleEndian.Uint16(v[1:]))
	}
	return 0
}

// Big returns a new copy of a finite value's coefficient, and its scale.
func Big(v []byte) (coefficient *big.Int, scale int) {
	if c, scale, ok := Small(v); ok {
		return big.NewInt(c), scale
	}
	c := new(big.Int).SetBytes(v[bigHeader:])
	if v[0] == tagNegative {
		c.Neg(c)
	}
	return c, Scale(v)
}

// AppendBig appends coefficient / 10^scale, or fails if that has too many digits.
func AppendBig(dst []byte, coefficient *big.Int, scale int) ([]byte, error) {
	if scale > MaxScale || (coefficient.Sign() != 0 && -scale > MaxWholeDigits) {
		return dst, errOverflow
	}
	if scale < 0 {
		coefficient, scale = shift(coefficient, -scale), 0
	}
	if coefficient.IsInt64() {
		return AppendScaled(dst, coefficient.Int64(), scale), nil
	}
	limit := MaxWholeDigits + scale
	if float64(coefficient.BitLen()) >= float64(limit)*log2Of10 && coefficient.CmpAbs(bigPow10(limit)) >= 0 {
		return dst, errOverflow
	}
	return append(appendBigHeader(dst, coefficient.Sign() < 0, scale), coefficient.Bytes()...), nil
}

func appendBigHeader(dst []byte, negative bool, scale int) []byte {
	tag := byte(tagPositive)
	if negative {
		tag = tagNegative
	}
	return append(dst, tag, byte(scale), byte(scale>>8))
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}
