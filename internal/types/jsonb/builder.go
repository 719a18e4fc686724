package jsonb

import (
	"cmp"
	"encoding/binary"
	"slices"

	"pghbase/internal/pgerr"
)

const (
	// MaxDepth is how deep arrays and objects may nest.
	MaxDepth = 1000
	// MaxSize is the most bytes that a value may have.
	MaxSize = 1<<28 - 1
)

var (
	errTooDeep  = pgerr.New(pgerr.StatementTooComplex, "JSON nesting depth exceeds the maximum of %d levels", MaxDepth)
	errTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "total size of jsonb elements exceeds the maximum of %d bytes", MaxSize)
)

// Builder makes values, and keeps its memory from one to the next. In an
// object, each value follows a call of Key; of equal keys the last wins.
type Builder struct {
	buf []byte
	// ends has where in buf each child of the open containers ends.
	ends []int
	open []container
	base int
	err  error

	order   []int
	scratch []byte
}

type container struct{ start, firstChild, depth int }

// Reset starts a value at the end of dst.
func (b *Builder) Reset(dst []byte) {
	b.buf, b.base, b.ends, b.open, b.err = dst, len(dst), b.ends[:0], b.open[:0], nil
}

// Finish returns dst with the value appended, or an error if it passed a limit.
func (b *Builder) Finish() ([]byte, error) {
	buf := b.buf
	if b.buf = nil; b.err != nil {
		return buf[:b.base], b.err
	}
	return buf, nil
}

// Key adds the key of the next value.
func (b *Builder) Key(key []byte) {
	b.buf = append(b.buf, key...)
	b.endChild(0)
}

// Scalar adds a scalar. A String has its text as the payload, and a Number its numeric.
func (b *Builder) Scalar(k Kind, payload []byte) {
	b.buf = append(append(b.buf, byte(k)), payload...)
	b.endChild(0)
}

// Value adds a finished value.
func (b *Builder) Value(v Value) {
	b.buf = append(b.buf, v...)
	b.endChild(v.depth())
}

// Member adds an entry of an object or, in an array, only its value.
func (b *Builder) Member(key []byte, v Value) {
	if b.err == nil && Kind(b.buf[b.open[len(b.open)-1].start]) == Object {
		b.Key(key)
	}
	b.Value(v)
}

// Begin opens an Array or an Object.
func (b *Builder) Begin(k Kind) {
	b.open = append(b.open, container{start: len(b.buf), firstChild: len(b.ends)})
	b.buf = append(b.buf, byte(k))
}

// End closes the innermost open container.
func (b *Builder) End() {
	c := b.open[len(b.open)-1]
	if b.open = b.open[:len(b.open)-1]; b.err != nil {
		return
	}
	if Kind(b.buf[c.start]) == Object {
		b.sortKeys(&c)
	}
	for _, end := range b.ends[c.firstChild:] {
		b.buf = binary.LittleEndian.AppendUint32(b.buf, uint32(end-c.start))
	}
	b.buf = binary.LittleEndian.AppendUint32(b.buf, uint32(len(b.ends)-c.firstChild))
	b.buf = binary.LittleEndian.AppendUint16(b.buf, uint16(c.depth+1))
	b.ends = b.ends[:c.firstChild]
	b.endChild(c.depth + 1)
}

func (b *Builder) endChild(depth int) {
	if depth > MaxDepth {
		b.err = errTooDeep
	} else if len(b.buf)-b.base > MaxSize {
		b.err = errTooLarge
	}
	if b.err != nil {
		b.buf = b.buf[:b.base]
		return
	}
	b.ends = append(b.ends, len(b.buf))
	if n := len(b.open); n > 0 {
		b.open[n-1].depth = max(b.open[n-1].depth, depth)
	}
}

// sortKeys puts the entries of an object in order and drops those that a later one overrides.
func (b *Builder) sortKeys(c *container) {
	last := len(b.ends)
	child := func(i int) []byte {
		if i == c.firstChild {
			return b.buf[c.start+1 : b.ends[i]]
		}
		return b.buf[b.ends[i-1]:b.ends[i]]
	}
	sorted := true
	b.order = b.order[:0]
	for i := c.firstChild; i < last; i += 2 {
		sorted = sorted && (i == c.firstChild || compareKeys(child(i-2), child(i)) < 0)
		b.order = append(b.order, i)
	}
	if sorted {
		return
	}
	slices.SortFunc(b.order, func(i, j int) int { return cmp.Or(compareKeys(child(i), child(j)), j-i) })
	b.order = slices.CompactFunc(b.order, func(i, j int) bool { return compareKeys(child(i), child(j)) == 0 })
	b.scratch, c.depth = b.scratch[:0], 0
	for _, i := range b.order {
		for _, part := range [...][]byte{child(i), child(i + 1)} {
			b.scratch = append(b.scratch, part...)
			b.ends = append(b.ends, c.start+1+len(b.scratch))
		}
		c.depth = max(c.depth, Value(child(i+1)).depth())
	}
	b.buf = append(b.buf[:c.start+1], b.scratch...)
	b.ends = append(b.ends[:c.firstChild], b.ends[last:]...)
}
