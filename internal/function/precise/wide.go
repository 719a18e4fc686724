package precise

import "math"

// wide is the exact sum of two floats, the second too small to change the first. It holds
// about 106 bits.
type wide struct{ high, low float64 }

// The conversions to float64 below keep the compiler from fusing a product into a sum.

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func exactProduct(a, b float64) wide {
	product := float64(a * b)
	return wide{product, math.FMA(a, b, -product)}
}

func (x wide) neg() wide { return wide{-x.high, -x.low} }

func (x wide) add(y wide) wide {
	sum := exactSum(x.high, y.high)
	return exactSum(sum.high, sum.low+x.low+y.low)
}

func (x wide) mul(y wide) wide {
	product := exactProduct(x.high, y.high)
	return exactSum(product.high, product.low+x.high*y.low+x.low*y.high)
}

func (x wide) div(y wide) wide {
	first := x.high / y.high
	return exactSum(first, x.add(y.mul(wide{-first, 0})).high/y.high)
}

func (x wide) sqrt() wide {
	if x.high == 0 {
		return x
	}
	root := math.Sqrt(x.high)
	return exactSum(root, x.add(exactProduct(-root, root)).high/(2*root))
}

// inverseFactorials holds 1/n!.
var inverseFactorials = func() (table [22]wide) {
	table[0] = wide{1, 0}
	for n := 1; n < len(table); n++ {
		table[n] = table[n-1].div(wide{float64(n), 0})
	}
	return table
}()

// series sums x^k / (first + k*step)! over the factorials up to last. The terms after the
// first few are too small to need more than a float.
func series(x wide, first, step, last int) wide {
	const wideTerms = 6
	n, tail := last, 0.0
	for ; n >= first+wideTerms*step; n -= step {
		tail = tail*x.high + inverseFactorials[n].high
	}
	sum := wide{tail, 0}
	for ; n >= first; n -= step {
		sum = sum.mul(x).add(inverseFactorials[n])
	}
	return sum
}
