package keys

import (
	"math"
	"math/bits"

	"pghbase/exec/stream"
	"pghbase/internal/vector"
)

// Bounds are the least and the greatest of some integers, and how many there are.
// The zero value has none.
type Bounds struct {
	Least, Greatest int64
	count           int
}

// Add takes in the selected integers.
func (b *Bounds) Add(ints []int64, sel []int32) {
	least, greatest := b.Least, b.Greatest
	if b.count == 0 {
		least, greatest = math.MaxInt64, math.MinInt64
	}
	for _, i := range sel {
		least, greatest = min(least, ints[i]), max(greatest, ints[i])
	}
	*b = Bounds{least, greatest, b.count + len(sel)}
}

func (b *Bounds) words() uint64 { return uint64(b.Greatest-b.Least)/64 + 1 }

// Dense reports whether a bitmap of the integers is no larger than a hash table of
// them would be, or else is small and quickly made.
func (b *Bounds) Dense() bool {
	const wordsPerKey, smallWordsPerKey, smallWords = 2, 512, 1 << 17
	return b.count > 0 && b.words() <= uint64(max(wordsPerKey*b.count, min(smallWordsPerKey*b.count, smallWords)))
}

// Footprint is how many bytes a bitmap of dense integers holds.
func (b *Bounds) Footprint() int { return 12 * int(b.words()) }

// Bitmap is a set of integers with a bit for each within their bounds. It numbers them
// by rank, which takes no hashing and a fraction of a hash table's memory. It does not change.
type Bitmap struct {
	least int64
	// words end in one that is empty, which stands for all that is out of bounds.
	words []uint64
	// before counts the bits in the words before each.
	before []int32
}

// NewBitmap returns the set of a vector's first n values, but for nulls. Their bounds must be dense.
func NewBitmap(b Bounds, v *vector.Vector, n int) *Bitmap {
	m := &Bitmap{least: b.Least, words: make([]uint64, b.words()+1), before: make([]int32, b.words()+1)}
	for i, x := range v.Ints[:n] {
		if at := uint64(x - m.least); !v.Nulls[i] {
			m.words[at/64] |= 1 << (at % 64)
		}
	}
	for i, word := range m.words[:len(m.words)-1] {
		m.before[i+1] = m.before[i] + int32(bits.OnesCount64(word))
	}
	return m
}

// Len is the number of integers.
func (m *Bitmap) Len() int { return int(m.before[len(m.before)-1]) }

// Rank returns how many of the set are less than x, which is in it.
func (m *Bitmap) Rank(x int64) int32 {
	at := uint64(x - m.least)
	return m.before[at/64] + int32(bits.OnesCount64(m.words[at/64]&(1<<(at%64)-1)))
}

// Select returns the positions of sel at which v has one of the set, in *scratch.
func (m *Bitmap) Select(scratch *[]int32, v *vector.Vector, sel []int32) []int32 {
	*scratch = stream.Sized(*scratch, len(sel))
	out, n := *scratch, uint64(0)
	ints, words, least, last := v.Ints, m.words, m.least, uint64(len(m.words)-1)
	for _, i := range sel {
		at := uint64(ints[i] - least)
		out[n] = i
		n += words[min(at/64, last)] >> (at % 64) & 1
	}
	return stream.NotNull(scratch, []*vector.Vector{v}, out[:n])
}
