package function

import (
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
)

func init() {
	for _, t := range append(sig(tOID), types.Aliases...) {
		for _, from := range sig(tInt2, tInt4) {
			registerCast(from, t, Implicit, pure(func(n int64) int64 { return int64(uint32(n)) }))
		}
		registerCast(tInt8, t, Implicit, unary(fitOID))
		registerCast(t, tInt4, Assignment, pure(integer.wrap))
		registerCast(t, tInt8, Assignment, unchanged).monotonic(0).Identity = true
	}
	for _, alias := range types.Aliases {
		registerCast(tOID, alias, Implicit, nil)
		registerCast(alias, tOID, Implicit, nil)
	}
	registerCast(types.Regproc, types.Regprocedure, Implicit, nil)
	registerCast(types.Regprocedure, types.Regproc, Implicit, nil)
	for _, t := range sig(tText, types.Varchar) {
		registerCast(t, types.Regclass, Implicit, throughText(typePair{t, types.Regclass}).Scalar).stable()
	}
	registerCast(types.NodeTree, tText, Implicit, nil)

	registerCast(types.Char, tText, Implicit, throughText(typePair{types.Char, tText}).Scalar)
	for _, t := range sig(tText, types.Varchar, types.Bpchar) {
		registerCast(t, types.Char, Assignment, throughText(typePair{t, types.Char}).Scalar)
	}
	registerCast(types.Char, tInt4, Explicit, pure(func(c []byte) int64 { return int64(int8(ascii.Peek(c))) }))
	registerCast(tInt4, types.Char, Explicit, appendUnary(func(dst []byte, n int64) ([]byte, error) {
		if n != int64(int8(n)) {
			return dst, pgerr.New(pgerr.NumericValueOutOfRange, `"char" out of range`)
		}
		return types.AppendChar(dst, byte(n)), nil
	}))
}

func fitOID(n int64) (int64, error) {
	if n < 0 || n > math.MaxUint32 {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "OID out of range")
	}
	return n, nil
}
