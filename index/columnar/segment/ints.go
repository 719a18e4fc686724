package segment

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A stream of integers starts with one of these. Its length is known from elsewhere.
// All arithmetic wraps around, so that any int64 comes back as it was.
const (
	// packed is a common factor and then blocks, each a base, a width and that many bits a value.
	packed = iota
	// deltas is the first value and the packed differences between neighbours.
	deltas
	// runs is their number, a stream of their values and their packed lengths.
	runs
)

// blockValues share a base and a width, so that an outlier costs little.
const blockValues = 256

// appendInts appends a stream, in the form that is likely to take the least room.
func appendInts(dst []byte, values []int64) []byte {
	const shortestRun = 8
	count := countRuns(values)
	if count == 0 || count > len(values)/shortestRun {
		return appendSingly(dst, values)
	}
	heads, lengths := make([]int64, 0, count), make([]int64, 0, count)
	for i, value := range values {
		if i == 0 || value != values[i-1] {
			heads, lengths = append(heads, value), append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	return appendPacked(appendSingly(AppendCount(append(dst, runs), count), heads), lengths)
}

func countRuns(values []int64) int {
	count := min(len(values), 1)
	for i := 1; i < len(values); i++ {
		if values[i] != values[i-1] {
			count++
		}
	}
	return count
}

// appendSingly appends a stream that is not of runs. A few blocks decide its form.
func appendSingly(dst []byte, values []int64) []byte {
	const samples = 8
	var room [blockValues]int64
	saved := 0
	for at := 0; at+1 < len(values); at += max(len(values)/samples, blockValues) {
		block := values[at:min(at+blockValues, len(values))]
		_, plain := spread(block)
		_, stepped := spread(differences(room[:0], block))
		saved += bits.Len64(plain) - bits.Len64(stepped)
	}
	if saved <= 0 {
		return appendPacked(append(dst, packed), values)
	}
	return appendPacked(binary.AppendVarint(append(dst, deltas), values[0]), differences(make([]int64, 0, len(values)), values))
}

func differences(dst, values []int64) []int64 {
	for i := 1; i < len(values); i++ {
		dst = append(dst, values[i]-values[i-1])
	}
	return dst
}

// spread returns the least value, and how far above it the greatest is.
func spread(values []int64) (least int64, span uint64) {
	least, greatest := values[0], values[0]
	for _, value := range values {
		least, greatest = min(least, value), max(greatest, value)
	}
	return least, uint64(greatest - least)
}

// commonFactor divides the distance between any two values: a million, for times in whole seconds.
func commonFactor(values []int64) uint64 {
	var factor uint64
	for i := 1; i < len(values) && factor != 1; i++ {
		for rest := uint64(max(values[i], values[0]) - min(values[i], values[0])); rest != 0; {
			if factor != 0 {
				rest %= factor
			}
			if rest != 0 {
				factor, rest = rest, factor
			}
		}
	}
	return max(factor, 1)
}

func appendPacked(dst []byte, values []int64) []byte {
	factor := commonFactor(values)
	dst = binary.AppendUvarint(dst, factor)
	for block := range slices.Chunk(values, blockValues) {
		base, span := spread(block)
		width := uint(bits.Len64(span / factor))
		dst = append(binary.AppendVarint(dst, base), byte(width))
		var word uint64
		var used uint
		for _, value := range block {
			n := uint64(value - base)
			if factor != 1 {
				n /= factor
			}
			word |= n << used
			if used += width; used >= 64 {
				used -= 64
				dst, word = binary.LittleEndian.AppendUint64(dst, word), n>>(width-used)
			}
		}
		dst = binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+int(used+7)/8]
	}
	return dst
}

// ints reads a stream of n values.
func (c *Cursor) ints(n int) []int64 {
	values := make([]int64, n)
	if kind := c.Count(runs); kind != runs {
		c.singly(kind, values)
		return values
	}
	count := c.Count(n)
	heads, lengths, rest := make([]int64, count), make([]int64, count), values
	c.singly(c.Count(deltas), heads)
	c.packed(lengths)
	for i, length := range lengths {
		if length < 0 || length > int64(len(rest)) {
			break
		}
		for at := range length {
			rest[at] = heads[i]
		}
		rest = rest[length:]
	}
	if len(rest) > 0 {
		c.Fail()
	}
	return values
}

func (c *Cursor) singly(kind int, values []int64) {
	if kind == packed || len(values) == 0 {
		c.packed(values)
		return
	}
	values[0] = c.Int()
	c.packed(values[1:])
	for i := 1; i < len(values); i++ {
		values[i] += values[i-1]
	}
}

func (c *Cursor) packed(values []int64) {
	factor := c.uint()
	// The room to spare lets every value be read by whole words.
	var room [8*blockValues + 16]byte
	for block := range slices.Chunk(values, blockValues) {
		base, width := c.Int(), uint(c.Count(64))
		copy(room[:], c.Take((len(block)*int(width)+7)/8))
		mask, bit := uint64(1)<<width-1, uint(0)
		for i := range block {
			n := binary.LittleEndian.Uint64(room[bit/8:]) >> (bit % 8)
			if width > 56 {
				n |= uint64(room[bit/8+8]) << (64 - bit%8)
			}
			block[i], bit = base+int64(n&mask*factor), bit+width
		}
	}
}
