package types

import (
	"bytes"
	"encoding/binary"
	"math"

	"pghbase/internal/types/datetime"
	"pghbase/internal/types/jsonb"
	"pghbase/internal/types/numeric"
)

// KeyFormatter returns a form whose bytes order as the values do, are equal
// exactly when the values are, and are never a prefix of another value's.
//
// Keys are stored. A bool is one byte. An integer, date or time is 8 big-endian
// bytes with the sign bit flipped, whatever its width, and a float is its 64 bits
// with the sign flipped, or all flipped if it is negative. Text is followed by a
// zero byte, which it cannot hold. A bytea has 00 FF for each zero, and then
// 00 00. A uuid or an inet is its own key. The subpackages describe the rest.
func KeyFormatter(t Type) Formatter {
	if element, ok := t.Element(); ok {
		return arrayKey(KeyFormatter(element))
	}
	switch {
	case t.OID == Bool:
		return formatBoolByte
	case t.Kind() == KindInt:
		return func(dst []byte, d Datum) []byte { return binary.BigEndian.AppendUint64(dst, uint64(d.Int)^signBit) }
	case t.Kind() == KindFloat:
		return floatKey
	}
	switch t.OID {
	case Bytea:
		return byteaKey
	case UUID, Inet, CIDR:
		return formatBytes
	case Bpchar:
		return func(dst []byte, d Datum) []byte { return append(append(dst, TrimPadding(d.Bytes)...), 0) }
	case Numeric:
		return func(dst []byte, d Datum) []byte { return numeric.AppendKey(dst, d.Bytes) }
	case Interval:
		return func(dst []byte, d Datum) []byte { return datetime.IntervalOf(d.Bytes).AppendKey(dst) }
	case JSONB:
		return func(dst []byte, d Datum) []byte { return jsonb.AppendKey(dst, d.Bytes) }
	case Record:
		return recordKey
	}
	return func(dst []byte, d Datum) []byte { return append(append(dst, d.Bytes...), 0) }
}

const signBit = 1 << 63

func floatKey(dst []byte, d Datum) []byte {
	bits := math.Float64bits(d.Float) | signBit // also makes one key of both zeros
	if d.Float < 0 {
		bits = ^bits
	} else if math.IsNaN(d.Float) {
		bits = math.MaxUint64
	}
	return binary.BigEndian.AppendUint64(dst, bits)
}

func byteaKey(dst []byte, d Datum) []byte {
	for rest := d.Bytes; ; {
		zero := bytes.IndexByte(rest, 0)
		if zero < 0 {
			return append(append(dst, rest...), 0, 0)
		}
		dst, rest = append(append(dst, rest[:zero]...), 0, 0xFF), rest[zero+1:]
	}
}

// One of these goes before each member of an array or record, and after the last.
const (
	keyEnd = iota
	keyValue
	keyNull
)

func arrayKey(key Formatter) Formatter {
	return func(dst []byte, d Datum) []byte {
		a := Array(d.Bytes)
		for i := range a.Len() {
			if element := a.At(i); element.Null {
				dst = append(dst, keyNull)
			} else {
				dst = key(append(dst, keyValue), element)
			}
		}
		return a.appendShapeKey(append(dst, keyEnd))
	}
}

// appendShapeKey appends what orders arrays of equal elements: the number of
// dimensions, their lengths, and their lower bounds.
func (a Array) appendShapeKey(dst []byte) []byte {
	dst = append(dst, byte(a.NDims()))
	for i := range a.NDims() {
		dst = binary.BigEndian.AppendUint32(dst, uint32(a.Dim(i).Len))
	}
	for i := range a.NDims() {
		dst = binary.BigEndian.AppendUint32(dst, uint32(a.Dim(i).Lower)^1<<31)
	}
	return dst
}

func recordKey(dst []byte, d Datum) []byte {
	for _, f := range Fields(d.Bytes) {
		if f.Value.Null {
			dst = append(dst, keyNull)
			continue
		}
		dst = binary.BigEndian.AppendUint16(append(dst, keyValue), uint16(f.Type.family()))
		dst = KeyFormatter(f.Type)(dst, f.Value)
	}
	return append(dst, keyEnd)
}
