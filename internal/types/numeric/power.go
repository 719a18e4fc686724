package numeric

import (
	"math"
	"math/big"
	"strconv"

	"pghbase/internal/pgerr"
)

const (
	// guardDigits are computed beyond those that an inexact result shows.
	guardDigits = 12
	// maxExpArgument is where e^x overflows, as in PostgreSQL.
	maxExpArgument = 6000
)

var (
	one    = AppendInt(nil, 1)
	ten    = AppendInt(nil, 10)
	bigOne = big.NewInt(1)

	errComplexPower = pgerr.New(pgerr.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")
)

// Sqrt appends the square root.
func Sqrt(dst, v []byte) ([]byte, error) {
	if Sign(v) < 0 {
		return dst, pgerr.New(pgerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	}
	if !IsFinite(v) {
		return append(dst, v...), nil
	}
	weight, _ := leadingGroup(v)
	return SqrtAt(dst, v, resultScale(2*weight+1, v, v))
}

// SqrtAt appends the square root of a finite value that is not negative, rounded to a scale.
func SqrtAt(dst, v []byte, scale int) ([]byte, error) {
	c, from := Big(v)
	c = rescale(c, from, 2*(scale+1), down)
	return AppendBig(dst, rescale(c.Sqrt(c), scale+1, scale, halfUp), scale)
}

func checkLogarithm(v []byte) error {
	switch Sign(v) {
	case -1:
		return pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	case 0:
		return pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	}
	return nil
}

// Ln appends the natural logarithm.
func Ln(dst, v []byte) ([]byte, error) {
	if err := checkLogarithm(v); err != nil {
		return dst, err
	}
	if !IsFinite(v) {
		return append(dst, v...), nil
	}
	scale := resultScale(lnWeight(v), v, v)
	return AppendBig(dst, rescale(ln(v, scale+guardDigits), scale+guardDigits, scale, halfUp), scale)
}

// Log10 appends the logarithm to base ten.
func Log10(dst, v []byte) ([]byte, error) { return Log(dst, ten, v) }

// Log appends the logarithm of v to a base.
func Log(dst, base, v []byte) ([]byte, error) {
	if IsNaN(base) || IsNaN(v) {
		return AppendNaN(dst), nil
	}
	checked := [][]byte{base, v}
	if (IsInf(base) || IsInf(v)) && Sign(v) < 0 {
		checked = checked[1:] // PostgreSQL then names a negative number before a zero
	}
	for _, x := range checked {
		if err := checkLogarithm(x); err != nil {
			return dst, err
		}
	}
	switch {
	case IsInf(base) && IsInf(v):
		return AppendNaN(dst), nil
	case IsInf(base):
		return AppendInt(dst, 0), nil
	case IsInf(v):
		return AppendInf(dst, 1), nil
	case Compare(base, one) == 0:
		return dst, errDivisionByZero
	}
	weight := lnWeight(v) - lnWeight(base)
	scale := resultScale(weight, base, v)
	work := scale + max(weight, 0) + max(-lnWeight(base), 0) + guardDigits
	return AppendBig(dst, bigDivide(shift(ln(v, work), scale), ln(base, work), halfUp), scale)
}

// Exp appends e^v.
func Exp(dst, v []byte) ([]byte, error) {
	switch {
	case v[0] == tagNegInf:
		return AppendInt(dst, 0), nil
	case !IsFinite(v):
		return append(dst, v...), nil
	}
	x := approximate(v)
	if x >= maxExpArgument {
		return dst, errOverflow
	}
	scale := resultScale(int(max(x, -maxExpArgument)*math.Log10E), v, v)
	if x <= -maxExpArgument {
		return AppendScaled(dst, 0, scale), nil
	}
	c, from := Big(v)
	return AppendBig(dst, exp(c, from, x, scale), scale)
}

// Power appends base^exponent.
func Power(dst, base, exponent []byte) ([]byte, error) {
	whole := MinScale(exponent) == 0
	switch {
	case IsNaN(base) && Sign(exponent) == 0, IsNaN(exponent) && Compare(base, one) == 0:
		return AppendInt(dst, 1), nil
	case IsNaN(base) || IsNaN(exponent):
		return AppendNaN(dst), nil
	case Sign(base) == 0 && Sign(exponent) < 0:
		return dst, pgerr.New(pgerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	case Sign(base) < 0 && !whole:
		return dst, errComplexPower
	case IsInf(base) || IsInf(exponent):
		return infinitePower(dst, base, exponent), nil
	}
	n, small := Int64(exponent)
	if small = small && whole && n == int64(int32(n)); small {
		return integerPower(dst, base, exponent, int(n))
	}
	if Sign(base) == 0 {
		return AppendScaled(dst, 0, minSignificant), nil
	}
	x := lnOfPower(base, exponent)
	if x >= maxExpArgument {
		return dst, errOverflow
	}
	if x < -maxExpArgument*1.00333 {
		return AppendScaled(dst, 0, MaxPrecision), nil
	}
	return powerAt(dst, base, exponent, x, resultScale(int(x*math.Log10E), base, exponent))
}

func infinitePower(dst, base, exponent []byte) []byte {
	size := Compare(Abs(nil, base), one)
	switch {
	case size == 0 || Sign(exponent) == 0:
		return AppendInt(dst, 1)
	case size != Sign(exponent):
		return AppendInt(dst, 0)
	case Sign(base) < 0 && isOdd(exponent):
		return AppendInf(dst, -1)
	}
	return AppendInf(dst, 1)
}

func isOdd(v []byte) bool {
	if !IsFinite(v) {
		return false
	}
	c, scale := Big(v)
	return rescale(c, scale, 0, down).Bit(0) == 1
}

func integerPower(dst, base, exponent []byte, n int) ([]byte, error) {
	scale := resultScale(0, base, base)
	c, from := Big(base)
	// An exact power is cheaper than logarithms until it has this many bits.
	const maxExactBits = 1 << 15
	if size := max(n, -n); c.Sign() == 0 || size*max(c.BitLen(), 4*from) <= maxExactBits {
		c.Exp(c, big.NewInt(int64(size)), nil)
		switch {
		case c.Sign() == 0:
			return AppendScaled(dst, 0, scale), nil
		case n < 0:
			return AppendBig(dst, bigDivide(bigPow10(from*size+scale), c, halfUp), scale)
		}
		return AppendBig(dst, rescale(c, from*size, scale, halfUp), scale)
	}
	x := lnOfPower(base, exponent)
	switch weight := x * math.Log10E; {
	case weight > MaxWholeDigits:
		return dst, errOverflow
	case weight < -MaxPrecision-2:
		return AppendScaled(dst, 0, scale), nil
	case x >= maxExpArgument:
		return hugePower(dst, base, n, int(weight), scale)
	}
	return powerAt(dst, base, exponent, x, scale)
}

// hugePower squares and multiplies, keeping only the digits that the result needs.
func hugePower(dst, base []byte, n, weight, scale int) ([]byte, error) {
	work := weight + scale + 2*guardDigits
	unit := bigPow10(work)
	c, from := Big(base)
	if n < 0 {
		c, n = bigDivide(bigPow10(work+from), c, halfUp), -n
	} else {
		c = rescale(c, from, work, halfUp)
	}
	result := new(big.Int).Set(unit)
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			result.Quo(result.Mul(result, c), unit)
		}
		if n > 1 {
			c.Quo(c.Mul(c, c), unit)
		}
	}
	return AppendBig(dst, rescale(result, work, scale, halfUp), scale)
}

// powerAt computes e^(exponent * ln |base|), whose logarithm is about x.
func powerAt(dst, base, exponent []byte, x float64, scale int) ([]byte, error) {
	work := scale + max(int(x*math.Log10E), 0) + guardDigits
	if x != 0 { // else the logarithm is zero, and needs no digits however large the exponent
		work += max(wholeDigits(exponent), 0)
	}
	c, from := Big(exponent)
	result := exp(c.Mul(c, ln(Abs(nil, base), work)), from+work, x, scale)
	if Sign(base) < 0 && isOdd(exponent) {
		result.Neg(result)
	}
	return AppendBig(dst, result, scale)
}

// lnOfPower estimates ln |base^exponent|.
func lnOfPower(base, exponent []byte) float64 {
	base = Abs(nil, base)
	work := max(-lnWeight(base), 0) + minSignificant
	c, from := Big(exponent)
	f, _ := new(big.Rat).SetFrac(c.Mul(c, ln(base, work)), bigPow10(from+work)).Float64()
	return f
}

// approximate converts a finite value to a float, which may be infinite or zero.
func approximate(v []byte) float64 {
	f, _ := strconv.ParseFloat(string(AppendText(nil, v)), 64)
	return f
}
