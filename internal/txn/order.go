package txn

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

var errSameKey = errors.New("a row of a batch names one key twice")

// placed is an op's position, and enough of its key to settle most comparisons.
type placed struct {
	// group is the number of the op's table and the first byte of its key, and word the next eight.
	group, op int32
	word      uint64
}

// arrange sorts the ops of the rows up to end by table and key, but stops before a row
// that repeats a key, since one stamp allows one version. It returns where it stopped.
func (w *writer) arrange(end int) (int, error) {
	all := w.grouped(w.start(w.next), w.start(end))
	compare := func(a, b placed) int {
		if a.group != b.group || a.word != b.word {
			return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.word, b.word))
		}
		return bytes.Compare(w.ops[a.op].Key, w.ops[b.op].Key)
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(compare(a, b), int(a.op-b.op)) })
	for n := 1; n < len(all); n++ {
		if a, b := all[n-1], all[n]; compare(a, b) == 0 {
			if w.ops[a.op].row == w.ops[b.op].row {
				return 0, errSameKey
			}
			end = min(end, w.ops[b.op].row)
		}
	}
	w.order = slices.Grow(w.order[:0], len(all))
	for _, p := range all {
		if int(p.op) < w.start(end) {
			w.order = append(w.order, int(p.op))
		}
	}
	return end, nil
}

// grouped lists some ops. Many are put in order of their groups, which is
// all the sorting that rows need if they come in key order but for a salt.
func (w *writer) grouped(first, end int) []placed {
	n := end - first
	w.placed = slices.Grow(w.placed[:0], 2*n)
	all, tables := w.placed[:n], make([]string, 0, 8)
	for i := range all {
		o := &w.ops[first+i]
		table := slices.Index(tables, o.Table)
		if table < 0 {
			table, tables = len(tables), append(tables, o.Table)
		}
		var word [8]byte
		copy(word[:], o.Key[1:])
		all[i] = placed{int32(table<<8) | int32(o.Key[0]), int32(first + i), binary.BigEndian.Uint64(word[:])}
	}
	if n < len(tables)<<8 {
		return all
	}
	starts, sorted := make([]int, len(tables)<<8+1), w.placed[n:2*n]
	for _, p := range all {
		starts[p.group+1]++
	}
	for group := range len(starts) - 1 {
		starts[group+1] += starts[group]
	}
	for _, p := range all {
		sorted[starts[p.group]] = p
		starts[p.group]++
	}
	return sorted
}
