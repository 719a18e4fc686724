package function

import "pghbase/internal/types/numeric"

func init() {
	one, two := sig(tNumeric), sig(tNumeric, tNumeric)
	register(arithmetic,
		operator("+", two, tNumeric, appendBinary(numeric.Add), "Sum.", "0.10 + 0.2", "0.30").onScaled(aligned(addInts)),
		operator("-", two, tNumeric, appendBinary(numeric.Sub), "Difference.", "0.10 - 0.2", "-0.10").onScaled(aligned(subtractInts)),
		operator("*", two, tNumeric, appendBinary(numeric.Mul), "Product.", "0.10 * 0.2", "0.020").onScaled(multiplyScaled),
		operator("/", two, tNumeric, appendBinary(numeric.Div), "Quotient, to at least 16 digits.", "7.0 / 2", "3.5000000000000000"),
		operator("%", two, tNumeric, appendBinary(numeric.Mod), "Remainder, with the sign of the dividend.", "7.5 % 2", "1.5"),
		operator("-", one, tNumeric, appendPure(numeric.Neg), "Negation.", "- (1.5 + 1)", "-2.5"),
		operator("+", one, tNumeric, unchanged, "The number itself.", "+ 1.5", "1.5"),
		operator("@", one, tNumeric, appendPure(numeric.Abs), "Absolute value.", "@ -1.5", "1.5"),
	)
}
