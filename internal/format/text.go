package format

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pghbase/internal/pgerr"
)

const encodingHint = "Save the file as UTF-8, or as UTF-16 with a byte-order mark. It may be compressed with gzip or zstd."

// Input is a file or a pipe to read.
type Input struct {
	// Name is for messages.
	Name string
	// File is nil for a Pipe, which can be opened only once.
	File io.ReaderAt
	Pipe io.Reader
	// Modified gives the year to times that have none.
	Modified time.Time
	// Growing leaves a last row unread while it has no line end.
	Growing bool
}

// text is an input as UTF-8, uncompressed and without its byte-order mark.
// Offsets count those bytes.
type text struct {
	// file is set if the text is its own bytes from skipped onwards, and stream otherwise.
	file       io.ReaderAt
	skipped    int64
	stream     *replay
	compressed bool
}

// decode leaves bytes that are not UTF-8 as they are, to be refused with their line.
func decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

func newText(in Input) text {
	source := in.Pipe
	if in.File != nil {
		source = io.NewSectionReader(in.File, 0, math.MaxInt64)
	}
	const sniffed = 64
	buffered := bufio.NewReaderSize(source, sniffed)
	raw, err := buffered.Peek(sniffed)
	if err != nil && err != io.EOF { //nolint:errorlint // Readers return io.EOF bare.
		return text{stream: &replay{err: err}}
	}
	if open := decompressor(raw); open != nil {
		inflated, err := open(bufio.NewReaderSize(buffered, 64<<10))
		return text{stream: &replay{source: decode(inflated), err: err}, compressed: true}
	}
	decoded, _ := io.ReadAll(decode(bytes.NewReader(raw)))
	if in.File != nil && bytes.HasSuffix(raw, decoded) {
		return text{file: in.File, skipped: int64(len(raw) - len(decoded))}
	}
	return text{stream: &replay{source: decode(buffered)}}
}

// decompressor goes by a file's first bytes, since a pipe has no name.
func decompressor(start []byte) func(io.Reader) (io.Reader, error) {
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case new(zstd.Header).Decode(start) == nil:
		// With no goroutines of its own, the decoder needs no closing. The window is the zstd command's limit.
		return func(r io.Reader) (io.Reader, error) {
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		}
	}
	return nil
}

// from reads from an offset near the start, any number of times.
func (t text) from(offset int64) io.Reader {
	if t.stream != nil {
		return &replayer{t.stream, offset}
	}
	return io.NewSectionReader(t.file, t.skipped+offset, math.MaxInt64)
}

// onward reads from any offset. On a stream, nothing can be read after it.
func (t text) onward(offset int64) io.Reader {
	s := t.stream
	if s == nil {
		return t.from(offset)
	}
	if ahead := offset - int64(len(s.head)); ahead > 0 {
		_, _ = io.CopyN(io.Discard, s, ahead) // The stream keeps its error.
		return s
	}
	return io.MultiReader(bytes.NewReader(s.head[offset:]), s)
}

// lineAt returns the number of the line that has an offset. A piece does not know
// how many lines precede it, so they are counted only for an error.
func (t text) lineAt(offset int64) int64 {
	var l lines
	l.reset(t.from(0), 0)
	for l.offset() < offset {
		if _, _, err := l.anyEnding(); err != nil || l.offset() > offset {
			return max(l.count, 1)
		}
	}
	return l.count + 1
}

// replay is a stream whose head is kept, so that its layout can be worked out.
type replay struct {
	source io.Reader
	head   []byte
	err    error
}

// maxHeadBytes leaves room for the longest header and first rows.
const maxHeadBytes = 4 * MaxLineBytes

// Read reads what follows the head.
func (s *replay) Read(b []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.source.Read(b)
	}
	return n, s.err
}

type replayer struct {
	*replay
	offset int64
}

func (r *replayer) Read(b []byte) (int, error) {
	for r.offset >= int64(len(r.head)) {
		if r.err != nil {
			return 0, r.err
		} else if len(r.head) > maxHeadBytes {
			return 0, pgerr.New(pgerr.ProgramLimitExceeded, "the first rows take more than the limit of %d bytes", maxHeadBytes)
		}
		r.head = slices.Grow(r.head, firstBufferBytes)
		n, _ := r.replay.Read(r.head[len(r.head):cap(r.head)])
		r.head = r.head[:len(r.head)+n]
	}
	n := copy(b, r.head[r.offset:])
	r.offset += int64(n)
	return n, nil
}
