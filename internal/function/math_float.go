package function

import (
	cryptorand "crypto/rand"
	"math"
	"math/rand/v2"

	"pghbase/internal/function/precise"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// ofFloat makes the entry of a function from float8 to float8.
func ofFloat(name string, k kernelMaker, doc, argument, want string) *Func {
	return scalar(name, sig(tFloat8), tFloat8, k, doc, name+"("+argument+")", want)
}

func init() {
	two := sig(tFloat8, tFloat8)
	const powerDoc = "The first to the power of the second."
	register(arithmetic,
		operator("^", two, tFloat8, binary(power), powerDoc, "2 ^ 10", "1024"),
		operator("|/", sig(tFloat8), tFloat8, unary(squareRoot), "Square root.", "|/ 25", "5"),
		operator("||/", sig(tFloat8), tFloat8, pure(math.Cbrt), "Cube root.", "||/ 64", "4"))
	register(mathematics,
		scalar("abs", sig(tFloat4), tFloat4, pure(math.Abs), "Absolute value.", "abs(-7.5::float4)", "7.5"),
		ofFloat("abs", pure(math.Abs), "Absolute value.", "-7.5::float8", "7.5"),
		ofFloat("sign", pure(func(x float64) float64 { return float64(truth(x > 0) - truth(x < 0)) }), "-1, 0 or 1.", "-7", "-1"),
		ofFloat("round", pure(math.RoundToEven), "The nearest integer, with halves to the even one.", "2.5::float8", "2").monotonic(0),
		ofFloat("trunc", pure(math.Trunc), "Without its fraction.", "-2.7::float8", "-2").monotonic(0),
		ofFloat("floor", pure(math.Floor), "Rounded down.", "-2.1::float8", "-3").monotonic(0),
		ofFloat("ceil", pure(math.Ceil), "Rounded up.", "2.1::float8", "3").monotonic(0),
		ofFloat("ceiling", pure(math.Ceil), "Rounded up.", "2.1::float8", "3").monotonic(0),
		ofFloat("sqrt", unary(squareRoot), "Square root.", "2", "1.4142135623730951"),
		ofFloat("cbrt", pure(math.Cbrt), "Cube root.", "64", "4"),
		ofFloat("exp", unary(exponential), "e to a power.", "1", "2.718281828459045"),
		ofFloat("ln", logarithm(precise.Log), "Natural logarithm.", "2", "0.6931471805599453"),
		ofFloat("log", logarithm(precise.Log10), "Logarithm to base 10.", "1000", "3"),
		ofFloat("log10", logarithm(precise.Log10), "Logarithm to base 10.", "1000", "3"),
		scalar("power", two, tFloat8, binary(power), powerDoc, "power(1.05::float8, 10)", "1.628894626777442"),
		scalar("pow", two, tFloat8, binary(power), powerDoc, "pow(2, 10)", "1024"),
		scalar("width_bucket", sig(tFloat8, tFloat8, tFloat8, tInt4), tInt4, rowwise(floatBucket), bucketDoc, "width_bucket(5.5::float8, 0, 10, 4)", "3"),
		scalar("random", sig(), tFloat8, constant(func(*Call) types.Datum { return types.Datum{Float: rand.Float64()} }),
			"A number from 0 up to 1. It is not for secrets.", "floor(random())", "0").volatile(),
		scalar("gen_random_uuid", sig(), types.UUID, appendRows(appendRandomUUID), "A version 4 UUID.",
			"substr(gen_random_uuid()::text, 15, 1)", "4").volatile(),
	)
}

func squareRoot(x float64) (float64, error) {
	if x < 0 {
		return 0, pgerr.New(pgerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	}
	return math.Sqrt(x), nil
}

func exponential(x float64) (float64, error) {
	return checkFloat(precise.Exp(x), math.IsInf(x, 0), math.IsInf(x, 0))
}

func logarithm(log func(float64) float64) kernelMaker {
	return unary(func(x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
		case x < 0:
			return 0, pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
		}
		return log(x), nil
	})
}

func power(x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, pgerr.New(pgerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	case x < 0 && math.Floor(y) < y:
		return 0, pgerr.New(pgerr.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")
	}
	infinite := math.IsInf(x, 0) || math.IsInf(y, 0)
	return checkFloat(precise.Pow(x, y), infinite, infinite || x == 0)
}

func appendRandomUUID(dst []byte, _ []*vector.Vector, _ int32) ([]byte, error) {
	dst = append(dst, make([]byte, 16)...)
	_, err := cryptorand.Read(dst)
	dst[6], dst[8] = dst[6]&0x0f|0x40, dst[8]&0x3f|0x80
	return dst, err
}
