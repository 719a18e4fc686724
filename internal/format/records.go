package format

import (
	"bytes"
	"errors"
	"io"

	"pghbase/internal/pgerr"
)

// records reads the rows of a CSV or TSV file. Unlike in COPY, a quote is special
// only at the start of a field, so that a stray one cannot swallow lines.
type records struct {
	lines
	splitter
	delimiter byte
	// strict is for CSV, where a quote must be closed, perhaps lines later. In TSV
	// a field that is not quoted properly within its line is taken as it stands.
	strict bool
	// start is the offset of the row last read.
	start int64
}

// badFile uses the code that PostgreSQL's file_fdw gives a malformed file.
var badFile = badCopy

// read puts the next row that is not blank in r.fields. It returns io.EOF if
// none starts before the offset end.
func (r *records) read(end int64) error {
	for {
		if r.start = r.offset(); r.start >= end {
			return io.EOF
		}
		line, ending, err := r.anyEnding()
		if err == nil && !r.splitPlain(line, r.delimiter, '"') {
			err = r.splitQuoted(line, ending)
		}
		if err == nil && len(r.fields) > maxFields {
			err = pgerr.New(pgerr.ProgramLimitExceeded, "line has more than the limit of %d fields", maxFields)
		}
		if err != nil || filled(r.fields) > 0 {
			return err
		}
	}
}

// value is a field without the spaces around it, unless they are inside quotes.
func (f field) value() []byte {
	text := f.text
	for !f.literal && len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for !f.literal && len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// filled counts fields up to the last one that has a value.
func filled(fields []field) int {
	n := len(fields)
	for n > 0 && len(fields[n-1].value()) == 0 {
		n--
	}
	return n
}

func (r *records) skipSpaces(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) && text[0] != r.delimiter {
		text = text[1:]
	}
	return text
}

// splitQuoted copies every field, since reading a further line ends the life of this one.
func (r *records) splitQuoted(line []byte, ending string) error {
	for len(r.fields) <= maxFields {
		start, quoted := len(r.unescaped), false
		if text := r.skipSpaces(line); len(text) > 0 && text[0] == '"' {
			rest, err := r.unquote(text[1:], &ending)
			if quoted = err == nil; quoted {
				line = rest
			} else if r.strict {
				return err
			}
		}
		text, rest, more := bytes.Cut(line, []byte{r.delimiter})
		if !quoted {
			r.unescaped = append(r.unescaped[:start], text...)
		}
		if r.endField(start, quoted); !more {
			break
		}
		line = rest
	}
	return nil
}

var (
	errOpenQuote  = badFile("a quote is never closed")
	errAfterQuote = badFile("text follows a closing quote").WithHint(`Inside a quoted value, write a quote as "".`)
)

// unquote appends the quoted value that text starts inside of, and returns what
// is left of the line where it ends: nothing, or a delimiter and more.
func (r *records) unquote(text []byte, ending *string) (rest []byte, err error) {
	for {
		part, rest, found := bytes.Cut(text, []byte{'"'})
		r.unescaped = append(r.unescaped, part...)
		switch {
		case len(r.unescaped) > MaxLineBytes:
			return nil, errLongLine
		case len(rest) > 0 && rest[0] == '"':
			r.unescaped, text = append(r.unescaped, '"'), rest[1:]
		case found:
			if rest = r.skipSpaces(rest); len(rest) > 0 && rest[0] != r.delimiter {
				return nil, errAfterQuote
			}
			return rest, nil
		case !r.strict:
			return nil, errOpenQuote
		default:
			r.unescaped = append(r.unescaped, *ending...)
			if text, *ending, err = r.anyEnding(); errors.Is(err, io.EOF) {
				return nil, errOpenQuote
			} else if err != nil {
				return nil, err
			}
		}
	}
}
