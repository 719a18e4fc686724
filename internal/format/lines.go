package format

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"pghbase/internal/pgerr"
)

// MaxLineBytes limits one row of input, with any line breaks inside it.
const MaxLineBytes = 64 << 20

var errLongLine = pgerr.New(pgerr.ProgramLimitExceeded, "line is longer than the limit of %d bytes", MaxLineBytes).
	WithHint("A quote that is never closed makes the rest of the input one line.")

// The buffer starts small, for the sake of small inputs.
const (
	firstBufferBytes  = 16 << 10
	steadyBufferBytes = 256 << 10
)

// lines cuts a stream at each carriage return and line feed.
type lines struct {
	source io.Reader
	err    error // what source returned last
	buf    []byte
	base   int64 // the offset of buf in the stream
	start  int   // where the next line starts in buf
	// buf has no CR from start up to cr, and no LF up to lf. Remembering both keeps
	// the search for a kind that the input lacks to one pass.
	cr, lf int
	// count is how many lines anyEnding has returned.
	count int64
}

// reset starts on a stream whose first byte is at some offset.
func (l *lines) reset(source io.Reader, offset int64) {
	*l = lines{source: source, buf: l.buf[:0], base: offset}
}

// offset is where the next line starts.
func (l *lines) offset() int64 { return l.base + int64(l.start) }

// next returns a line, valid until the next call, and the byte that ended it,
// which is 0 where the stream does. After that it returns io.EOF.
func (l *lines) next() (line []byte, ending byte, err error) {
	for {
		l.cr, l.lf = l.find('\r', l.cr), l.find('\n', l.lf)
		end := min(l.cr, l.lf)
		line = l.buf[l.start:end]
		switch {
		case len(line) > MaxLineBytes:
			return nil, 0, errLongLine
		case end < len(l.buf) && (end == l.lf || end+1 < len(l.buf) || l.err != nil):
			// The byte after a CR is in the buffer too, for peek.
			l.start = end + 1
			return line, l.buf[end], nil
		case l.err == nil:
			l.fill()
		case len(line) > 0 && errors.Is(l.err, io.EOF):
			l.start = end
			return line, 0, nil
		default:
			return nil, 0, l.err
		}
	}
}

// find returns the position of the next c, or the end of the buffer.
func (l *lines) find(c byte, from int) int {
	from = max(from, l.start)
	if from == len(l.buf) || l.buf[from] == c {
		return from
	}
	if i := bytes.IndexByte(l.buf[from:], c); i >= 0 {
		return from + i
	}
	return len(l.buf)
}

func (l *lines) fill() {
	if len(l.buf) == cap(l.buf) {
		pending, into := l.buf[l.start:], l.buf[:0]
		if cap(into) < steadyBufferBytes || len(pending) > cap(into)/2 {
			into = make([]byte, 0, min(max(firstBufferBytes, 2*cap(into)), MaxLineBytes+steadyBufferBytes))
		}
		l.buf, l.base = append(into, pending...), l.offset()
		l.start, l.cr, l.lf = 0, l.cr-l.start, l.lf-l.start
	}
	n, err := l.source.Read(l.buf[len(l.buf):cap(l.buf)])
	l.buf, l.err = l.buf[:len(l.buf)+n], err
}

// peek returns the byte after the CR that ended the last line, or 0 for none.
func (l *lines) peek() byte {
	if l.start < len(l.buf) {
		return l.buf[l.start]
	}
	return 0
}

// skipLF takes the LF of a CRLF, after a line that ended in CR.
func (l *lines) skipLF() bool {
	found := l.peek() == '\n'
	if found {
		l.start++
	}
	return found
}

// anyEnding is next for input that may end lines with LF, CRLF or CR at will.
func (l *lines) anyEnding() (line []byte, ending string, err error) {
	line, c, err := l.next()
	if err == nil {
		l.count++
	}
	switch {
	case c == '\n':
		ending = "\n"
	case c == '\r' && l.skipLF():
		ending = "\r\n"
	case c == '\r':
		ending = "\r"
	}
	return line, ending, err
}

// unread puts back the text that was read last.
func (l *lines) unread(text []byte) {
	if len(text) > l.start {
		l.base = l.offset() - int64(len(text))
		l.buf, l.start = slices.Concat(text, l.buf[l.start:]), len(text)
	}
	l.start -= len(text)
	l.cr, l.lf = l.start, l.start
}
