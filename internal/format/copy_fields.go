package format

import (
	"strings"

	"pghbase/internal/types"
)

// The control characters that the text format writes as a backslash and a letter.
const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

// split cuts a line into r.fields. A field is NULL if it is not literal and its
// text is the NULL string.
func (r *CopyReader) split(line []byte) error {
	c := r.copy
	special, take := byte('\\'), (*CopyReader).takeEscaped
	if c.csv {
		special, take = c.quote, (*CopyReader).takeQuoted
	}
	if r.splitPlain(line, c.delimiter, special) {
		return nil
	}
	for len(r.fields) <= maxFields {
		end, err := take(r, line)
		if err != nil || end == len(line) {
			return err
		}
		line = line[end+1:]
	}
	return nil
}

// takeEscaped adds the first field of a line of text, and returns where it ends.
func (r *CopyReader) takeEscaped(line []byte) (end int, err error) {
	start, dangling := len(r.unescaped), 0
	for end < len(line) && line[end] != r.copy.delimiter {
		c, size := line[end], 1
		if c == '\\' && end+1 == len(line) {
			dangling = 1 // A backslash at the very end is dropped.
			break
		} else if c == '\\' {
			c, size = unescape(line[end:])
		}
		r.unescaped, end = append(r.unescaped, c), end+size
	}
	if raw := line[:end]; string(raw) == r.copy.null {
		r.fields = append(r.fields, field{text: raw})
		return end + dangling, nil
	}
	r.endField(start, true)
	return end + dangling, types.CheckText(r.unescaped[start:])
}

// unescape reads the sequence that starts with the backslash at s[0].
func unescape(s []byte) (c byte, size int) {
	first, base := 1, 8
	if s[1] == 'x' {
		first, base = 2, 16
	}
	for size = first; size < min(4, len(s)); size++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", s[size])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		c = c*byte(base) + byte(digit)
	}
	if size > first {
		return c, size
	} else if i := strings.IndexByte(controlLetters, s[1]); i >= 0 {
		return controls[i], 2
	}
	return s[1], 2
}

// takeQuoted adds the first field of a line of CSV, and returns where it ends.
// Quotes may open and close anywhere in a field.
func (r *CopyReader) takeQuoted(line []byte) (end int, err error) {
	delimiter, quote, escape := r.copy.delimiter, r.copy.quote, r.copy.escape
	start, quoted, literal := len(r.unescaped), false, false
	for ; end < len(line) && (quoted || line[end] != delimiter); end++ {
		switch c := line[end]; {
		case quoted && c == escape && end+1 < len(line) && (line[end+1] == escape || line[end+1] == quote):
			end++
			r.unescaped = append(r.unescaped, line[end])
		case c == quote:
			quoted, literal = !quoted, true
		default:
			r.unescaped = append(r.unescaped, c)
		}
	}
	if quoted {
		return 0, badCopy("unterminated CSV quoted field")
	}
	r.endField(start, literal)
	return end, nil
}
