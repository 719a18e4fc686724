package keys

import (
	"bytes"
	"math/bits"

	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Table numbers distinct keys from 0, in the order of their arrival. It uses open
// addressing and holds no pointer per key. Its zero value is empty. Any number of
// goroutines may call Find while none changes it.
type Table struct {
	slots []slot
	shift uint8
	count int32
	// null is one more than the number of the null key, or 0.
	null int32
	// An integer key is in words. Any other is in data, ending at its entry of ends.
	words []uint64
	ends  []int
	data  []byte
}

type slot struct {
	word uint64
	// id is one more than the key's number, or 0 in an empty slot.
	id int32
}

// Missing is the number of a key that a table does not have.
const Missing = -1

// Len is the number of keys.
func (t *Table) Len() int { return int(t.count) }

// Footprint is how many bytes the table holds. When the slots are about to
// double it counts the new ones, so that its owner can stop short of that.
func (t *Table) Footprint() int {
	slots := len(t.slots)
	if t.crowded(t.Len() + vector.BatchSize) {
		slots *= 2
	}
	return 16*slots + 8*(cap(t.words)+cap(t.ends)) + cap(t.data)
}

// crowded reports whether n keys need more slots. A small table is kept sparse,
// so that nearly every key is in its first slot.
func (t *Table) crowded(n int) bool {
	return n >= len(t.slots)/8*5 || len(t.slots) < 1024 && n >= len(t.slots)/8
}

// Find returns ids with the number of each selected key at its position, or Missing.
func (t *Table) Find(ids []int32, k *Keys, sel []int32) []int32 {
	ids = stream.Sized(ids, vector.Span(sel))
	if t.slots == nil {
		for _, i := range sel {
			ids[i] = Missing
		}
		return ids
	}
	// Looking only at each key's first slot lets the cache misses overlap.
	slots, shift := t.slots, t.shift&63
	for _, i := range sel {
		word := k.words[i]
		s := slots[mix(word, 0)>>shift]
		ids[i] = s.id - 1
		if s.word != word && s.id != 0 {
			ids[i] = unsure
		}
	}
	for _, i := range sel {
		switch id := ids[i]; {
		case k.null(i):
			ids[i] = t.null - 1
		case id == unsure, id >= 0 && !t.confirms(id, k, i):
			ids[i] = t.probe(k, i).id - 1
		}
	}
	return ids
}

const unsure = -2

// Add is Find, except that it numbers the keys that were missing.
func (t *Table) Add(ids []int32, k *Keys, sel []int32) []int32 {
	ids = t.Find(ids, k, sel)
	for _, i := range sel {
		if ids[i] == Missing {
			ids[i] = t.insert(k, i)
		}
	}
	return ids
}

// Firsts appends to firsts the position at which each key from the number from on
// first appears, given the result of the Add that numbered them.
func Firsts(firsts, ids, sel []int32, from int) []int32 {
	next := int32(from)
	for _, i := range sel {
		if ids[i] == next {
			firsts = append(firsts, i)
			next++
		}
	}
	return firsts
}

// confirms reports whether a key of the table is the one at a position, given that their words are equal.
func (t *Table) confirms(id int32, k *Keys, i int32) bool {
	return k.bytes == nil || k.words[i] < hashed || bytes.Equal(t.key(id), k.bytes[i])
}

// probe returns the slot that has a key, or the empty one where it belongs.
func (t *Table) probe(k *Keys, i int32) *slot {
	word, mask := k.words[i], uint64(len(t.slots)-1)
	for at := mix(word, 0) >> (t.shift & 63); ; at = (at + 1) & mask {
		if s := &t.slots[at]; s.id == 0 || s.word == word && t.confirms(s.id-1, k, i) {
			return s
		}
	}
}

func (t *Table) insert(k *Keys, i int32) int32 {
	if t.crowded(t.Len()) {
		t.grow()
	}
	id := &t.null
	if !k.null(i) {
		s := t.probe(k, i)
		s.word, id = k.words[i], &s.id
	}
	if *id != 0 {
		return *id - 1
	}
	if k.bytes == nil {
		t.words = append(t.words, k.words[i])
	} else {
		if !k.null(i) {
			t.data = append(t.data, k.bytes[i]...)
		}
		t.ends = append(t.ends, len(t.data))
	}
	t.count++
	*id = t.count
	return t.count - 1
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]slot, max(16, 2*len(old)))
	mask := uint64(len(t.slots) - 1)
	t.shift = uint8(bits.LeadingZeros64(mask))
	for _, s := range old {
		if s.id == 0 {
			continue
		}
		at := mix(s.word, 0) >> (t.shift & 63)
		for t.slots[at].id != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = s
	}
}

func (t *Table) key(id int32) []byte {
	start := 0
	if id > 0 {
		start = t.ends[id-1]
	}
	return t.data[start:t.ends[id]:t.ends[id]]
}

// Values resets the vectors of out, one for each column, to the values of some
// keys. It leaves alone those whose type is not normal, which it cannot restore.
func (t *Table) Values(out []*vector.Vector, ids []int32) {
	restored := make([]*vector.Vector, len(out))
	kinds := make([]types.Kind, len(out))
	for c, v := range out {
		if kinds[c] = NormalType(v.Type).Kind(); IsNormal(v.Type) {
			restored[c] = v
			v.Reset(len(ids))
		}
	}
	for i, id := range ids {
		switch {
		case len(out) != 1:
			key := t.key(id)
			for c, v := range restored {
				key = unspell(key, kinds[c], v, i)
			}
		case restored[0] == nil:
			return
		case id == t.null-1:
			out[0].SetNull(i)
		case kinds[0] == types.KindInt:
			out[0].Ints[i] = int64(t.words[id])
		default:
			out[0].Bytes[i] = t.key(id)
		}
	}
}
