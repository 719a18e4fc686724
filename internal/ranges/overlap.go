package ranges

import (
	"sort"

	"pghbase/internal/types"
)

// Touching returns the set's intervals that reach the values from lo to hi, both included.
func (s *Set) Touching(lo, hi types.Datum) []Interval {
	within := Between(lo, hi)
	rest := s.Intervals[sort.Search(len(s.Intervals), func(i int) bool { return s.order(s.Intervals[i].Hi, within.Lo) > 0 }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return s.order(rest[i].Lo, within.Hi) >= 0 })]
}

// HasOneOf reports whether the set has any of n values, which are in rising order.
func (s *Set) HasOneOf(n int, value func(int) types.Datum) bool {
	if n == 0 {
		return false
	}
	for _, iv := range s.Touching(value(0), value(n-1)) {
		first := sort.Search(n, func(i int) bool { return s.order(iv.Lo, Cut{Below, value(i)}) <= 0 })
		if first < n && s.order(Cut{Above, value(first)}, iv.Hi) <= 0 {
			return true
		}
	}
	return false
}
