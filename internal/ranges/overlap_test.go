package ranges

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pghbase/internal/types"
)

func TestSetsMeetBoundsAndLists(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	even := func() types.Datum { return types.Datum{Int: 2 * r.Int64N(12)} }
	cut := func(end Side) Cut { return Cut{[]Side{Below, Above, Below, Above, end}[r.IntN(5)], even()} }
	for range 2000 {
		set := NewSet(types.Int8.Type(), false, Interval{cut(Bottom), cut(Top)}, Interval{cut(Bottom), cut(Top)})
		has := func(n int64) bool {
			return slices.ContainsFunc(set.Intervals, func(iv Interval) bool { first, last := iv.Ints(); return first <= n && n <= last })
		}
		list := []int64{even().Int, even().Int, even().Int}
		slices.Sort(list)
		if got := set.HasOneOf(len(list), func(i int) types.Datum { return types.Datum{Int: list[i]} }); got != slices.ContainsFunc(list, has) {
			t.Fatalf("%v has one of %d: %v", set.Intervals, list, got)
		}
		touches := false
		for n := list[0]; n <= list[2]; n++ {
			touches = touches || has(n)
		}
		if got := set.Touching(types.Datum{Int: list[0]}, types.Datum{Int: list[2]}); len(got) > 0 != touches {
			t.Fatalf("of %v, %v touch %d", set.Intervals, got, list)
		}
	}
}
