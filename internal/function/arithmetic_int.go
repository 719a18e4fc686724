package function

import (
	"fmt"
	"math"
	"math/bits"

	"pghbase/internal/pgerr"
	"pghbase/internal/vector"
)

const arithmetic = "Arithmetic"

var errDivisionByZero = pgerr.New(pgerr.DivisionByZero, "division by zero")

func init() {
	for _, t := range intTypes {
		one, two := sig(t.oid), sig(t.oid, t.oid)
		infix := func(symbol string, k kernelMaker, doc, want string) *Func {
			return operator(symbol, two, t.oid, k, doc, fmt.Sprintf("14::%s %s 4::%[1]s", t.name, symbol), want)
		}
		prefix := func(symbol string, k kernelMaker, doc, want string) *Func {
			return operator(symbol, one, t.oid, k, doc, fmt.Sprintf("%s (-14)::%s", symbol, t.name), want)
		}
		// As the processor does, a shift counts modulo the width, which for a smallint is 32.
		shiftMask := int64(max(t.bits, 32) - 1)
		register(arithmetic,
			infix("+", t.kernel(addInts), "Sum.", "18").monotonic(0),
			infix("-", t.kernel(subtractInts), "Difference.", "10").monotonic(0),
			infix("*", t.kernel(multiplyInts), "Product.", "56"),
			infix("/", t.kernel(divideInts), "Quotient, with any fraction dropped.", "3"),
			infix("%", t.kernel(remainderInts), "Remainder, with the sign of the dividend.", "2"),
			prefix("-", unary(t.negate), "Negation.", "14"),
			prefix("+", unchanged, "The number itself.", "-14"),
			prefix("@", unary(t.abs), "Absolute value.", "14"),
			infix("&", pure2(func(a, b int64) int64 { return a & b }), "Bitwise AND.", "4"),
			infix("|", pure2(func(a, b int64) int64 { return a | b }), "Bitwise OR.", "14"),
			infix("#", pure2(func(a, b int64) int64 { return a ^ b }), "Bitwise exclusive OR.", "10"),
			prefix("~", pure(func(a int64) int64 { return ^a }), "Bitwise NOT.", "13"),
			operator("<<", sig(t.oid, tInt4), t.oid, pure2(func(a, n int64) int64 { return t.wrap(a << (n & shiftMask)) }),
				"Shift left.", "14::"+t.name+" << 2", "56"),
			operator(">>", sig(t.oid, tInt4), t.oid, pure2(func(a, n int64) int64 { return a >> (n & shiftMask) }),
				"Shift right, keeping the sign.", "14::"+t.name+" >> 2", "3"),
		)
	}
}

// intLoop computes in 64 bits. It reports an overflow of those, and returns any other error.
type intLoop func(r, a, b []int64, sel []int32) (overflow bool, err error)

// kernel runs the loop, and then sees that a narrower type's results fit it.
func (t intType) kernel(loop intLoop) kernelMaker {
	return always(func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		overflow, err := loop(out.Ints, args[0].Ints, args[1].Ints, sel)
		if err == nil && (overflow || t.bits < 64 && !allFit(out.Ints, sel, t.bits)) {
			return t.outOfRange
		}
		return err
	})
}

func allFit(r []int64, sel []int32, width uint) bool {
	var seen int64
	half := int64(1) << (width - 1)
	for _, i := range sel {
		seen |= r[i] + half
	}
	return seen>>width == 0
}

func addInts(r, a, b []int64, sel []int32) (bool, error) {
	var signs int64
	for _, i := range sel {
		x, y := a[i], b[i]
		r[i] = x + y
		signs |= (x ^ (x + y)) & (y ^ (x + y))
	}
	return signs < 0, nil
}

func subtractInts(r, a, b []int64, sel []int32) (bool, error) {
	var signs int64
	for _, i := range sel {
		x, y := a[i], b[i]
		r[i] = x - y
		signs |= (x ^ y) & (x ^ (x - y))
	}
	return signs < 0, nil
}

func multiplyInts(r, a, b []int64, sel []int32) (bool, error) {
	var lost int64
	for _, i := range sel {
		product, excess := multiplyWide(a[i], b[i])
		r[i], lost = product, lost|excess
	}
	return lost != 0, nil
}

// multiplyWide returns the low half of a product, and zero as the excess if that is all of it.
func multiplyWide(x, y int64) (product, excess int64) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return int64(low), (int64(high) - x>>63&y - y>>63&x) ^ int64(low)>>63
}

func divideInts(r, a, b []int64, sel []int32) (bool, error) {
	for _, i := range sel {
		x, y := a[i], b[i]
		if y == 0 {
			return false, errDivisionByZero
		}
		if y == -1 && x == math.MinInt64 {
			return true, nil
		}
		r[i] = x / y
	}
	return false, nil
}

func remainderInts(r, a, b []int64, sel []int32) (bool, error) {
	for _, i := range sel {
		if b[i] == 0 {
			return false, errDivisionByZero
		}
		r[i] = a[i] % b[i]
	}
	return false, nil
}

func (t intType) negate(n int64) (int64, error) {
	if n == math.MinInt64 {
		return 0, t.outOfRange
	}
	return t.fit(-n)
}

func (t intType) abs(n int64) (int64, error) {
	if n < 0 {
		return t.negate(n)
	}
	return n, nil
}
