package format

import (
	"bufio"
	"bytes"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const encodingHint = "Save the file uncompressed, as UTF-8, or as UTF-16 with a byte-order mark."

// text is a file as UTF-8, without its byte-order mark. Offsets count those bytes.
type text struct {
	file io.ReaderAt
	// seekable says that the text is the file's own bytes from skipped onwards.
	seekable bool
	skipped  int64
}

// decode leaves bytes that are not UTF-8 as they are, to be refused with their line.
func decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

func newText(file io.ReaderAt) text {
	// An error in reading recurs, and is reported, when the rows are read.
	raw, _ := io.ReadAll(io.NewSectionReader(file, 0, 64))
	decoded, _ := io.ReadAll(decode(bytes.NewReader(raw)))
	return text{file, bytes.HasSuffix(raw, decoded), int64(len(raw) - len(decoded))}
}

func (t text) from(offset int64) io.Reader {
	if t.seekable {
		return io.NewSectionReader(t.file, t.skipped+offset, math.MaxInt64)
	}
	r := bufio.NewReader(decode(io.NewSectionReader(t.file, 0, math.MaxInt64)))
	_, _ = r.Discard(int(offset)) // An error recurs on the next read.
	return r
}

// lineAt returns the number of the line that has an offset. A piece does not know
// how many lines precede it, so they are counted only for an error.
func (t text) lineAt(offset int64) int {
	var l lines
	l.reset(t.from(0), 0)
	for n := 1; ; n++ {
		if _, _, err := l.anyEnding(); err != nil || l.offset() > offset {
			return n
		}
	}
}
