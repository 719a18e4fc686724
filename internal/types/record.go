package types

import (
	"encoding/binary"
	"iter"

	"pghbase/internal/pgerr"
)

// Field is one field of a record.
type Field struct {
	Name  []byte
	Type  Type
	Value Datum
}

// AppendField adds a field to the record that ends dst. A record is nothing but
// its fields, each as: the name's length as a uvarint, the name, the OID as a
// uvarint, the value's length plus one (zero for null) as a uvarint, and the
// value as an array would hold it.
func AppendField(dst, name []byte, t Type, d Datum) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(len(name))), name...)
	dst = binary.AppendUvarint(dst, uint64(t.OID))
	if d.Null {
		return append(dst, 0)
	}
	size := 8
	if t.Kind() == KindBytes {
		size = len(d.Bytes)
	}
	return pack(binary.AppendUvarint(dst, uint64(size)+1), t.Kind(), d)
}

// CutField takes the first field off a record that has one. The field shares its bytes.
func CutField(record []byte) (f Field, rest []byte) {
	n, rest := cutUvarint(record)
	f.Name = rest[:n]
	oid, rest := cutUvarint(rest[n:])
	f.Type = OID(oid).Type()
	if n, rest = cutUvarint(rest); n == 0 {
		f.Value = Null
		return f, rest
	}
	f.Value = unpack(f.Type.Kind(), rest[:n-1:n-1])
	return f, rest[n-1:]
}

func cutUvarint(b []byte) (uint64, []byte) {
	n, size := binary.Uvarint(b)
	return n, b[size:]
}

// Fields walks a record's fields, numbered from 0.
func Fields(record []byte) iter.Seq2[int, Field] {
	return func(yield func(int, Field) bool) {
		for i, rest := 0, record; len(rest) > 0; i++ {
			var f Field
			if f, rest = CutField(rest); !yield(i, f) {
				return
			}
		}
	}
}

// CheckRecord refuses a record that nests so deeply that its text could pass
// MaxValueSize, since each level doubles the quotes of those inside it.
func CheckRecord(record []byte) error {
	if quotedSize(Record.Type(), Datum{Bytes: record}) > MaxValueSize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "row is too large for how deeply it is nested")
	}
	return nil
}

// quotedSize estimates a value's text once it is quoted, as if all its bytes were quotes.
func quotedSize(t Type, d Datum) int {
	size := 0
	element, _ := t.Element()
	switch {
	case d.Null:
	case t.OID == Record:
		for _, f := range Fields(d.Bytes) {
			size += quotedSize(f.Type, f.Value)
		}
	case element.OID == Record:
		for i := range Array(d.Bytes).Len() {
			size += quotedSize(element, Array(d.Bytes).At(i))
		}
	default:
		return len(d.Bytes)
	}
	return min(2*size+2, MaxValueSize+1)
}
