package format

import (
	"encoding/binary"
	"math"
	"strings"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// CopyWriter writes the data of a COPY TO. The header and trailer may be empty.
type CopyWriter struct {
	copy       *Copy
	formatters []types.Formatter
	// special marks the bytes that call for an escape in text, or for quotes in CSV.
	special [256]bool
	value   []byte
}

// Writer starts writing.
func (c *Copy) Writer(tc *types.Context) *CopyWriter {
	w := &CopyWriter{copy: c}
	for _, column := range c.Columns {
		if c.Binary {
			w.formatters = append(w.formatters, types.BinaryFormatter(column.Type))
		} else {
			w.formatters = append(w.formatters, types.TextFormatter(column.Type, tc))
		}
	}
	special := append([]byte(controls), '\\', c.delimiter)
	if c.csv {
		special = []byte{'\r', '\n', c.quote, c.delimiter}
	}
	for _, b := range special {
		w.special[b] = true
	}
	return w
}

// AppendHeader appends what goes before the rows.
func (w *CopyWriter) AppendHeader(dst []byte) []byte {
	if w.copy.Binary {
		return append(dst, binarySignature+"\x00\x00\x00\x00\x00\x00\x00\x00"...) // no flags, no extension
	} else if !w.copy.header {
		return dst
	}
	for i, column := range w.copy.Columns {
		if i > 0 {
			dst = append(dst, w.copy.delimiter)
		}
		dst = w.protect(append(dst, column.Name...), len(dst), false)
	}
	return append(dst, '\n')
}

// AppendRow appends the row at a position of b.
func (w *CopyWriter) AppendRow(dst []byte, b *vector.Batch, position int) []byte {
	if w.copy.Binary {
		return w.appendBinaryRow(dst, b, position)
	}
	for i, format := range w.formatters {
		if i > 0 {
			dst = append(dst, w.copy.delimiter)
		}
		if d := b.Cols[i].Get(position); d.Null {
			dst = append(dst, w.copy.null...)
		} else {
			dst = w.protect(format(dst, d), len(dst), w.copy.forceQuote[i])
		}
	}
	return append(dst, '\n')
}

// AppendTrailer appends what goes after the rows.
func (w *CopyWriter) AppendTrailer(dst []byte) []byte {
	if w.copy.Binary {
		return append(dst, 0xFF, 0xFF)
	}
	return dst
}

func (w *CopyWriter) appendBinaryRow(dst []byte, b *vector.Batch, position int) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(w.formatters)))
	for i, format := range w.formatters {
		dst = appendBinaryValue(dst, format, b.Cols[i].Get(position))
	}
	return dst
}

// AppendBinary appends a row of a binary COPY: the values with these ordinals.
func (w *CopyWriter) AppendBinary(dst []byte, values []types.Datum, ordinals []int) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(w.formatters)))
	for i, format := range w.formatters {
		dst = appendBinaryValue(dst, format, values[ordinals[i]])
	}
	return dst
}

func appendBinaryValue(dst []byte, format types.Formatter, d types.Datum) []byte {
	dst = binary.BigEndian.AppendUint32(dst, math.MaxUint32) // the length of NULL
	if start := len(dst); !d.Null {
		dst = format(dst, d)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}

// protect quotes or escapes the value at the end of dst, if it needs that.
func (w *CopyWriter) protect(dst []byte, start int, needed bool) []byte {
	c, value := w.copy, dst[start:]
	needed = needed || c.csv && (string(value) == c.null || len(c.Columns) == 1 && string(value) == `\.`)
	for i := 0; i < len(value) && !needed; i++ {
		needed = w.special[value[i]]
	}
	if !needed {
		return dst
	}
	w.value = append(w.value[:0], value...)
	if c.csv {
		return w.appendQuoted(dst[:start])
	}
	return w.appendEscaped(dst[:start])
}

func (w *CopyWriter) appendQuoted(dst []byte) []byte {
	quote, escape := w.copy.quote, w.copy.escape
	dst = append(dst, quote)
	for _, b := range w.value {
		if b == quote || b == escape {
			dst = append(dst, escape)
		}
		dst = append(dst, b)
	}
	return append(dst, quote)
}

func (w *CopyWriter) appendEscaped(dst []byte) []byte {
	for _, b := range w.value {
		if w.special[b] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controls, b); i >= 0 {
				b = controlLetters[i]
			}
		}
		dst = append(dst, b)
	}
	return dst
}
