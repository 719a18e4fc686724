// Package precise has the elementary functions, rounded correctly in all but very rare cases.
//
// PostgreSQL prints every digit of a float and takes these functions from the C library,
// which rounds them nearly always correctly. Package math is often a digit or more away: its
// Log10(1000) is below 3. Each function here starts from math's answer or a series and works in
// twice the precision. It leaves to math the special cases and the results near the limits.
package precise

import "math"

var (
	ln2    = wide{math.Ln2, 2.3190468138462996e-17}
	halfPi = wide{math.Pi / 2, 6.123233995736766e-17}
)

// halfPiRest is what halfPi lacks.
const halfPiRest = -1.4973849048591698e-33

// ordinary reports whether x is so far from zero and infinity that its products are safe.
func ordinary(x float64) bool { return math.Abs(x) > 1e-140 && math.Abs(x) < 1e140 }

// expm1 returns e^x as (1 + fraction) * 2^power.
func expm1(x wide) (fraction wide, power int) {
	k := math.Round(x.high / math.Ln2)
	r := x.add(ln2.mul(wide{-k, 0}))
	return series(r, 1, 1, 19).mul(r), int(k)
}

func exp(x wide) float64 {
	fraction, power := expm1(x)
	return math.Ldexp(fraction.add(wide{1, 0}).high, power)
}

// log takes one step of Newton's method from math's answer.
func log(x float64) wide {
	m, power := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, power = 2*m, power-1
	}
	guess := wide{math.Log(m), 0}
	// The error is m/e^guess - 1, and subtracting before dividing keeps its digits.
	fraction := series(guess, 1, 1, 19).mul(guess)
	step := wide{m - 1, 0}.add(fraction.neg()).high / (1 + fraction.high)
	return exactSum(guess.high, step).add(ln2.mul(wide{float64(power), 0}))
}

// expLimit is past where e^x overflows or vanishes.
const expLimit = 800

// Exp returns e^x.
func Exp(x float64) float64 {
	if !(math.Abs(x) < expLimit) {
		return math.Exp(x)
	}
	return exp(wide{x, 0})
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if !(x > 0 && x <= math.MaxFloat64) {
		return math.Log(x)
	}
	return log(x).high
}

// Log10 returns the logarithm to base ten. The C library does not round this one correctly,
// so it rounds where that does: it adds the logarithms of the mantissa and of the power of two.
func Log10(x float64) float64 {
	if !(x > 0 && x <= math.MaxFloat64) {
		return math.Log10(x)
	}
	const ofTwo, ofTwoLeading = math.Ln2 / math.Ln10, 0x1.34413509f6p-2
	m, power := math.Frexp(x)
	if power > 0 {
		m, power = 2*m, power-1
	}
	k := float64(power)
	return float64(k*(ofTwo-ofTwoLeading)) + float64(math.Log10E*Log(m)) + float64(k*ofTwoLeading)
}

// Pow returns x^y.
func Pow(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	rough := math.Pow(x, y)
	if rough == 0 || !(math.Abs(rough) <= math.MaxFloat64) || y == 0 || !ordinary(y) || math.IsInf(x, 0) {
		return rough
	}
	return math.Copysign(exp(log(math.Abs(x)).mul(wide{y, 0})), rough)
}

// angleLimit is the greatest angle that three floats of π/2 reduce well.
const angleLimit = 1e14

func sincos(x float64) (sin, cos wide) {
	k := math.Round(x / halfPi.high)
	r := wide{x, 0}.add(exactProduct(-k, halfPi.high)).add(exactProduct(-k, halfPi.low)).add(wide{-k * halfPiRest, 0})
	square := r.mul(r).neg()
	sin, cos = series(square, 1, 2, 21).mul(r), series(square, 0, 2, 20)
	for range int64(k) & 3 {
		sin, cos = cos, sin.neg()
	}
	return sin, cos
}

func reducible(x float64) bool { return ordinary(x) && math.Abs(x) < angleLimit }

// Sin returns the sine.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	sin, _ := sincos(x)
	return sin.high
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	_, cos := sincos(x)
	return cos.high
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	sin, cos := sincos(x)
	return sin.div(cos).high
}

// angle turns the point back by math's answer, and adds the tiny angle that is left.
func angle(y, x wide) float64 {
	guess := math.Atan2(y.high, x.high)
	if !ordinary(x.high) || !ordinary(y.high) {
		return guess
	}
	sin, cos := sincos(guess)
	return guess + y.mul(cos).add(x.mul(sin).neg()).high/(x.high*cos.high+y.high*sin.high)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 { return angle(wide{y, 0}, wide{x, 0}) }

// otherSide is the square root of 1 - x².
func otherSide(x float64) wide { return exactSum(1, x).mul(exactSum(1, -x)).sqrt() }

// Asin returns the inverse sine.
func Asin(x float64) float64 { return angle(wide{x, 0}, otherSide(x)) }

// Acos returns the inverse cosine.
func Acos(x float64) float64 { return angle(otherSide(x), wide{x, 0}) }
