package columnar

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"

	"pghbase/index/columnar/segment"
	"pghbase/internal/vector"
)

// rowKeys is the keys of a segment's rows. They are worked out only once a changed key may be among them.
type rowKeys struct {
	segment.Strings
	// order lists the rows by key.
	order []uint16
}

func (k *rowKeys) footprint() int { return k.Footprint() + 2*len(k.order) }

func (r *cells) rowKeys(m *member) (*rowKeys, error) {
	return remember(r.c.cache, cacheKey{kind: cachedKeys, segment: m.id}, func() (*rowKeys, error) {
		columns, appendKey := r.c.keyColumns()
		w, k := newWindow(columns), &rowKeys{order: make([]uint16, m.Rows)}
		if err := r.load(m, columns, w.values); err != nil {
			return nil, err
		}
		var key []byte
		for from, to := range batches(m.Rows) {
			cols := w.show(from, to, nil).Cols
			for i := range to - from {
				key, k.order[from+i] = appendKey(key[:0], cols, i), uint16(from+i)
				k.Add(key)
			}
		}
		slices.SortFunc(k.order, func(a, b uint16) int { return bytes.Compare(k.At(int(a)), k.At(int(b))) })
		return k, nil
	})
}

// keyColumns returns the stored columns that give a row's key, and how they do.
func (c *Copy) keyColumns() ([]column, func(dst []byte, cols []*vector.Vector, position int) []byte) {
	switch {
	case c.mapped != nil:
		return []column{{Field: c.fields[0]}}, func(dst []byte, cols []*vector.Vector, i int) []byte { return append(dst, cols[0].Get(i).Bytes...) }
	case c.storesKeys:
		return []column{{Field: c.fields[0]}}, func(dst []byte, cols []*vector.Vector, i int) []byte {
			return binary.BigEndian.AppendUint64(dst, uint64(cols[0].Ints[i]))
		}
	}
	columns, _ := c.columns(c.def.Key)
	return columns, c.owned.AppendRowKey
}

// within returns the keys that a segment may have.
func (keys keyList) within(m *member) keyList {
	first, _ := slices.BinarySearchFunc(keys, m.MinKey, bytes.Compare)
	keys = keys[first:]
	return keys[:sort.Search(len(keys), func(i int) bool { return bytes.Compare(keys[i], m.MaxKey) > 0 })]
}

// locate shows visit the rows of a segment, deleted or not, that have one of some keys.
func (r *cells) locate(m *member, keys keyList, visit func(key []byte, row int)) error {
	if keys = keys.within(m); len(keys) == 0 {
		return nil
	}
	k, err := r.rowKeys(m)
	if err != nil {
		return err
	}
	rest := k.order
	compare := func(row uint16, key []byte) int { return bytes.Compare(k.At(int(row)), key) }
	for _, key := range keys {
		// The next is likely to be near, so the search widens from here.
		reach := 1
		for reach < len(rest) && compare(rest[reach], key) < 0 {
			rest, reach = rest[reach:], 2*reach
		}
		at, _ := slices.BinarySearchFunc(rest[:min(reach, len(rest))], key, compare)
		for rest = rest[at:]; len(rest) > 0 && compare(rest[0], key) == 0; rest = rest[1:] {
			visit(key, int(rest[0]))
		}
	}
	return nil
}

// withKeys returns a bitmap, which it leaves as it is, with the rows added that have one of some keys.
func (r *cells) withKeys(m *member, marked bitmap, keys keyList) (bitmap, error) {
	copied := false
	err := r.locate(m, keys, func(_ []byte, row int) {
		if !copied {
			marked, copied = marked.editable(m.Rows), true
		}
		marked.set(row)
	})
	return marked, err
}
