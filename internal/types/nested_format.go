package types

import (
	"bytes"
	"slices"
	"strconv"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

func arrayFormatter(format Formatter) Formatter {
	return func(dst []byte, d Datum) []byte {
		a := Array(d.Bytes)
		if a.Len() == 0 {
			return append(dst, "{}"...)
		}
		var buf [MaxDimensions]Dim
		dims := a.AppendDims(buf[:0])
		if slices.ContainsFunc(dims, func(d Dim) bool { return d.Lower != 1 }) {
			dst = append(a.AppendBounds(dst), '=')
		}
		for i := range a.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = ascii.AppendRepeat(dst, '{', a.ListsAt(i))
			dst = ascii.AppendRepeat(appendElement(dst, format, a.At(i)), '}', a.ListsAt(i+1))
		}
		return dst
	}
}

// ListsAt is how many nested lists start at element i, and so end just before it.
func (a Array) ListsAt(i int) (n int) {
	for size := 1; n < a.NDims(); n++ {
		if size *= int(a.Dim(a.NDims() - 1 - n).Len); i%size != 0 {
			break
		}
	}
	return n
}

// AppendBounds appends the dimensions as text, such as [1:2][0:3].
func (a Array) AppendBounds(dst []byte) []byte {
	for i := range a.NDims() {
		dst = strconv.AppendInt(append(dst, '['), int64(a.Dim(i).Lower), 10)
		dst = append(strconv.AppendInt(append(dst, ':'), int64(a.Dim(i).Upper()), 10), ']')
	}
	return dst
}

// needsQuotes are the characters that arrays and records both quote.
const needsQuotes = "\"\\, \t\n\r\v\f"

func appendElement(dst []byte, format Formatter, d Datum) []byte {
	if d.Null {
		return append(dst, "NULL"...)
	}
	out := format(dst, d)
	if text := out[len(dst):]; len(text) == 0 || bytes.ContainsAny(text, needsQuotes+"{}") || ascii.EqualFold(text, "null") {
		return quoteTail(out, len(dst), false)
	}
	return out
}

// quoteTail puts buf[start:] in double quotes. A quote or backslash in it is
// doubled, or else follows a backslash.
func quoteTail(buf []byte, start int, doubling bool) []byte {
	end := len(buf)
	buf = append(buf, '"')
	for _, b := range buf[start:end] {
		if b == '"' && doubling {
			buf = append(buf, '"')
		} else if b == '"' || b == '\\' {
			buf = append(buf, '\\')
		}
		buf = append(buf, b)
	}
	return append(append(buf[:start], buf[end:]...), '"')
}

func recordFormatter(c *Context) Formatter {
	var context Context
	if c != nil {
		context = *c
	}
	return func(dst []byte, d Datum) []byte {
		dst = append(dst, '(')
		for i, f := range Fields(d.Bytes) {
			if i > 0 {
				dst = append(dst, ',')
			}
			if f.Value.Null {
				continue
			}
			start := len(dst)
			if dst = TextFormatter(f.Type, &context)(dst, f.Value); len(dst) == start || bytes.ContainsAny(dst[start:], needsQuotes+"()") {
				dst = quoteTail(dst, start, true)
			}
		}
		return append(dst, ')')
	}
}

func parseRecord(buf, _ []byte) (Datum, []byte, error) {
	return Datum{}, buf, pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
}
