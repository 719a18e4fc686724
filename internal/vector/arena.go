package vector

// Arena hands out copies of byte strings from a few large chunks. Its zero
// value is ready to use.
type Arena struct {
	chunk []byte
	// retired counts the bytes of earlier chunks, which their values keep alive.
	retired int
}

const (
	minChunk = 128
	maxChunk = 256 << 10
)

// Copy returns a copy of b that lasts until Reset.
func (a *Arena) Copy(b []byte) []byte {
	if len(b) > cap(a.chunk)-len(a.chunk) {
		a.retired += cap(a.chunk)
		a.chunk = make([]byte, 0, max(len(b), minChunk, min(2*cap(a.chunk), maxChunk)))
	}
	at := len(a.chunk)
	a.chunk = append(a.chunk, b...)
	return a.chunk[at:len(a.chunk):len(a.chunk)]
}

// Reset ends the life of every copy, and keeps the latest chunk for reuse.
func (a *Arena) Reset() { a.chunk, a.retired = a.chunk[:0], 0 }

// Footprint is how many bytes the arena holds.
func (a *Arena) Footprint() int { return a.retired + cap(a.chunk) }
