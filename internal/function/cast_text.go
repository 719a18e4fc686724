package function

import (
	"strconv"

	"pghbase/internal/types"
)

func init() {
	const varchar, bpchar, name = types.Varchar, types.Bpchar, types.Name
	for _, t := range sig(tText, varchar, bpchar) {
		registerCast(types.Unknown, t, Implicit, nil)
		registerCast(tBool, t, Assignment, appendPure(func(dst []byte, b int64) []byte { return strconv.AppendBool(dst, b != 0) }))
	}
	registerCast(tText, varchar, Implicit, nil)
	registerCast(varchar, tText, Implicit, nil)
	registerCast(name, tText, Implicit, nil)
	registerCast(name, varchar, Assignment, nil)
	for _, t := range sig(tText, varchar) {
		registerIdentity(t, bpchar)
		registerCast(bpchar, t, Implicit, pure(types.TrimPadding))
		registerCast(t, name, Implicit, throughText(typePair{t, name}).Scalar)
	}
	registerCast(bpchar, name, Implicit, reparse(func(_ *Call, s []byte) []byte { return types.TrimPadding(s) }))
	for _, t := range sig(varchar, bpchar) {
		modifiers[modifierKey{t, false}] = reparse(func(_ *Call, s []byte) []byte { return s })
		modifiers[modifierKey{t, true}] = reparse(func(c *Call, s []byte) []byte {
			return s[:skipChars(s, int64(c.Ret.Length()))]
		})
	}
}

// reparse casts between string types: it gives what cut leaves to the result type's input
// function, which checks the length and pads.
func reparse(cut func(*Call, []byte) []byte) kernelMaker {
	return rowwise(func(c *Call) rowFunc {
		parse := types.TextParser(c.Ret, &c.Env.Context)
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			return parse(buf, cut(c, args[0].Bytes))
		}
	})
}
