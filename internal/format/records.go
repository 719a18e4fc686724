package format

import (
	"bytes"
	"errors"
	"io"

	"pghbase/internal/pgerr"
)

// records reads the rows of a file. Unlike in COPY, a quote in CSV or TSV is special
// only at the start of a field, so that a stray one cannot swallow lines.
type records struct {
	lines
	splitter
	delimiter byte
	// strict is for CSV, where a quote must be closed, perhaps lines later. In TSV
	// a field that is not quoted properly within its line is taken as it stands.
	strict bool
	// whole is for formats without a delimiter, whose lines are left in one piece.
	whole bool
	// growing takes a row that the input ends inside of for one not yet written.
	growing bool

	// These describe the row last read: its offset, the lines between the last
	// reset and it, its text, and whether a line end follows.
	start, linesBefore int64
	raw                []byte
	ended              bool
	// joined holds a row of several lines.
	joined []byte
	// reread counts the bytes that have been put back.
	reread int64
}

// badFile uses the code that PostgreSQL's file_fdw gives a malformed file.
var badFile = badCopy

var errManyFields = pgerr.New(pgerr.ProgramLimitExceeded, "line has more than the limit of %d fields", maxFields)

// read finds the next row that is not blank, and unless r.whole puts it in
// r.fields. It returns io.EOF if none starts before the offset end.
func (r *records) read(end int64) error {
	for {
		if r.start, r.linesBefore = r.offset(), r.count; r.start >= end {
			return io.EOF
		}
		line, ending, err := r.anyEnding()
		if r.raw = line; err != nil {
			return err
		}
		if !r.whole && !r.splitPlain(line, r.delimiter, '"') {
			ending, err = r.readQuoted(line, ending)
		}
		switch r.ended = ending != ""; {
		case r.growing && !r.ended:
			return io.EOF
		case err != nil:
			return err
		case r.whole:
			if len(trimLine(line)) > 0 {
				return nil
			}
		case len(r.fields) > maxFields:
			return errManyFields
		case filled(r.fields) > 0:
			return nil
		}
	}
}

// readQuoted splits a row that has quotes, and returns its line end. If they are
// wrong the row is just its first line, so that the others are not lost with it.
func (r *records) readQuoted(line []byte, ending string) (string, error) {
	r.joined = r.joined[:0]
	last, err := r.splitQuoted(line, ending)
	if len(r.joined) == 0 {
		return last, err
	}
	r.raw = r.joined
	// The allowance keeps the work in proportion to the input.
	if (errors.Is(err, errOpenQuote) || errors.Is(err, errAfterQuote)) && (last != "" || !r.growing) && r.reread < r.start+MaxLineBytes {
		rest := append(r.joined, last...)[len(line)+len(ending):]
		r.unread(rest)
		r.raw, r.count, r.reread = r.joined[:len(line)], r.linesBefore+1, r.reread+int64(len(rest))
		return ending, err
	}
	return last, err
}

// trimLine drops the spaces around a line, and the byte-order mark of a file that was joined to another.
func trimLine(line []byte) []byte {
	return trimSpaces(bytes.TrimPrefix(line, []byte("\uFEFF")))
}

// value is a field without the spaces around it, unless they are inside quotes.
func (f *field) value() []byte {
	if f.literal {
		return f.text
	}
	return trimSpaces(f.text)
}

func trimSpaces(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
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
func (r *records) splitQuoted(line []byte, ending string) (lastEnding string, err error) {
	for len(r.fields) <= maxFields {
		start, quoted := len(r.unescaped), false
		if text := r.skipSpaces(line); len(text) > 0 && text[0] == '"' {
			rest, err := r.unquote(text[1:], &ending)
			if quoted = err == nil; quoted {
				line = rest
			} else if r.strict {
				return ending, err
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
	return ending, nil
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
		case len(r.joined) > MaxLineBytes:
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
			if len(r.joined) == 0 {
				r.joined = append(r.joined, r.raw...)
			}
			r.unescaped, r.joined = append(r.unescaped, *ending...), append(r.joined, *ending...)
			if text, *ending, err = r.anyEnding(); errors.Is(err, io.EOF) {
				return nil, errOpenQuote
			} else if err != nil {
				return nil, err
			}
			r.joined = append(r.joined, text...)
		}
	}
}
