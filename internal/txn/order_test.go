package txn

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOpsAreArrangedByTableAndKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{1, 20, 3000} {
		w := &writer{Batch: new(Batch)}
		seen, firstRepeat := map[string]bool{}, rows
		for row := range rows {
			// Few kinds of byte make keys that differ only late, or only in length.
			key := make([]byte, 1+random.IntN(40))
			for i := range key {
				key[i] = []byte{0, 0, 0, 1, 255}[random.IntN(5)]
			}
			if seen[string(key)] && row < rows*9/10 {
				key = append(key, byte(row>>8), byte(row), 7)
			}
			if seen[string(key)] {
				firstRepeat = min(firstRepeat, row)
			}
			seen[string(key)] = true
			w.Row(Op{Table: "rows", Key: key}, false)
			w.Add(Op{Table: "entries", Key: key})
		}
		end, err := w.arrange(rows)
		if err != nil || end != firstRepeat || len(w.order) != 2*end {
			t.Fatalf("%d rows: arranged %d ops up to row %d, not %d: %v", rows, len(w.order), end, firstRepeat, err)
		}
		for _, ops := range [][]int{w.order[:end], w.order[end:]} {
			mixed := slices.ContainsFunc(ops, func(i int) bool { return w.ops[i].Table != w.ops[ops[0]].Table })
			if mixed || !slices.IsSortedFunc(ops, func(a, b int) int { return bytes.Compare(w.ops[a].Key, w.ops[b].Key) }) {
				t.Errorf("%d rows: the ops are out of order", rows)
			}
		}
	}
}
