package numeric

import (
	"math"
	"math/big"
)

// The series below work in binary fixed point, where rescaling is a shift.

// fractionBits is how many binary places hold that many decimal ones, with a margin.
func fractionBits(digits int) uint { return uint(float64(digits)*log2Of10) + 64 }

func toFixed(c *big.Int, scale int, places uint) *big.Int {
	x := new(big.Int).Lsh(c, places)
	return x.Quo(x, bigPow10(scale))
}

func fromFixed(x *big.Int, places uint, scale int) *big.Int {
	return bigDivide(shift(x, scale), new(big.Int).Lsh(bigOne, places), halfUp)
}

// lnWeight estimates the power of ten of ln v, as PostgreSQL does to choose a scale.
func lnWeight(v []byte) int {
	if f := approximate(v); f >= 0.9 && f <= 1.1 {
		distance, _ := Sub(nil, v, one)
		if Sign(distance) == 0 {
			return 0
		}
		return wholeDigits(distance) - 1
	}
	digits, point := significant(nil, v)
	weight := (point - 1) >> 2
	leading := group(digits, point, weight)*10000 + group(digits, point, weight-1)
	return int(math.Log10(math.Abs(math.Log(float64(leading)) + float64(groupDigits*(weight-1))*math.Ln10)))
}

// ln returns the coefficient of ln v at a scale, for a finite v above zero.
func ln(v []byte, scale int) *big.Int {
	c, from := Big(v)
	// Square roots bring v near 1, where the series is quick. Each halves the logarithm.
	roots := uint(20 + math.Sqrt(float64(scale)))
	places := fractionBits(scale+max(-wholeDigits(v), 0)) + roots
	x := toFixed(c, from, places)
	for range roots {
		x.Sqrt(x.Lsh(x, places))
	}
	// ln x = 2 (z + z^3/3 + z^5/5 + ...), where z = (x-1) / (x+1).
	unit := new(big.Int).Lsh(bigOne, places)
	z := new(big.Int).Sub(x, unit)
	negative := z.Sign() < 0
	z.Abs(z).Lsh(z, places).Quo(z, x.Add(x, unit))
	square := new(big.Int).Mul(z, z)
	square.Rsh(square, places)
	sum, term := new(big.Int), new(big.Int)
	for k := int64(1); z.Sign() != 0; k += 2 {
		sum.Add(sum, term.Quo(z, big.NewInt(k)))
		z.Rsh(z.Mul(z, square), places)
	}
	if negative {
		sum.Neg(sum)
	}
	return fromFixed(sum.Lsh(sum, roots+1), places, scale)
}

// exp returns the coefficient at a scale of e^(c / 10^from), an exponent of about x.
func exp(c *big.Int, from int, x float64, scale int) *big.Int {
	// The series runs on the exponent halved many times, and squaring undoes that.
	const halvings = 32
	places := fractionBits(scale+max(int(x*math.Log10E), 0)) + halvings
	z := toFixed(c, from, places-halvings)
	sum := new(big.Int).Lsh(bigOne, places)
	term := new(big.Int).Set(sum)
	for k := int64(1); term.BitLen() > 1; k++ {
		term.Rsh(term.Mul(term, z), places)
		sum.Add(sum, term.Quo(term, big.NewInt(k)))
	}
	for range halvings {
		sum.Rsh(sum.Mul(sum, sum), places)
	}
	return fromFixed(sum, places, scale)
}
