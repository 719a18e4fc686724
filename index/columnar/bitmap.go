package columnar

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"pghbase/internal/vector"
)

// bitmap marks some rows of a segment. Nil marks none.
type bitmap []uint64

func (b bitmap) footprint() int { return 8 * len(b) }

// editable returns a copy with room for every row.
func (b bitmap) editable(rows int) bitmap {
	edited := make(bitmap, (rows+63)/64)
	copy(edited, b)
	return edited
}

func (b bitmap) set(row int) { b[row/64] |= 1 << (row % 64) }

func (b bitmap) has(row int) bool { return b != nil && b[row/64]>>(row%64)&1 != 0 }

func (b bitmap) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// others selects the rows of a batch that are not marked. It may use room, which has a batch's.
func (b bitmap) others(room []int32, from, to int) []int32 {
	all := vector.All(to - from)
	if b == nil || !slices.ContainsFunc(b[from/64:(to+63)/64], func(word uint64) bool { return word != 0 }) {
		return all
	}
	room, next := room[:0], 0
	for w, word := range b[from/64 : (to+63)/64] {
		for ; word != 0; word &= word - 1 {
			marked := 64*w + bits.TrailingZeros64(word)
			room, next = append(room, all[next:marked]...), marked+1
		}
	}
	return append(room, all[next:]...)
}

// encode lists the gaps between the marked rows, which are mostly few.
func (b bitmap) encode() []byte {
	stored, last := []byte{format}, 0
	for w, word := range b {
		for ; word != 0; word &= word - 1 {
			row := 64*w + bits.TrailingZeros64(word)
			stored, last = binary.AppendUvarint(stored, uint64(row-last)), row
		}
	}
	return stored
}

func decodeBitmap(stored []byte, rows, marked int) (bitmap, error) {
	b, c, row := bitmap(nil).editable(rows), open(stored), 0
	for range marked {
		row += c.Count(rows - 1 - row)
		b.set(row)
	}
	if b.count() != marked {
		c.Fail()
	}
	return b, c.Err()
}

// batches yields the bounds of each batch of a segment's rows.
func batches(rows int) func(yield func(from, to int) bool) {
	return func(yield func(from, to int) bool) {
		for from := 0; from < rows && yield(from, min(from+vector.BatchSize, rows)); from += vector.BatchSize {
		}
	}
}
