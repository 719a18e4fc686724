package types

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/types/datetime"
	"pghbase/internal/types/numeric"
)

const (
	// modOffset is what Mod has beyond a length or precision: PostgreSQL adds 4, and Type 1.
	modOffset = 5
	maxLength = 10 << 20
	// maxFractionDigits is the most digits of a second that a time has.
	maxFractionDigits = 6
)

// Length is the n of a varchar(n) or char(n) that has a modifier.
func (t Type) Length() int { return int(t.Mod - modOffset) }

// PrecisionScale returns those of a numeric that has a modifier.
func (t Type) PrecisionScale() (precision, scale int) {
	m := t.Mod - modOffset
	return int(m >> 16), int(m << 21 >> 21) // the scale is 11 bits with a sign
}

// NumericType returns numeric(precision, scale).
func NumericType(precision, scale int) Type {
	return Type{Numeric, int32(precision<<16|scale&0x7FF) + modOffset}
}

func (t Type) intervalModifier() datetime.IntervalModifier {
	if t.Mod == 0 {
		return datetime.AnyInterval
	}
	return datetime.IntervalModifier{Fields: (t.Mod - 1) >> 16, Precision: (t.Mod - 1) & 0xFFFF}
}

func badModifier(format string, args ...any) (Type, error) {
	return Type{}, pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func modified(oid OID, m []int32) (Type, error) {
	if len(m) == 0 {
		return oid.Type(), nil
	}
	switch oid {
	case Numeric:
		return modifiedNumeric(m)
	case Interval:
		return modifiedInterval(m)
	case Bpchar, Varchar, Time, Timestamp, Timestamptz:
	default:
		return Type{}, pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, oid.Name())
	}
	name := map[OID]string{Bpchar: "char", Varchar: "varchar", Time: "TIME", Timestamp: "TIMESTAMP", Timestamptz: "TIMESTAMP"}[oid]
	switch n, isTime := m[0], oid.Type().Kind() == KindInt; {
	case len(m) > 1:
		return badModifier("invalid type modifier")
	case isTime && n < 0:
		return badModifier("%s(%d) precision must not be negative", name, n)
	case isTime:
		return Type{oid, min(n, maxFractionDigits) + 1}, nil
	case n < 1:
		return badModifier("length for type %s must be at least 1", name)
	case n > maxLength:
		return badModifier("length for type %s cannot exceed %d", name, maxLength)
	}
	return Type{oid, m[0] + modOffset}, nil
}

func modifiedNumeric(m []int32) (Type, error) {
	const most = numeric.MaxPrecision
	precision, scale := int(m[0]), 0
	if len(m) > 1 {
		scale = int(m[1])
	}
	switch {
	case len(m) > 2:
		return badModifier("invalid NUMERIC type modifier")
	case precision < 1 || precision > most:
		return badModifier("NUMERIC precision %d must be between 1 and %d", precision, most)
	case scale < -most || scale > most:
		return badModifier("NUMERIC scale %d must be between %d and %d", scale, -most, most)
	}
	return NumericType(precision, scale), nil
}

func modifiedInterval(m []int32) (Type, error) {
	im := datetime.IntervalModifier{Fields: m[0], Precision: datetime.AnyInterval.Precision}
	if len(m) > 1 {
		im.Precision = min(m[1], maxFractionDigits)
	}
	switch {
	case len(m) > 2 || !im.Valid():
		return badModifier("invalid INTERVAL type modifier")
	case im.Precision < 0:
		return badModifier("INTERVAL(%d) precision must not be negative", im.Precision)
	case im == datetime.AnyInterval:
		return Interval.Type(), nil
	}
	return Type{Interval, im.Fields<<16 | im.Precision + 1}, nil
}

// Fit applies the modifier of a type other than an array to a value that is not
// null, and the limit of a name. Only an explicit cast may cut off text that is
// too long. The datum's bytes are either part of d's or appended to buf.
func (t Type) Fit(buf []byte, d Datum, explicit bool) (Datum, []byte, error) {
	if t.OID == Name {
		return Datum{Bytes: clipName(d.Bytes)}, buf, nil
	}
	if t.Mod == 0 {
		return d, buf, nil
	}
	switch t.OID {
	case Bpchar, Varchar:
		return t.fitText(buf, d.Bytes, explicit)
	case Numeric:
		precision, scale := t.PrecisionScale()
		out, err := numeric.Fit(buf, d.Bytes, precision, scale)
		return appended(buf, out, err)
	case Interval:
		iv, err := t.intervalModifier().Apply(datetime.IntervalOf(d.Bytes))
		return appended(buf, iv.Append(buf), err)
	case Time, Timestamp, Timestamptz:
		if !datetime.IsInfinite(d.Int) {
			d.Int = datetime.RoundFraction(d.Int, int(t.Mod-1))
		}
		return d, buf, CheckTimeRange(t.OID, d.Int)
	}
	return d, buf, nil
}

// modifying adds Fit to a parser. What Fit appends overwrites what the parser did.
func (t Type) modifying(parse Parser) Parser {
	if t.Mod == 0 && t.OID != Name {
		return parse
	}
	return func(buf, src []byte) (Datum, []byte, error) {
		d, out, err := parse(buf, src)
		if err != nil {
			return d, buf, err
		}
		return t.Fit(out[:len(buf)], d, false)
	}
}
