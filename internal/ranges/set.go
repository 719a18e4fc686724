// Package ranges works out which values of each column a predicate can be true
// for, and has the algebra of the sets of values and of bytes that say so.
//
// Every answer is a superset: what the package cannot see through, or what
// would take too long, widens the answer and never fails. Start at [Of].
package ranges

import (
	"cmp"
	"math"
	"slices"

	"pghbase/internal/types"
)

// Side says where a Cut is.
type Side int8

// A cut is at either end of a type, or just beside a value.
const (
	Bottom Side = iota
	Below
	Above
	Top
)

// Cut is a place between the values of a type.
type Cut struct {
	Side  Side
	Value types.Datum
}

// Bounded reports whether the cut is beside a value.
func (c Cut) Bounded() bool { return c.Side == Below || c.Side == Above }

// Interval is the values between two cuts.
type Interval struct{ Lo, Hi Cut }

var everything = Interval{Cut{Side: Bottom}, Cut{Side: Top}}

// Between returns the interval from lo to hi, both included.
func Between(lo, hi types.Datum) Interval { return Interval{Cut{Below, lo}, Cut{Above, hi}} }

// Ints returns the first and last of an interval of KindInt. If there is no
// integer in it, the first is the greater.
func (iv Interval) Ints() (first, last int64) {
	first, last = math.MinInt64, math.MaxInt64
	if iv.Lo.Bounded() {
		first = iv.Lo.Value.Int
	}
	if iv.Hi.Bounded() {
		last = iv.Hi.Value.Int
	}
	if iv.Lo.Side == Above {
		if first == math.MaxInt64 {
			return 1, 0
		}
		first++
	}
	if iv.Hi.Side == Below {
		if last == math.MinInt64 {
			return 1, 0
		}
		last--
	}
	return first, last
}

// Set is some values of a type. It does not change once made.
type Set struct {
	Null bool
	// Intervals are sorted, and neither overlap nor touch.
	Intervals []Interval
	compare   func(a, b types.Datum) int
}

// NewSet returns the union of the intervals, and takes over the slice.
func NewSet(t types.Type, null bool, intervals ...Interval) *Set {
	s := &Set{Null: null, Intervals: intervals, compare: types.Comparer(t)}
	s.normalize()
	return s
}

func (s *Set) order(a, b Cut) int {
	if a.Bounded() && b.Bounded() {
		if c := s.compare(a.Value, b.Value); c != 0 {
			return c
		}
	}
	return cmp.Compare(a.Side, b.Side)
}

func (s *Set) normalize() {
	slices.SortFunc(s.Intervals, func(a, b Interval) int { return s.order(a.Lo, b.Lo) })
	merged := s.Intervals[:0]
	for _, iv := range s.Intervals {
		switch last := len(merged) - 1; {
		case s.order(iv.Lo, iv.Hi) >= 0:
		case last < 0 || s.order(merged[last].Hi, iv.Lo) < 0:
			merged = append(merged, iv)
		case s.order(merged[last].Hi, iv.Hi) < 0:
			merged[last].Hi = iv.Hi
		}
	}
	s.Intervals = merged
}

// Empty reports whether the set has no value, and no null either.
func (s *Set) Empty() bool { return !s.Null && len(s.Intervals) == 0 }

// AllValues reports whether the set has every value that is not null.
func (s *Set) AllValues() bool {
	return len(s.Intervals) == 1 && !s.Intervals[0].Lo.Bounded() && !s.Intervals[0].Hi.Bounded()
}

// Single reports whether one of the set's intervals is just the value at its Lo.
func (s *Set) Single(iv Interval) bool {
	return iv.Lo.Side == Below && iv.Hi.Side == Above && s.compare(iv.Lo.Value, iv.Hi.Value) == 0
}

// others returns the values that are not null and not in the set.
func (s *Set) others() *Set {
	gaps := make([]Interval, 0, len(s.Intervals)+1)
	from := everything.Lo
	for _, iv := range s.Intervals {
		gaps = append(gaps, Interval{from, iv.Lo})
		from = iv.Hi
	}
	result := &Set{Intervals: append(gaps, Interval{from, everything.Hi}), compare: s.compare}
	result.normalize()
	return result
}

func (s *Set) intersect(other *Set) *Set {
	result := &Set{Null: s.Null && other.Null, compare: s.compare}
	for a, b := s.Intervals, other.Intervals; len(a) > 0 && len(b) > 0; {
		if s.order(a[0].Hi, b[0].Hi) > 0 {
			a, b = b, a
		}
		both := a[0]
		if s.order(b[0].Lo, both.Lo) > 0 {
			both.Lo = b[0].Lo
		}
		if s.order(both.Lo, both.Hi) < 0 {
			result.Intervals = append(result.Intervals, both)
		}
		a = a[1:]
	}
	return result
}

// unite returns the union of one or more sets.
func unite(sets []*Set) *Set {
	result := &Set{compare: sets[0].compare}
	seen := make(map[*Set]bool)
	for _, s := range sets {
		if !seen[s] {
			seen[s] = true
			result.Null = result.Null || s.Null
			result.Intervals = append(result.Intervals, s.Intervals...)
		}
	}
	result.normalize()
	return result
}
