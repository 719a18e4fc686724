// Package segment is the stored form of some thousands of rows, by column: a
// [Header] that says what is in them, and one compressed string for each column.
//
// Every column comes down to streams of integers (ints.go), which are bit-packed,
// delta-coded or run-length coded, and for text to one string or a dictionary
// (strings.go). The package does no I/O. Start at [Builder] and [Decode];
// docs/stored-formats.md has the layout.
package segment

import (
	"encoding/binary"
	"errors"
	"math"
)

const (
	// format is the first byte of a header and of a column.
	format = 1
	// MaxRows is the most rows in a segment. A position fits in 16 bits.
	MaxRows = 1 << 16
	// fullBytes is how many bytes of values fill a segment, however few its rows.
	fullBytes = 16 << 20
	// maxColumnBytes bounds a column without its compression: a full segment and one more row.
	maxColumnBytes = 4 * fullBytes
)

// ErrDamaged is the error for bytes that this package did not write.
var ErrDamaged = errors.New("it is damaged, or was written by a later version")

// Cursor reads varints and strings. After a failure it reads zeros.
type Cursor struct {
	Rest   []byte
	Failed bool
}

// Fail marks what is being read as damaged.
func (c *Cursor) Fail() { c.Rest, c.Failed = nil, true }

// Err is ErrDamaged unless everything has been read, without a failure.
func (c *Cursor) Err() error {
	if c.Failed || len(c.Rest) > 0 {
		return ErrDamaged
	}
	return nil
}

func (c *Cursor) uint() uint64 {
	n, size := binary.Uvarint(c.Rest)
	if size <= 0 {
		c.Fail()
		return 0
	}
	c.Rest = c.Rest[size:]
	return n
}

// Int reads a signed varint.
func (c *Cursor) Int() int64 {
	n := c.uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Count reads an unsigned varint that may not exceed a limit.
func (c *Cursor) Count(limit int) int {
	n := c.uint()
	if n > uint64(limit) {
		c.Fail()
		return 0
	}
	return int(n)
}

// Take reads n bytes, without copying them.
func (c *Cursor) Take(n int) []byte {
	if n > len(c.Rest) {
		c.Fail()
		return nil
	}
	taken := c.Rest[:n:n]
	c.Rest = c.Rest[n:]
	return taken
}

// Bytes reads what AppendBytes wrote, without copying it.
func (c *Cursor) Bytes() []byte { return c.Take(c.Count(math.MaxInt32)) }

// AppendCount appends an unsigned varint.
func AppendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendBytes appends a length and a string.
func AppendBytes(dst, s []byte) []byte { return append(AppendCount(dst, len(s)), s...) }
