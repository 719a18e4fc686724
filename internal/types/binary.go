package types

import (
	"encoding/binary"
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/datetime"
	"pghbase/internal/types/inet"
	"pghbase/internal/types/jsonb"
	"pghbase/internal/types/numeric"
)

// jsonbVersion goes before the text of a jsonb on the wire.
const jsonbVersion = 1

var (
	errShortBinary = pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

func checkSize(src []byte, size int) error {
	switch {
	case len(src) < size:
		return errShortBinary
	case len(src) > size:
		return errLongBinary
	}
	return nil
}

// BinaryParser returns the type's receive function.
func BinaryParser(t Type) Parser {
	if element, ok := t.Element(); t.OID.IsVector() {
		return vectorReceiver(t.OID, arrayReceiver(element, BinaryParser(element)))
	} else if ok {
		return arrayReceiver(element, BinaryParser(element))
	}
	if t.Kind() != KindBytes {
		return t.modifying(fixedReceiver(t.OID))
	}
	switch t.OID {
	case Char:
		return receiveChar
	case Bytea:
		return func(buf, src []byte) (Datum, []byte, error) { return Datum{Bytes: src}, buf, nil }
	case UUID, Interval:
		return t.modifying(func(buf, src []byte) (Datum, []byte, error) {
			return Datum{Bytes: src}, buf, checkSize(src, int(t.OID.Size()))
		})
	case Numeric:
		return t.modifying(sized(numeric.BinarySize, numeric.ParseBinary))
	case Inet, CIDR:
		return sized(inet.BinarySize, func(dst, src []byte) ([]byte, error) { return inet.ParseBinary(dst, src, t.OID == CIDR) })
	case JSONB:
		return func(buf, src []byte) (Datum, []byte, error) {
			if version := ascii.Peek(src); version != jsonbVersion {
				return Datum{}, buf, pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported jsonb version number %d", version)
			}
			return parseJSONB(buf, src[1:])
		}
	}
	return TextParser(t, nil)
}

func sized(size func([]byte) int, parse func(dst, src []byte) ([]byte, error)) Parser {
	return appending(func(dst, src []byte) ([]byte, error) {
		if err := checkSize(src, size(src)); err != nil {
			return dst, err
		}
		return parse(dst, src)
	})
}

func fixedReceiver(oid OID) Parser {
	size, unsigned := int(oid.Size()), oid.unsigned()
	return func(buf, src []byte) (Datum, []byte, error) {
		if err := checkSize(src, size); err != nil {
			return Datum{}, buf, err
		}
		var n int64
		switch size {
		case 1:
			n = int64(min(src[0], 1))
		case 2:
			n = int64(int16(binary.BigEndian.Uint16(src)))
		case 4:
			n = int64(int32(binary.BigEndian.Uint32(src)))
		default:
			n = int64(binary.BigEndian.Uint64(src))
		}
		if unsigned {
			n = int64(uint32(n))
		}
		switch oid {
		case Float4:
			return Datum{Float: float64(math.Float32frombits(uint32(n)))}, buf, nil
		case Float8:
			return Datum{Float: math.Float64frombits(uint64(n))}, buf, nil
		}
		return Datum{Int: n}, buf, CheckTimeRange(oid, n)
	}
}

// CheckTimeRange refuses a number that is not a value of a date or time type. Other types take any.
func CheckTimeRange(oid OID, n int64) error {
	switch {
	case oid == Date && !datetime.ValidDate(n) && !datetime.IsInfiniteDate(n):
		return datetime.ErrDateRange
	case oid == Time && uint64(n) > datetime.Day:
		return pgerr.New(pgerr.DatetimeFieldOverflow, "time out of range")
	case (oid == Timestamp || oid == Timestamptz) && !datetime.ValidTimestamp(n) && !datetime.IsInfinite(n):
		return datetime.ErrTimestampRange
	}
	return nil
}

// BinaryFormatter returns the type's send function.
func BinaryFormatter(t Type) Formatter {
	if element, ok := t.Element(); ok {
		return arraySender(element.OID, BinaryFormatter(element))
	}
	switch t.OID {
	case Bool:
		return formatBoolByte
	case Int2:
		return func(dst []byte, d Datum) []byte { return binary.BigEndian.AppendUint16(dst, uint16(d.Int)) }
	case Char:
		return func(dst []byte, d Datum) []byte { return append(dst, ascii.Peek(d.Bytes)) }
	case Int4, Date, ObjectID, XID, Regproc, Regprocedure, Regclass, Regtype, Regnamespace, Regrole:
		return func(dst []byte, d Datum) []byte { return appendInt32(dst, int(d.Int)) }
	case Int8, Time, Timestamp, Timestamptz:
		return func(dst []byte, d Datum) []byte { return binary.BigEndian.AppendUint64(dst, uint64(d.Int)) }
	case Float4:
		return func(dst []byte, d Datum) []byte {
			return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(d.Float)))
		}
	case Float8:
		return func(dst []byte, d Datum) []byte { return binary.BigEndian.AppendUint64(dst, math.Float64bits(d.Float)) }
	case Numeric:
		return func(dst []byte, d Datum) []byte { return numeric.AppendBinary(dst, d.Bytes) }
	case Inet, CIDR:
		return func(dst []byte, d Datum) []byte { return inet.AppendBinary(dst, d.Bytes, t.OID == CIDR) }
	case JSONB:
		return func(dst []byte, d Datum) []byte { return jsonb.AppendText(append(dst, jsonbVersion), d.Bytes) }
	case Record:
		return sendRecord
	}
	return formatBytes
}

func formatBoolByte(dst []byte, d Datum) []byte { return append(dst, byte(d.Int)) }

func appendInt32(dst []byte, n int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }

// appendCounted appends a value after its length, which is -1 for null.
func appendCounted(dst []byte, send Formatter, d Datum) []byte {
	if dst = appendInt32(dst, -1); d.Null {
		return dst
	}
	start := len(dst)
	dst = send(dst, d)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func sendRecord(dst []byte, d Datum) []byte {
	start := len(dst)
	dst = appendInt32(dst, 0)
	for i, f := range Fields(d.Bytes) {
		dst = appendCounted(appendInt32(dst, int(f.Type.OID)), BinaryFormatter(f.Type), f.Value)
		binary.BigEndian.PutUint32(dst[start:], uint32(i+1))
	}
	return dst
}
