package format

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// maxFields bounds what a line of bare delimiters can cost. Splitting stops there.
const maxFields = 1 << 14

// field is a value, without its quotes and escapes.
type field struct {
	text []byte
	// literal says that the value was quoted or escaped, and so never means NULL.
	literal bool
}

// splitter holds the fields of one row. They last until the next row is read.
type splitter struct {
	fields []field
	// unescaped holds the text that had to be rewritten.
	unescaped []byte
}

// splitPlain splits a line unless it has the special byte, a quote or a backslash,
// whose meaning depends on the format. Either way it forgets the previous row.
func (s *splitter) splitPlain(line []byte, delimiter, special byte) bool {
	s.fields, s.unescaped = s.fields[:0], s.unescaped[:0]
	if bytes.IndexByte(line, special) >= 0 {
		return false
	}
	// Fields are short, so eight bytes at a time beats a search for each.
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	fields, start, at := s.fields, 0, 0
	for wanted := ones * uint64(delimiter); at+8 <= len(line) && len(fields) < maxFields; at += 8 {
		word := binary.LittleEndian.Uint64(line[at:]) ^ wanted
		// A byte of found has its top bit set if that of word is zero.
		for found := ^((word&lows + lows) | word | lows); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			fields, start = appendField(fields, line[start:end]), end+1
		}
	}
	for ; at < len(line) && len(fields) < maxFields; at++ {
		if line[at] == delimiter {
			fields, start = appendField(fields, line[start:at]), at+1
		}
	}
	s.fields = appendField(fields, line[start:])
	return true
}

// appendField writes in place: a field made elsewhere and then copied stalls the processor.
func appendField(fields []field, text []byte) []field {
	fields = append(fields, field{})
	fields[len(fields)-1].text = text
	return fields
}

// endField makes a field of what was appended to s.unescaped since start.
func (s *splitter) endField(start int, literal bool) {
	s.fields = append(s.fields, field{s.unescaped[start:], literal})
}

// blank starts a row of n fields, all with a nil text.
func (s *splitter) blank(n int) {
	s.fields, s.unescaped = slices.Grow(s.fields[:0], n)[:n], s.unescaped[:0]
	clear(s.fields)
}

// give sets a field of a blank row, unless the text is empty.
func (s *splitter) give(i int, text []byte) {
	if len(text) > 0 {
		s.fields[i].text = text
	}
}

// cutByte is bytes.Cut around one byte.
func cutByte(text []byte, c byte) (before, after []byte, found bool) {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, nil, false
}

// maxBatchBytes ends a batch of wide rows early.
const maxBatchBytes = 4 << 20

// filler converts values into a batch.
type filler struct {
	batch   *vector.Batch
	parsers []types.Parser
	buf     []byte
}

func newFiller(columns []Column, parser func(column int) types.Parser) filler {
	columnTypes, parsers := make([]types.Type, len(columns)), make([]types.Parser, len(columns))
	for i, c := range columns {
		columnTypes[i], parsers[i] = c.Type, parser(i)
	}
	return filler{batch: vector.NewBatch(columnTypes), parsers: parsers}
}

// set parses a value into a position.
func (f *filler) set(column, position int, value []byte) error {
	d, buf, err := f.parsers[column](f.buf[:0], value)
	if f.buf = buf; err == nil {
		f.batch.Cols[column].Set(position, d)
	}
	return err
}

// fill has row set each position in turn, until it finds no row. It returns the
// batch, or nil if there were none. Row also says how large its input was.
func (f *filler) fill(row func(position int) (size int, found bool, err error)) (*vector.Batch, error) {
	f.batch.Reset(vector.BatchSize)
	n := 0
	for total := 0; n < vector.BatchSize && total < maxBatchBytes; n++ {
		size, found, err := row(n)
		if err != nil {
			return nil, err
		} else if !found {
			break
		}
		total += size
	}
	if n == 0 {
		return nil, nil
	}
	for _, v := range f.batch.Cols {
		v.Resize(n)
	}
	f.batch.Sel = vector.All(n)
	return f.batch, nil
}

// excerpt shortens text for a message, and makes it fit to send.
func excerpt(text []byte) []byte {
	const limit = 100
	if len(text) > limit {
		end := limit
		for end > 0 && text[end]&0xC0 == 0x80 {
			end--
		}
		text = append(text[:end:end], "..."...)
	}
	return bytes.ReplaceAll(bytes.ToValidUTF8(text, []byte("\uFFFD")), []byte{0}, []byte("\uFFFD"))
}
