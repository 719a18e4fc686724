package columnar

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"pghbase/index/columnar/segment"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

func TestBitmapSelectsTheOtherRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{1, 64, 1025, 3000} {
		for _, share := range []float64{0, 0.001, 0.5, 1} {
			marked := bitmap(nil).editable(rows)
			var want, got []int
			for row := range rows {
				if r.Float64() < share {
					marked.set(row)
				} else {
					want = append(want, row)
				}
			}
			marked, err := decodeBitmap(marked.encode(), rows, rows-len(want))
			for from, to := range batches(rows) {
				for _, i := range marked.others(nil, from, to) {
					got = append(got, from+int(i))
				}
			}
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%d rows, %v marked: %d selected, want %d: %v", rows, share, len(got), len(want), err)
			}
		}
	}
}

func TestShowingASegmentAllocatesNothing(t *testing.T) {
	dict := vector.New(types.Text.Type())
	dict.Fill(1, types.Datum{Bytes: []byte("a")})
	w := newWindow([]column{{Field: segment.Field{Type: bigint}}, {Field: segment.Field{Type: dict.Type}}, {Field: segment.Field{Type: bigint}}})
	w.values[0], w.values[1] = &vector.Column{Ints: make([]int64, 4096)}, &vector.Column{Dict: dict, Codes: make([]uint16, 4096)}
	marked := bitmap(nil).editable(4096)
	marked.set(1500)
	if allocations := testing.AllocsPerRun(10, func() {
		for from, to := range batches(4096) {
			w.show(from, to, marked).Expand()
		}
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// TestMergesFillSegments adds a few rows at a time, as refreshes do.
func TestMergesFillSegments(t *testing.T) {
	const step, total = 1024, 20 * segment.MaxRows
	var members []member
	written := 0
	for range total / step {
		rows, kept := step, []member{}
		for i, merged := range toMerge(members, float64(step)/segment.MaxRows, false) {
			if merged {
				rows += members[i].Rows
			} else {
				kept = append(kept, members[i])
			}
		}
		for written, members = written+rows, kept; rows > 0; rows -= segment.MaxRows {
			members = append(members, member{Header: &segment.Header{Rows: min(rows, segment.MaxRows)}})
		}
		if small := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.Fill() >= 0.95 }); len(small) > 6 {
			t.Fatalf("%d segments are not full", len(small))
		}
	}
	if written > 8*total {
		t.Errorf("a row is written %d times", written/total)
	}
}

func TestCacheKeepsToItsBound(t *testing.T) {
	const bound, item = 1 << 20, 50 << 10
	c := NewCache(bound)
	for n := range 1000 {
		c.put(cacheKey{number: n}, nil, item)
		if held := c.items.EstimatedSize() * item; held > bound {
			t.Fatalf("the cache holds %d bytes", held)
		}
	}
	if c.items.EstimatedSize() < bound/item/2 {
		t.Errorf("the cache holds only %d items", c.items.EstimatedSize())
	}
}

func FuzzStoredForms(f *testing.F) {
	f.Add((&manifest{floor: 5, refreshed: 9, members: []member{{id: segmentID{1}, deleted: 2}}}).encode())
	f.Add(bitmap{5, 1 << 40}.encode())
	f.Add([]byte{format, 2, 1, 'b', 1, 'a'})
	f.Fuzz(func(t *testing.T, stored []byte) {
		if m, err := decodeManifest(stored); err == nil {
			if again, err := decodeManifest(m.encode()); err != nil || !bytes.Equal(again.encode(), m.encode()) {
				t.Errorf("%+v became %+v: %v", m, again, err)
			}
		}
		if b, err := decodeBitmap(stored, 130, 3); err == nil && len(b.others(nil, 0, 130)) != 127 {
			t.Errorf("%b does not mark three rows", b)
		}
		if e, err := decodeEntry(make([]byte, 25), stored); err == nil {
			if keys, _ := loggedKeys([]entry{e}); len(keys) > e.count || !slices.IsSortedFunc(keys, bytes.Compare) {
				t.Errorf("%q are the keys of %+v", keys, e)
			}
		}
	})
}
