package types

import (
	"bytes"
	"cmp"
	"strconv"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/datetime"
	"pghbase/internal/types/inet"
	"pghbase/internal/types/jsonb"
	"pghbase/internal/types/numeric"
)

// Parser reads a value and applies the type's modifier. The datum's bytes are
// either part of src or appended to buf, which is returned for reuse.
//
// Parsers, formatters and comparers keep no state, so goroutines may share them.
type Parser func(buf, src []byte) (Datum, []byte, error)

// Formatter appends a value that is not null.
type Formatter func(dst []byte, d Datum) []byte

// TextParser returns the type's input function. It reads c now, and a nil c means UTC.
func TextParser(t Type, c *Context) Parser {
	switch element, isArray := t.Element(); {
	case t.OID.IsVector():
		return vectorParser(element)
	case isArray:
		return arrayParser(element, TextParser(element, c))
	case t.OID.IsAlias():
		return aliasParser(t.OID, c.objects())
	}
	switch t.OID {
	case ObjectID, XID:
		return unsignedParser(t.OID)
	case Char:
		return parseChar
	case ACLItem:
		return parseACLItem
	case NodeTree, AnyArray:
		return refusing(t.OID)
	case Bool:
		return parseBool
	case Int2, Int4, Int8:
		return intParser(t.OID)
	case Float4, Float8:
		return floatParser(t.OID)
	case Numeric:
		return t.modifying(appending(numeric.Parse))
	case Bytea:
		return appending(appendBytea)
	case Date, Time, Timestamp, Timestamptz:
		return t.modifying(timeParser(t.OID, c))
	case Interval:
		return intervalParser(t)
	case UUID:
		return appending(appendParsedUUID)
	case Inet, CIDR:
		return func(buf, src []byte) (Datum, []byte, error) {
			out, err := inet.Parse(buf, src, t.OID == CIDR)
			return appended(buf, out, err)
		}
	case JSON:
		return parseJSON
	case JSONB:
		return parseJSONB
	case Record:
		return parseRecord
	case Void:
		return func(buf, src []byte) (Datum, []byte, error) { return Datum{Bytes: src[:0]}, buf, nil }
	}
	return t.modifying(parseText)
}

// appended returns the datum by which out is longer than buf.
func appended(buf, out []byte, err error) (Datum, []byte, error) {
	if err != nil {
		return Datum{}, buf, err
	}
	return Datum{Bytes: out[len(buf):len(out):len(out)]}, out, nil
}

func appending(parse func(dst, src []byte) ([]byte, error)) Parser {
	return func(buf, src []byte) (Datum, []byte, error) {
		out, err := parse(buf, src)
		return appended(buf, out, err)
	}
}

func invalidText(oid OID, src []byte) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, oid.Type(), src)
}

func parseJSON(buf, src []byte) (Datum, []byte, error) {
	if err := CheckText(src); err != nil {
		return Datum{}, buf, err
	}
	return Datum{Bytes: src}, buf, jsonb.Validate(src)
}

func parseJSONB(buf, src []byte) (Datum, []byte, error) {
	if err := CheckText(src); err != nil {
		return Datum{}, buf, err
	}
	out, err := jsonb.Parse(buf, src)
	return appended(buf, out, err)
}

// TextFormatter returns the type's output function. It reads c now, and a nil c means UTC.
func TextFormatter(t Type, c *Context) Formatter {
	switch element, isArray := t.Element(); {
	case t.OID.IsVector():
		return formatVector
	case isArray:
		return arrayFormatter(TextFormatter(element, c))
	case t.OID.IsAlias():
		return aliasFormatter(t.OID, c.objects())
	}
	switch t.OID {
	case Char:
		return formatChar
	case Bool:
		return func(dst []byte, d Datum) []byte { return append(dst, "ft"[d.Int&1]) }
	case Int2, Int4, Int8, ObjectID, XID:
		return func(dst []byte, d Datum) []byte { return strconv.AppendInt(dst, d.Int, 10) }
	case Float4:
		return func(dst []byte, d Datum) []byte { return AppendFloat(dst, d.Float, 32) }
	case Float8:
		return func(dst []byte, d Datum) []byte { return AppendFloat(dst, d.Float, 64) }
	case Numeric:
		return func(dst []byte, d Datum) []byte { return numeric.AppendText(dst, d.Bytes) }
	case Bytea:
		return formatBytea
	case Date:
		return func(dst []byte, d Datum) []byte { return datetime.AppendDate(dst, d.Int) }
	case Time:
		return func(dst []byte, d Datum) []byte { return datetime.AppendTime(dst, d.Int) }
	case Timestamp:
		return func(dst []byte, d Datum) []byte { return datetime.AppendTimestamp(dst, d.Int, nil, datetime.ISO) }
	case Timestamptz:
		zone := c.Reader().Zone
		return func(dst []byte, d Datum) []byte { return datetime.AppendTimestamp(dst, d.Int, &zone, datetime.ISO) }
	case Interval:
		return func(dst []byte, d Datum) []byte { return datetime.IntervalOf(d.Bytes).AppendText(dst) }
	case UUID:
		return formatUUID
	case Inet:
		return func(dst []byte, d Datum) []byte { return inet.AppendText(dst, d.Bytes, false) }
	case CIDR:
		return func(dst []byte, d Datum) []byte { return inet.AppendText(dst, d.Bytes, true) }
	case JSONB:
		return func(dst []byte, d Datum) []byte { return jsonb.AppendText(dst, d.Bytes) }
	case Record:
		return recordFormatter(c)
	}
	return formatBytes
}

