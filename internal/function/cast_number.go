package function

import (
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

func init() {
	for i, t := range intTypes {
		for _, wider := range intTypes[i+1:] {
			registerIdentity(t.oid, wider.oid).monotonic(0)
			registerCast(wider.oid, t.oid, Assignment, unary(t.fit))
		}
		registerCast(t.oid, tFloat4, Implicit, pure(func(n int64) float64 { return float64(float32(n)) })).monotonic(0)
		registerCast(t.oid, tFloat8, Implicit, pure(func(n int64) float64 { return float64(n) })).monotonic(0)
		registerCast(t.oid, tNumeric, Implicit, appendPure(numeric.AppendInt)).monotonic(0).onScaled(scaleInts)
		registerCast(tFloat4, t.oid, Assignment, unary(t.fromFloat))
		registerCast(tFloat8, t.oid, Assignment, unary(t.fromFloat))
		registerCast(tNumeric, t.oid, Assignment, unary(t.fromNumeric))
	}
	registerIdentity(tFloat4, tFloat8).monotonic(0)
	registerCast(tFloat8, tFloat4, Assignment, unary(narrowFloat))
	for oid, bits := range map[types.OID]int{tFloat4: 32, tFloat8: 64} {
		registerCast(tNumeric, oid, Implicit, unary(func(v []byte) (float64, error) { return numeric.Float(v, bits) })).monotonic(0)
		registerCast(oid, tNumeric, Assignment, appendPure(func(dst []byte, f float64) []byte {
			return numeric.AppendFloat(dst, f, bits)
		})).monotonic(0)
	}
	registerCast(tInt4, tBool, Explicit, pure(func(n int64) int64 { return truth(n != 0) }))
	registerCast(tBool, tInt4, Explicit, unchanged).monotonic(0).Identity = true
	registerModifier(tNumeric, perCall(func(c *Call) kernelMaker {
		precision, scale := c.Ret.PrecisionScale()
		return appendUnary(func(dst, v []byte) ([]byte, error) { return numeric.Fit(dst, v, precision, scale) })
	}))
}

// intType is one of the three widths of integer, all of which are held as int64.
type intType struct {
	oid        types.OID
	name       string
	bits       uint
	outOfRange error
}

var (
	smallint = intType{tInt2, "int2", 16, pgerr.New(pgerr.NumericValueOutOfRange, "smallint out of range")}
	integer  = intType{tInt4, "int4", 32, pgerr.New(pgerr.NumericValueOutOfRange, "integer out of range")}
	bigint   = intType{tInt8, "int8", 64, pgerr.New(pgerr.NumericValueOutOfRange, "bigint out of range")}
	intTypes = []intType{smallint, integer, bigint}
)

// wrap keeps the low bits of n, as a machine integer of the type's width would.
func (t intType) wrap(n int64) int64 { return n << (64 - t.bits) >> (64 - t.bits) }

func (t intType) fit(n int64) (int64, error) {
	if t.wrap(n) != n {
		return 0, t.outOfRange
	}
	return n, nil
}

func (t intType) fromFloat(f float64) (int64, error) {
	if f = math.RoundToEven(f); !(f >= math.MinInt64 && f < -math.MinInt64) {
		return 0, t.outOfRange
	}
	return t.fit(int64(f))
}

func (t intType) fromNumeric(v []byte) (int64, error) {
	n, ok := numeric.Int64(v)
	switch {
	case ok:
		return t.fit(n)
	case numeric.IsNaN(v):
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert NaN to %s", typeName(t.oid))
	case numeric.IsInf(v):
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert infinity to %s", typeName(t.oid))
	}
	return 0, t.outOfRange
}

func narrowFloat(f float64) (float64, error) {
	return checkFloat(float64(float32(f)), math.IsInf(f, 0), f == 0)
}
