package numeric

import (
	"bytes"
	"cmp"
	"math/big"
	"math/bits"
)

// minSignificant is how many digits an inexact result has at least.
const minSignificant = 16

// alignSmall returns both coefficients at the larger scale, if they fit there.
func alignSmall(a, b []byte) (x, y int64, scale int, ok bool) {
	x, scale, okA := Small(a)
	y, other, okB := Small(b)
	switch {
	case !okA || !okB:
		return 0, 0, 0, false
	case scale < other:
		x, ok = scaleUp(x, other-scale)
		return x, y, other, ok
	case scale > other:
		y, ok = scaleUp(y, scale-other)
		return x, y, scale, ok
	}
	return x, y, scale, true
}

func alignBig(a, b []byte) (x, y *big.Int, scale int) {
	x, scaleA := Big(a)
	y, scaleB := Big(b)
	scale = max(scaleA, scaleB)
	return shift(x, scale-scaleA), shift(y, scale-scaleB), scale
}

// Compare orders values as PostgreSQL does: NaN equals itself and is above Infinity.
func Compare(a, b []byte) int {
	if x, y, _, ok := alignSmall(a, b); ok {
		return cmp.Compare(x, y)
	}
	if c := cmp.Compare(Sign(a), Sign(b)); c != 0 {
		return c
	}
	if !IsFinite(a) || !IsFinite(b) {
		return Sign(a) * cmp.Compare(max(a[0], tagNegative), max(b[0], tagNegative))
	}
	var x, y [32]byte
	return bytes.Compare(AppendKey(x[:0], a), AppendKey(y[:0], b))
}

// Add appends a + b.
func Add(dst, a, b []byte) ([]byte, error) { return addSigned(dst, a, b, 1) }

// Sub appends a - b.
func Sub(dst, a, b []byte) ([]byte, error) { return addSigned(dst, a, b, -1) }

func addSigned(dst, a, b []byte, sign int) ([]byte, error) {
	if x, y, scale, ok := alignSmall(a, b); ok {
		y *= int64(sign)
		if sum := x + y; (sum^x)&(sum^y) >= 0 {
			return AppendScaled(dst, sum, scale), nil
		}
	}
	switch {
	case IsNaN(a) || IsNaN(b) || (IsInf(a) && IsInf(b) && Sign(a) != sign*Sign(b)):
		return AppendNaN(dst), nil
	case IsInf(a):
		return append(dst, a...), nil
	case IsInf(b):
		return AppendInf(dst, sign*Sign(b)), nil
	}
	x, y, scale := alignBig(a, b)
	if sign < 0 {
		y.Neg(y)
	}
	return AppendBig(dst, x.Add(x, y), scale)
}

// Mul appends a * b.
func Mul(dst, a, b []byte) ([]byte, error) {
	x, scaleX, okA := Small(a)
	y, scaleY, okB := Small(b)
	if okA && okB {
		hi, lo := bits.Mul64(magnitude(x), magnitude(y))
		return appendWide(dst, uint128{hi, lo}, x^y < 0, scaleX+scaleY), nil
	}
	if !IsFinite(a) || !IsFinite(b) {
		if IsNaN(a) || IsNaN(b) || Sign(a)*Sign(b) == 0 {
			return AppendNaN(dst), nil
		}
		return AppendInf(dst, Sign(a)*Sign(b)), nil
	}
	p, scaleA := Big(a)
	q, scaleB := Big(b)
	scale := min(scaleA+scaleB, MaxScale)
	return AppendBig(dst, rescale(p.Mul(p, q), scaleA+scaleB, scale, halfUp), scale)
}

// Div appends a / b at the scale that PostgreSQL chooses.
func Div(dst, a, b []byte) ([]byte, error) { return divide(dst, a, b, quotientScale(a, b), halfUp) }

// DivAt appends a / b, rounded to a scale from 0 to MaxScale.
func DivAt(dst, a, b []byte, scale int) ([]byte, error) { return divide(dst, a, b, scale, halfUp) }

// DivTrunc appends the whole part of a / b.
func DivTrunc(dst, a, b []byte) ([]byte, error) { return divide(dst, a, b, 0, down) }

// quotientScale estimates the quotient's size in groups of four digits, as
// PostgreSQL does, and leaves room for minSignificant digits.
func quotientScale(a, b []byte) int {
	weightA, firstA := leadingGroup(a)
	weightB, firstB := leadingGroup(b)
	weight := weightA - weightB
	if firstA <= firstB {
		weight--
	}
	return resultScale(groupDigits*weight, a, b)
}

// resultScale is the scale of an inexact result with about weight whole digits.
func resultScale(weight int, a, b []byte) int {
	return min(max(minSignificant-weight, Scale(a), Scale(b)), MaxPrecision)
}

func divide(dst, a, b []byte, scale int, how rounding) ([]byte, error) {
	switch {
	case IsNaN(a) || IsNaN(b) || (IsInf(a) && IsInf(b)):
		return AppendNaN(dst), nil
	case Sign(b) == 0:
		return dst, errDivisionByZero
	case IsInf(a):
		return AppendInf(dst, Sign(a)*Sign(b)), nil
	case IsInf(b):
		return AppendInt(dst, 0), nil
	}
	n := scale - Scale(a) + Scale(b)
	m, okA := wide(a)
	if d, _, okB := Small(b); okA && okB && n >= 0 {
		if m, ok := m.scaleUp(n); ok {
			return appendWide(dst, m.divide(magnitude(d), how), Sign(a) != Sign(b), scale), nil
		}
	}
	x, _ := Big(a)
	y, _ := Big(b)
	return AppendBig(dst, bigDivide(shift(x, max(n, 0)), shift(y, max(-n, 0)), how), scale)
}

// Mod appends the remainder of a / b, which has the sign of a.
func Mod(dst, a, b []byte) ([]byte, error) {
	switch {
	case IsNaN(a) || IsNaN(b):
		return AppendNaN(dst), nil
	case Sign(b) == 0:
		return dst, errDivisionByZero
	case IsInf(a):
		return AppendNaN(dst), nil
	case IsInf(b):
		return append(dst, a...), nil
	}
	if x, y, scale, ok := alignSmall(a, b); ok {
		return appendSmall(dst, x%y, scale), nil
	}
	x, y, scale := alignBig(a, b)
	return AppendBig(dst, x.Rem(x, y), scale)
}

// GCD appends the greatest common divisor.
func GCD(dst, a, b []byte) ([]byte, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return AppendNaN(dst), nil
	}
	x, y, scale := alignBig(a, b)
	return AppendBig(dst, x.GCD(nil, nil, x, y), scale)
}

// LCM appends the least common multiple.
func LCM(dst, a, b []byte) ([]byte, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return AppendNaN(dst), nil
	}
	x, y, scale := alignBig(a, b)
	if x.Sign() != 0 {
		x.Quo(x, new(big.Int).GCD(nil, nil, x, y)).Mul(x, y).Abs(x)
	}
	return AppendBig(dst, x, scale)
}

// Neg appends -v.
func Neg(dst, v []byte) []byte {
	if c, scale, ok := Small(v); ok {
		return appendSmall(dst, -c, scale)
	}
	if IsNaN(v) || Sign(v) == 0 {
		return append(dst, v...)
	}
	// The tags of opposite signs differ in their last bit.
	return append(append(dst, v[0]^1), v[1:]...)
}

// Abs appends the absolute value.
func Abs(dst, v []byte) []byte {
	if Sign(v) < 0 {
		return Neg(dst, v)
	}
	return append(dst, v...)
}
