// Package keyrange plans which row keys to read. It knows a key only as a salt
// and a row of fields, takes the spans of bytes that each field may have, and does
// no I/O.
//
// [Layout.List] turns spans of fields into keys and ranges of keys, and
// [Layout.Salt] puts those into buckets. What they cannot express, a span of a
// field after one that is not held to listed values, [Layout.Masks] and
// [Layout.Pattern] hand to the region servers.
package keyrange

import (
	"slices"

	"pghbase/internal/ranges"
)

// Layout is the shape of a table's row keys.
type Layout struct {
	// Prefix starts every key of a table that shares its HBase table. Such a table
	// has no buckets, and the prefix counts as its salt.
	Prefix []byte
	Fields []Field
	// Buckets is how many values a leading salt byte has, or 0 if there is none.
	Buckets int
	// Hash returns a number that, modulo Buckets, is the salt of the rest of a key.
	// It is nil if that is not known.
	Hash func(rest []byte) uint32
}

// Field is a part of a key. No stored value is a prefix of another, unless the key
// ends with it. A key may end before its last field: the later ones are then empty.
type Field struct {
	// Width is the length of every value, or 0.
	Width int
	// Length measures the value of no fixed width that starts rest, with its
	// terminator, or returns -1. Nil means that the value is all of rest.
	Length func(rest []byte) int
	// Pattern is a Java regular expression that matches what Length measures, or "".
	Pattern string
}

// Measure returns the length of the value that starts rest, or -1 if none does.
func (f *Field) Measure(rest []byte) int {
	switch {
	case f.Width > len(rest):
		return -1
	case f.Width > 0:
		return f.Width
	case f.Length != nil:
		return f.Length(rest)
	}
	return len(rest)
}

// SaltSize is how many bytes come before the first field.
func (l *Layout) SaltSize() int { return len(l.Prefix) + min(l.Buckets, 1) }

// Extent is the span of all the table's row keys.
func (l *Layout) Extent() ranges.Span { return ranges.Prefixed(l.Prefix) }

// Offset returns where a field starts in a salted key, or -1 if the key is malformed.
func (l *Layout) Offset(key []byte, field int) int {
	at := l.SaltSize()
	for i := range field {
		n := l.Fields[i].Measure(key[at:])
		if n < 0 {
			return -1
		}
		at += n
	}
	return at
}

// Box is the keys that, from the start of each field, are in one of that field's
// tidy spans. A field that can be anything has nil, and no field has none.
type Box [][]ranges.Span

// NewBox makes a box of the spans of each field, or reports that it has no keys.
func NewBox(fields [][]ranges.Span) (Box, bool) {
	for i, spans := range fields {
		if len(spans) == 0 {
			return nil, false
		}
		if spans[0].Whole() {
			fields[i] = nil
		}
	}
	return fields, true
}

// passes reports whether a point of a field can be part of a key of the box. One
// that ends the key can only if the later fields may all be empty.
func (b Box) passes(point ranges.Span, field int) bool {
	return !endsKey(point) || !slices.ContainsFunc(b[field+1:], func(spans []ranges.Span) bool { return spans != nil && len(spans[0].Lo) > 0 })
}

// endsKey reports whether a span is a value that nothing follows.
func endsKey(s ranges.Span) bool { return s.Point && len(s.Hi) > len(s.Lo) }

// Last returns the last field that has spans, or -1.
func (b Box) Last() int {
	last := len(b) - 1
	for last >= 0 && b[last] == nil {
		last--
	}
	return last
}
