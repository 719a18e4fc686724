package function

import (
	"fmt"
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

var (
	errFloatOverflow  = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
)

var floatTypes = map[types.OID]string{tFloat4: "float4", tFloat8: "float8"}

func init() {
	for _, t := range sig(tFloat4, tFloat8) {
		infix := func(symbol byte, doc, want string) *Func {
			example := fmt.Sprintf("4.5::%s %c 2::%[1]s", floatTypes[t], symbol)
			f := operator(string(symbol), sig(t, t), t, floatKernel(symbol, t == tFloat4), doc, example, want)
			if t == tFloat8 {
				f.alsoFor(tFloat4, tFloat8).alsoFor(tFloat8, tFloat4)
			}
			return f
		}
		operand := " (-4.5)::" + floatTypes[t]
		register(arithmetic,
			infix('+', "Sum.", "6.5"),
			infix('-', "Difference.", "2.5"),
			infix('*', "Product.", "9"),
			infix('/', "Quotient.", "2.25"),
			operator("-", sig(t), t, pure(func(x float64) float64 { return -x }), "Negation.", "-"+operand, "4.5"),
			operator("+", sig(t), t, unchanged, "The number itself.", "+"+operand, "-4.5"),
			operator("@", sig(t), t, pure(math.Abs), "Absolute value.", "@"+operand, "4.5"),
		)
	}
}

// floatKernel computes in double precision, which rounded to single gives what single
// precision would for these four operators. Only a result that is zero or not finite can
// be an error, so only those get a second look.
func floatKernel(symbol byte, single bool) kernelMaker {
	return always(func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		r, a, b := out.Floats, args[0].Floats, args[1].Floats
		computeFloats(symbol, r, a, b, sel)
		for _, i := range sel {
			if single {
				r[i] = float64(float32(r[i]))
			}
			if size := math.Abs(r[i]); size > 0 && size <= math.MaxFloat64 {
				continue
			}
			if err := checkArithmetic(symbol, r[i], a[i], b[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func computeFloats(symbol byte, r, a, b []float64, sel []int32) {
	switch symbol {
	case '+':
		for _, i := range sel {
			r[i] = a[i] + b[i]
		}
	case '-':
		for _, i := range sel {
			r[i] = a[i] - b[i]
		}
	case '*':
		for _, i := range sel {
			r[i] = a[i] * b[i]
		}
	case '/':
		for _, i := range sel {
			r[i] = a[i] / b[i]
		}
	}
}

func checkArithmetic(symbol byte, result, a, b float64) error {
	if symbol == '/' && b == 0 && !math.IsNaN(a) {
		return errDivisionByZero
	}
	infinite := math.IsInf(a, 0) || math.IsInf(b, 0)
	_, err := checkFloat(result, infinite, symbol == '+' || symbol == '-' || a == 0 || b == 0 || infinite)
	return err
}

// checkFloat refuses a result that is infinite or zero only because it is out of range.
func checkFloat(result float64, mayBeInfinite, mayBeZero bool) (float64, error) {
	switch {
	case math.IsInf(result, 0) && !mayBeInfinite:
		return 0, errFloatOverflow
	case result == 0 && !mayBeZero:
		return 0, errFloatUnderflow
	}
	return result, nil
}
