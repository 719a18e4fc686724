package function

import (
	"math"

	"pghbase/internal/function/precise"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

const radiansPerDegree = math.Pi / 180

func init() {
	two := sig(tFloat8, tFloat8)
	finite := func(f func(float64) float64) kernelMaker { return within(-math.MaxFloat64, math.MaxFloat64, f) }
	register(mathematics,
		scalar("pi", sig(), tFloat8, constant(func(*Call) types.Datum { return types.Datum{Float: math.Pi} }), "π.", "pi()", "3.141592653589793"),
		ofFloat("degrees", unary(func(x float64) (float64, error) { return checkFloat(x/radiansPerDegree, math.IsInf(x, 0), x == 0) }),
			"Radians as degrees.", "pi()", "180"),
		ofFloat("radians", unary(func(x float64) (float64, error) { return checkFloat(x*radiansPerDegree, true, x == 0) }),
			"Degrees as radians.", "180", "3.141592653589793"),
		ofFloat("sin", finite(precise.Sin), "Sine.", "1", "0.8414709848078965"),
		ofFloat("cos", finite(precise.Cos), "Cosine.", "1", "0.5403023058681398"),
		ofFloat("tan", finite(precise.Tan), "Tangent.", "1", "1.5574077246549023"),
		ofFloat("cot", finite(func(x float64) float64 { return 1 / precise.Tan(x) }), "Cotangent.", "0.5", "1.830487721712452"),
		ofFloat("asin", within(-1, 1, precise.Asin), "Inverse sine.", "1", "1.5707963267948966"),
		ofFloat("acos", within(-1, 1, precise.Acos), "Inverse cosine.", "0.5", "1.0471975511965979"),
		ofFloat("atan", pure(func(x float64) float64 { return precise.Atan2(x, 1) }), "Inverse tangent.", "1", "0.7853981633974483"),
		scalar("atan2", two, tFloat8, pure2(precise.Atan2), "The angle of the point with this y and x.", "atan2(1, 0)", "1.5707963267948966"),
		ofFloat("sind", finite(sineOfDegrees), "Sine of degrees.", "30", "0.5"),
		ofFloat("cosd", finite(cosineOfDegrees), "Cosine of degrees.", "60", "0.5"),
		ofFloat("tand", finite(func(x float64) float64 { return ratio(sineOfDegrees(x), cosineOfDegrees(x)) }), "Tangent of degrees.", "45", "1"),
		ofFloat("cotd", finite(func(x float64) float64 { return ratio(cosineOfDegrees(x), sineOfDegrees(x)) }), "Cotangent of degrees.", "45", "1"),
		ofFloat("asind", within(-1, 1, func(x float64) float64 { return math.Copysign(arcsineInDegrees(math.Abs(x)), x) }), "Inverse sine, in degrees.", "0.5", "30"),
		ofFloat("acosd", within(-1, 1, arccosineInDegrees), "Inverse cosine, in degrees.", "0.5", "60"),
		ofFloat("atand", pure(func(x float64) float64 { return angleInDegrees(x, 1) }), "Inverse tangent, in degrees.", "1", "45"),
		scalar("atan2d", two, tFloat8, pure2(angleInDegrees), "The angle of the point with this y and x, in degrees.", "atan2d(1, 0)", "90"),
		ofFloat("sinh", pure(math.Sinh), "Hyperbolic sine.", "0", "0"),
		ofFloat("cosh", pure(math.Cosh), "Hyperbolic cosine.", "0", "1"),
		ofFloat("tanh", pure(math.Tanh), "Hyperbolic tangent.", "1", "0.7615941559557649"),
		ofFloat("asinh", pure(math.Asinh), "Inverse hyperbolic sine.", "1", "0.881373587019543"),
		ofFloat("acosh", within(1, math.Inf(1), math.Acosh), "Inverse hyperbolic cosine.", "1", "0"),
		ofFloat("atanh", within(-1, 1, math.Atanh), "Inverse hyperbolic tangent.", "0.5", "0.5493061443340548"),
	)
}

// within refuses arguments outside a domain. NaN passes.
func within(low, high float64, f func(float64) float64) kernelMaker {
	return unary(func(x float64) (float64, error) {
		if x < low || x > high {
			return 0, pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")
		}
		return f(x), nil
	})
}

// The functions of degrees are exact at 30, 45, 60 and 90, because each works on a stretch
// of the first quadrant and is scaled by its own value at that stretch's end.
var (
	sine30     = precise.Sin(toRadians(30))
	versine60  = 1 - precise.Cos(toRadians(60))
	arcsine30  = precise.Asin(0.5)
	arccos60   = precise.Acos(0.5)
	arctangent = precise.Atan2(1, 1)
)

func toRadians(degrees float64) float64 { return degrees * radiansPerDegree }

func smallSine(x float64) float64 { return precise.Sin(toRadians(x)) / sine30 / 2 }

func smallCosine(x float64) float64 { return 1 - (1-precise.Cos(toRadians(x)))/versine60/2 }

// firstQuadrant returns the angle from 0 to 90 with the same sine and cosine but for their signs.
func firstQuadrant(x float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sineSign = -angle, -1
	}
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -1
	}
	return angle, sineSign, cosineSign
}

func sineOfDegrees(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	if angle <= 30 {
		return sign * smallSine(angle)
	}
	return sign * smallCosine(90-angle)
}

func cosineOfDegrees(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	if angle <= 60 {
		return sign * smallCosine(angle)
	}
	return sign * smallSine(90-angle)
}

// ratio never gives a negative zero.
func ratio(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return a / b
}

// arcsineInDegrees takes a number from 0 to 1.
func arcsineInDegrees(x float64) float64 {
	if x <= 0.5 {
		return precise.Asin(x) / arcsine30 * 30
	}
	return 90 - precise.Acos(x)/arccos60*60
}

func arccosineInDegrees(x float64) float64 {
	switch {
	case x < 0:
		return 90 + arcsineInDegrees(-x)
	case x <= 0.5:
		return 90 - arcsineInDegrees(x)
	}
	return precise.Acos(x) / arccos60 * 60
}

func angleInDegrees(y, x float64) float64 { return precise.Atan2(y, x) / arctangent * 45 }