func formatBytes(dst []byte, d Datum) []byte { return append(dst, d.Bytes...) }

// Ordered reports whether values of the type can be compared; json cannot.
func (t Type) Ordered() bool {
	oid := t.OID.entry().oid
	return oid != JSON && oid != Void && oid != AnyArray
}

// Bytewise reports whether the type is of KindBytes and compares as its bytes do.
func (t Type) Bytewise() bool {
	switch t.OID {
	case Bytea, Name, Text, Varchar, Unknown, UUID, Inet, CIDR, Char, NodeTree, ACLItem:
		return true
	}
	return false
}

// Comparer returns the type's order over values that are not null.
func Comparer(t Type) func(a, b Datum) int {
	if element, ok := t.Element(); ok {
		return arrayComparer(Comparer(element))
	}
	switch {
	case t.Kind() == KindInt:
		return func(a, b Datum) int { return cmp.Compare(a.Int, b.Int) }
	case t.Kind() == KindFloat:
		// Package cmp puts NaN first, and PostgreSQL last.
		return func(a, b Datum) int { return cmp.Compare(-b.Float, -a.Float) }
	}
	switch t.OID {
	case Numeric:
		return func(a, b Datum) int { return numeric.Compare(a.Bytes, b.Bytes) }
	case Bpchar:
		return func(a, b Datum) int { return bytes.Compare(TrimPadding(a.Bytes), TrimPadding(b.Bytes)) }
	case Interval:
		return func(a, b Datum) int { return datetime.IntervalOf(a.Bytes).Compare(datetime.IntervalOf(b.Bytes)) }
	case JSONB:
		return func(a, b Datum) int { return jsonb.Compare(a.Bytes, b.Bytes) }
	case Record:
		return compareRecords
	}
	return func(a, b Datum) int { return bytes.Compare(a.Bytes, b.Bytes) }
}

// compareNullable puts null last, as inside arrays and records.
func compareNullable(compare func(a, b Datum) int, a, b Datum) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return 1
	case b.Null:
		return -1
	}
	return compare(a, b)
}

func arrayComparer(compare func(a, b Datum) int) func(a, b Datum) int {
	return func(x, y Datum) int {
		a, b := Array(x.Bytes), Array(y.Bytes)
		for i := range min(a.Len(), b.Len()) {
			if c := compareNullable(compare, a.At(i), b.At(i)); c != 0 {
				return c
			}
		}
		if c := cmp.Compare(a.Len(), b.Len()); c != 0 {
			return c
		}
		var shapeA, shapeB [1 + MaxDimensions*dimSize]byte
		return bytes.Compare(a.appendShapeKey(shapeA[:0]), b.appendShapeKey(shapeB[:0]))
	}
}

// compareRecords orders fields of unlike types by their types, so that the order is total.
func compareRecords(x, y Datum) int {
	a, b := x.Bytes, y.Bytes
	for len(a) > 0 && len(b) > 0 {
		var f, g Field
		f, a = CutField(a)
		g, b = CutField(b)
		c := cmp.Compare(f.Type.family(), g.Type.family())
		if c == 0 || f.Value.Null || g.Value.Null {
			c = compareNullable(Comparer(f.Type), f.Value, g.Value)
		}
		if c != 0 {
			return c
		}
	}
	return cmp.Compare(len(a), len(b))
}

// family is the same for types whose values are held and ordered alike.
func (t Type) family() OID {
	switch t.OID {
	case Int2, Int4:
		return Int8
	case Float4:
		return Float8
	case Name, Varchar, Unknown:
		return Text
	}
	return t.OID
}
