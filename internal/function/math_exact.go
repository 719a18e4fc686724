package function

import (
	"fmt"
	"math/big"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/numeric"
)

const mathematics = "Mathematical functions"

func init() {
	for _, t := range intTypes {
		two, example := sig(t.oid, t.oid), fmt.Sprintf("(18::%s, 12::%[1]s)", t.name)
		register(mathematics,
			scalar("abs", sig(t.oid), t.oid, unary(t.abs), "Absolute value.", "abs((-7)::"+t.name+")", "7"),
			scalar("mod", two, t.oid, t.kernel(remainderInts), "Remainder, with the sign of the dividend.", "mod"+example, "6"))
		if t.oid != tInt2 {
			register(mathematics,
				scalar("gcd", two, t.oid, binary(t.gcd), "Greatest common divisor.", "gcd"+example, "6"),
				scalar("lcm", two, t.oid, binary(t.lcm), "Least common multiple.", "lcm"+example, "36"))
		}
	}
	one, two := sig(tNumeric), sig(tNumeric, tNumeric)
	whole := func(f func(dst, v []byte, scale int) ([]byte, error)) kernelMaker {
		return appendUnary(func(dst, v []byte) ([]byte, error) { return f(dst, v, 0) })
	}
	atScale := func(f func(dst, v []byte, scale int) ([]byte, error)) kernelMaker {
		return appendBinary(func(dst, v []byte, scale int64) ([]byte, error) { return f(dst, v, int(scale)) })
	}
	const powerDoc, power = "The first to the power of the second.", "1.1025000000000000"
	register(arithmetic, operator("^", two, tNumeric, appendBinary(numeric.Power), powerDoc, "1.05 ^ 2", power))
	register(mathematics,
		scalar("abs", one, tNumeric, appendPure(numeric.Abs), "Absolute value.", "abs(-7.50)", "7.50"),
		scalar("sign", one, tNumeric, appendPure(appendSign), "-1, 0 or 1.", "sign(-7.5)", "-1"),
		scalar("mod", two, tNumeric, appendBinary(numeric.Mod), "Remainder, with the sign of the dividend.", "mod(7.5, 2)", "1.5"),
		scalar("div", two, tNumeric, appendBinary(numeric.DivTrunc), "Quotient, with any fraction dropped.", "div(7.5, 2)", "3"),
		scalar("gcd", two, tNumeric, appendBinary(numeric.GCD), "Greatest common divisor.", "gcd(1.8, 1.2)", "0.6"),
		scalar("lcm", two, tNumeric, appendBinary(numeric.LCM), "Least common multiple.", "lcm(1.8, 1.2)", "3.6"),
		scalar("round", one, tNumeric, whole(numeric.Round), "The nearest integer, with halves away from zero.", "round(2.5)", "3").monotonic(0),
		scalar("round", sig(tNumeric, tInt4), tNumeric, atScale(numeric.Round), "Rounded to so many decimals.", "round(2.345, 2)", "2.35").monotonic(0),
		scalar("trunc", one, tNumeric, whole(numeric.Trunc), "Without its fraction.", "trunc(-2.7)", "-2").monotonic(0),
		scalar("trunc", sig(tNumeric, tInt4), tNumeric, atScale(numeric.Trunc), "Cut to so many decimals.", "trunc(2.345, 2)", "2.34").monotonic(0),
		scalar("floor", one, tNumeric, appendUnary(numeric.Floor), "Rounded down.", "floor(-2.1)", "-3").monotonic(0),
		scalar("ceil", one, tNumeric, appendUnary(numeric.Ceil), "Rounded up.", "ceil(2.1)", "3").monotonic(0),
		scalar("ceiling", one, tNumeric, appendUnary(numeric.Ceil), "Rounded up.", "ceiling(2.1)", "3").monotonic(0),
		scalar("sqrt", one, tNumeric, appendUnary(numeric.Sqrt), "Square root.", "sqrt(2.0)", "1.414213562373095"),
		scalar("exp", one, tNumeric, appendUnary(numeric.Exp), "e to a power.", "exp(1.0)", "2.7182818284590452"),
		scalar("ln", one, tNumeric, appendUnary(numeric.Ln), "Natural logarithm.", "ln(2.0)", "0.6931471805599453"),
		scalar("log", one, tNumeric, appendUnary(numeric.Log10), "Logarithm to base 10.", "log(100.0)", "2.0000000000000000"),
		scalar("log10", one, tNumeric, appendUnary(numeric.Log10), "Logarithm to base 10.", "log10(100.0)", "2.0000000000000000"),
		scalar("log", two, tNumeric, appendBinary(numeric.Log), "Logarithm of the second to the base of the first.", "log(2, 64)", "6.0000000000000000"),
		scalar("power", two, tNumeric, appendBinary(numeric.Power), powerDoc, "power(1.05, 2)", power),
		scalar("pow", two, tNumeric, appendBinary(numeric.Power), powerDoc, "pow(1.05, 2)", power),
		scalar("scale", one, tInt4, scaleOf(numeric.Scale), "Number of decimals.", "scale(1.50)", "2"),
		scalar("min_scale", one, tInt4, scaleOf(numeric.MinScale), "Number of decimals that it needs.", "min_scale(1.50)", "1"),
		scalar("trim_scale", one, tNumeric, appendUnary(numeric.TrimScale), "Without zeros at the end of its fraction.", "trim_scale(1.50)", "1.5"),
		scalar("factorial", sig(tInt8), tNumeric, appendUnary(appendFactorial), "Factorial.", "factorial(21)", "51090942171709440000"),
		scalar("width_bucket", sig(tNumeric, tNumeric, tNumeric, tInt4), tInt4, rowwise(numericBucket), bucketDoc, "width_bucket(5.5, 0, 10, 4)", "3"),
	)
}

func (t intType) gcd(a, b int64) (int64, error) {
	for b != 0 {
		a, b = b, a%b
	}
	return t.abs(a)
}

func (t intType) lcm(a, b int64) (int64, error) {
	if a == 0 || b == 0 {
		return 0, nil
	}
	divisor, err := t.gcd(a, b)
	if err != nil {
		return 0, err
	}
	product, excess := multiplyWide(a/divisor, b)
	if excess != 0 || t.wrap(product) != product {
		return 0, t.outOfRange
	}
	return t.abs(product)
}

func appendSign(dst, v []byte) []byte {
	if numeric.IsNaN(v) {
		return numeric.AppendNaN(dst)
	}
	return numeric.AppendInt(dst, int64(numeric.Sign(v)))
}

func scaleOf(f func([]byte) int) kernelMaker {
	return unary(func(v []byte) (int64, error) {
		if !numeric.IsFinite(v) {
			return 0, errNull
		}
		return int64(f(v)), nil
	})
}

func appendFactorial(dst []byte, n int64) ([]byte, error) {
	const largest = 32177 // whose factorial has nearly all the digits that a numeric may
	switch {
	case n < 0:
		return nil, pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return nil, pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
	}
	return numeric.AppendBig(dst, new(big.Int).MulRange(1, n), 0)
}
