package sorter

import (
	"math/bits"

	"pghbase/exec/stream"
	"pghbase/internal/vector"
)

// radix sorts rows in memory without comparing them. It sorts by one word of the
// first key, then each run of equal words by the next word or the next key, and so
// on. So it reads no more of a key than it takes to tell the rows apart.
type radix struct {
	cols             []*vector.Vector
	entries, scratch []entry
}

type entry struct {
	word uint64
	row  int32
}

// sortBytesPerRow is what sorting takes: two entries and a row number.
const sortBytesPerRow = 16 + 16 + 4

// sort returns the numbers of the n rows in order.
func (r *radix) sort(cols []*vector.Vector, by order, n int) []int32 {
	r.cols, r.entries, r.scratch = cols, stream.Sized(r.entries, n), stream.Sized(r.scratch, n)
	for i := range r.entries {
		r.entries[i].row = int32(i)
	}
	r.byKeys(r.entries, by)
	rows := make([]int32, n)
	for i, e := range r.entries {
		rows[i] = e.row
	}
	return rows
}

func (r *radix) byKeys(entries []entry, by order) {
	if len(entries) < 2 || len(by) == 0 {
		return
	}
	if v := r.cols[by[0].Column]; v.HasNulls {
		var nulls []entry
		nulls, entries = r.splitNulls(entries, v, by[0].NullsFirst)
		r.byKeys(nulls, by[1:])
	}
	r.byWords(entries, by, 0)
}

func (r *radix) splitNulls(entries []entry, v *vector.Vector, first bool) (nulls, values []entry) {
	front, back := entries[:0], r.scratch[:0]
	for _, e := range entries {
		if v.Nulls[e.row] == first {
			front = append(front, e)
		} else {
			back = append(back, e)
		}
	}
	rest := entries[len(front):]
	copy(rest, back)
	if first {
		return front, rest
	}
	return rest, front
}

// byWords sorts entries whose first key is not null, and is the same before offset.
func (r *radix) byWords(entries []entry, by order, offset int) {
	key, v := by[0], r.cols[by[0].Column]
	// The loop takes the last run in place of a call, so a long common prefix uses no stack.
	for ; len(entries) > 1; offset += wordBytes {
		for i := range entries {
			entries[i].word, _ = key.word(v, entries[i].row, offset)
		}
		sortWords(entries, r.scratch)
		if len(by) == 1 && len(v.Ints) > 0 {
			return
		}
		var last []entry
		for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
			for end < len(entries) && entries[end].word == entries[start].word {
				end++
			}
			if run := entries[start:end]; len(run) == 1 {
				continue
			} else if _, more := key.word(v, run[0].row, offset); !more {
				r.byKeys(run, by[1:])
			} else {
				r.byWords(last, by, offset+wordBytes)
				last = run
			}
		}
		entries = last
	}
}

// sortWords is a stable sort by word, from the highest bits in which any two differ.
func sortWords(entries, scratch []entry) {
	if len(entries) <= 48 {
		insertionSort(entries)
		return
	}
	var differ uint64
	sorted, previous := true, entries[0].word
	for _, e := range entries {
		differ |= e.word ^ previous
		sorted = sorted && e.word >= previous
		previous = e.word
	}
	if sorted {
		return
	}
	shift := max(bits.Len64(differ)-8, 0) & 63
	var next [256]int32
	for _, e := range entries {
		next[byte(e.word>>shift)]++
	}
	var start int32
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, e := range entries {
		digit := byte(e.word >> shift)
		scratch[next[digit]] = e
		next[digit]++
	}
	copy(entries, scratch[:len(entries)])
	start = 0
	for _, end := range next {
		if shift > 0 && end-start > 1 {
			sortWords(entries[start:end], scratch)
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].word > e.word; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
