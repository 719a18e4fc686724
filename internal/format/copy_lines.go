package format

import (
	"bytes"
	"errors"
	"io"

	"pghbase/internal/types"
)

var (
	errCorruptMarker = badCopy("end-of-copy marker corrupt")
	errMarkerEnding  = badCopy("end-of-copy marker does not match previous newline style")
)

// readLine returns one row of text or CSV, with its quotes and escapes, or io.EOF.
func (r *CopyReader) readLine() ([]byte, error) {
	if r.ended {
		return nil, io.EOF
	}
	r.lineNumber++
	r.joined = r.joined[:0]
	// A part goes on into the next if its line break is quoted or escaped.
	for goesOn := false; ; {
		part, ending, err := r.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if err := types.CheckText(part); err != nil {
			return nil, err
		}
		if r.copy.csv {
			part, goesOn, err = r.scanCSV(part, ending, goesOn)
		} else {
			part, goesOn, err = r.scanText(part, ending)
		}
		if err != nil {
			return nil, err
		}
		if r.ended = r.ended || ending == 0; !goesOn || r.ended {
			return r.finishLine(part, ending)
		}
		if r.joined = append(append(r.joined, part...), ending); len(r.joined) > MaxLineBytes {
			return nil, errLongLine
		}
	}
}

func (r *CopyReader) finishLine(line []byte, ending byte) ([]byte, error) {
	if len(r.joined) > 0 {
		r.joined = append(r.joined, line...)
		line = r.joined
	}
	if !r.ended {
		return line, r.checkEnding(ending)
	}
	// What follows an end-of-copy marker is ignored, but a failure of the client is not.
	if r.err == nil {
		_, r.err = io.Copy(io.Discard, r.source)
	}
	if r.err != nil && !errors.Is(r.err, io.EOF) {
		return nil, r.err
	} else if len(line) == 0 {
		return nil, io.EOF
	}
	return line, nil
}

// checkEnding holds every line to the ending of the first.
func (r *CopyReader) checkEnding(c byte) error {
	ending, name, escape := "\n", "newline", `\n`
	if c == '\r' {
		if ending, name, escape = "\r", "carriage return", `\r`; r.ending != "\r" && r.skipLF() {
			ending = "\r\n"
		}
	}
	switch {
	case r.ending == "" || r.ending == ending:
		r.ending = ending
		return nil
	case r.copy.csv:
		return badCopy("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return badCopy("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escape, name)
}

// scanText cuts off an end-of-copy marker, and reports whether the line break is escaped.
func (r *CopyReader) scanText(part []byte, ending byte) (data []byte, escaped bool, err error) {
	for at := 0; ; at += 2 {
		i := bytes.IndexByte(part[at:], '\\')
		if at += i; i < 0 || at+1 == len(part) {
			return part, i >= 0, nil
		}
		if part[at+1] == '.' {
			r.ended = true
			return part[:at], false, r.checkMarker(part[at+2:], ending)
		}
	}
}

// checkMarker checks what follows the backslash and dot of an end-of-copy marker.
func (r *CopyReader) checkMarker(rest []byte, ending byte) error {
	if len(rest) == 0 && r.ending == "\r\n" {
		if ending == '\n' {
			return errMarkerEnding
		} else if ending == '\r' {
			ending = r.peek()
		}
	}
	switch {
	case len(rest) > 0 || ending != '\r' && ending != '\n':
		return errCorruptMarker
	case r.ending != "" && ending != r.ending[len(r.ending)-1]:
		return errMarkerEnding
	}
	return nil
}

// scanCSV drops an end-of-copy marker, and reports whether the line break is quoted.
func (r *CopyReader) scanCSV(part []byte, ending byte, quoted bool) (data []byte, stillQuoted bool, err error) {
	// In CSV, most of what would be a faulty marker is just data.
	if !quoted && string(part) == `\.` && (r.ending != "\r\n" || ending != '\n') {
		if err := r.checkMarker(nil, ending); !errors.Is(err, errCorruptMarker) {
			r.ended = true
			return nil, false, err
		}
	}
	if quote, escape := r.copy.quote, r.copy.escape; quote == escape {
		quoted = quoted != (bytes.Count(part, []byte{quote})%2 == 1)
	} else {
		for i := 0; i < len(part); i++ {
			if part[i] == quote {
				quoted = !quoted
			} else if quoted && part[i] == escape {
				i++
			}
		}
	}
	// PostgreSQL counts only one kind of quoted line break.
	if quoted && (ending == '\n' && r.ending == "\n" || ending == '\r' && r.ending != "\n") {
		r.lineNumber++
	}
	return part, quoted, nil
}
