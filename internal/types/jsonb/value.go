// Package jsonb reads JSON text, and holds it in a binary form in which an
// element is found in constant time and a key in logarithmic time.
//
// A value is its Kind in one byte and then, for a string, its UTF-8 and, for a
// number, its bytes as a numeric. An array or object has its children one after
// another, and then little-endian numbers: a uint32 for where each child ends, a
// uint32 for how many there are, and a uint16 for how deep they nest. An
// object's children are bare keys and values in turn, with shorter keys first
// and none twice. Each part of a value is thus a value itself. These bytes are stored.
package jsonb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sort"

	"pghbase/internal/types/numeric"
)

// Value is the bytes of a jsonb value.
type Value []byte

// Kind is the type of a JSON value.
type Kind uint8

// The kinds, in the order in which they sort.
const (
	Null Kind = iota + 1
	String
	Number
	False
	True
	Array
	Object
)

// String is the name that jsonb_typeof gives.
func (k Kind) String() string {
	return [...]string{Null: "null", "string", "number", "boolean", "boolean", "array", "object"}[k]
}

// Scalar reports whether the kind is neither Array nor Object.
func (k Kind) Scalar() bool { return k < Array }

const trailerSize = 6

// Kind returns the value's kind.
func (v Value) Kind() Kind { return Kind(v[0]) }

// Payload is the text of a string, or the numeric of a number.
func (v Value) Payload() []byte { return v[1:] }

func (v Value) children() int {
	if v.Kind().Scalar() {
		return 0
	}
	return int(binary.LittleEndian.Uint32(v[len(v)-trailerSize:]))
}

func (v Value) depth() int {
	if v.Kind().Scalar() {
		return 0
	}
	return int(binary.LittleEndian.Uint16(v[len(v)-2:]))
}

// Len is the number of an array's elements or an object's keys, and 0 for a scalar.
func (v Value) Len() int {
	if v.Kind() == Object {
		return v.children() / 2
	}
	return v.children()
}

// At returns element i of an array, from 0.
func (v Value) At(i int) Value {
	at := len(v) - trailerSize - 4*(v.children()-i)
	start, end := uint32(1), binary.LittleEndian.Uint32(v[at:])
	if i > 0 {
		start = binary.LittleEndian.Uint32(v[at-4:])
	}
	return v[start:end:end]
}

// Member returns entry i of an object or, with a nil key, of an array.
func (v Value) Member(i int) (key []byte, value Value) {
	if v.Kind() == Array {
		return nil, v.At(i)
	}
	return v.At(2 * i), v.At(2*i + 1)
}

// Get returns the value of a key, or nil if v lacks it or is not an object.
func (v Value) Get(key []byte) Value {
	if v.Kind() != Object {
		return nil
	}
	i, found := sort.Find(v.Len(), func(i int) int { return compareKeys(key, v.At(2*i)) })
	if !found {
		return nil
	}
	return v.At(2*i + 1)
}

func compareKeys(a, b []byte) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return bytes.Compare(a, b)
}

// rank is the kind, but for an oddity of PostgreSQL: alone, an empty array sorts before everything.
func (v Value) rank() Kind {
	if v.Kind() == Array && v.Len() == 0 {
		return 0
	}
	return v.Kind()
}

// Compare orders values as PostgreSQL does.
func Compare(a, b Value) int {
	if c := cmp.Compare(a.rank(), b.rank()); c != 0 {
		return c
	}
	return compare(a, b)
}

func compare(a, b Value) int {
	switch {
	case a.Kind() != b.Kind():
		return cmp.Compare(a.Kind(), b.Kind())
	case a.Kind() == Number:
		return numeric.Compare(a.Payload(), b.Payload())
	case a.Kind().Scalar():
		return bytes.Compare(a, b)
	}
	c := cmp.Compare(a.Len(), b.Len())
	for i := 0; c == 0 && i < a.Len(); i++ {
		keyA, valueA := a.Member(i)
		keyB, valueB := b.Member(i)
		if c = bytes.Compare(keyA, keyB); c == 0 {
			c = compare(valueA, valueB)
		}
	}
	return c
}

// AppendKey appends bytes that order as Compare does: the kind, then a string
// and a zero, a number's key, or a big-endian count and the members.
func AppendKey(dst []byte, v Value) []byte {
	if v.rank() == 0 {
		return append(dst, 0)
	}
	return appendKey(dst, v)
}

func appendKey(dst []byte, v Value) []byte {
	switch v.Kind() {
	case Null, False, True:
		return append(dst, v...)
	case String:
		return append(append(dst, v...), 0)
	case Number:
		return numeric.AppendKey(append(dst, v[0]), v.Payload())
	}
	dst = binary.BigEndian.AppendUint32(append(dst, v[0]), uint32(v.Len()))
	for i := range v.Len() {
		key, value := v.Member(i)
		if v.Kind() == Object {
			dst = append(append(dst, key...), 0)
		}
		dst = appendKey(dst, value)
	}
	return dst
}
