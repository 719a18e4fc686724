package statistics

import (
	"encoding/binary"
	"math"
	"sort"

	"pghbase/catalog"
	"pghbase/internal/ranges"
	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

const (
	// beyondBounds is the share of rows taken to lie past either end of a histogram.
	// A sample misses the very ends, and logs grow there.
	beyondBounds = 0.005
	// unbounded is the share of rows in a range, where there is no histogram.
	unbounded = 1.0 / 3
)

// Uncommon is the share of rows whose value is neither null nor among the common ones.
func Uncommon(d *catalog.Distribution) float64 {
	share := 1 - float64(d.Nulls)
	for _, common := range d.Shares {
		share -= float64(common)
	}
	return max(share, 0)
}

// Share is the share of a table's rows whose value in a column is in a set.
func Share(d *catalog.Distribution, set *ranges.Set) (share float64) {
	if set.Null {
		share = float64(d.Nulls)
	}
	h := histogram{d.Bounds, d.Type.Type(), types.Comparer(d.Type.Type())}
	oneValue, others := 1/max(float64(d.Distinct)-float64(len(d.Common)), 1), 0.0
	for _, iv := range set.Intervals {
		listed := false
		for i, value := range d.Common {
			if h.passes(iv.Lo, value) && !h.passes(iv.Hi, value) {
				share, listed = share+float64(d.Shares[i]), true
			}
		}
		if !set.Single(iv) {
			others += max(h.between(iv), oneValue)
		} else if !listed {
			others += oneValue
		}
	}
	return min(share+Uncommon(d)*min(others, 1), 1)
}

type histogram struct {
	bounds  []types.Datum
	t       types.Type
	compare func(a, b types.Datum) int
}

// passes reports whether a value lies above a cut.
func (h histogram) passes(cut ranges.Cut, value types.Datum) bool {
	if !cut.Bounded() {
		return cut.Side == ranges.Bottom
	}
	order := h.compare(value, cut.Value)
	return order > 0 || order == 0 && cut.Side == ranges.Below
}

// between is the part of the histogram that is in an interval.
func (h histogram) between(iv ranges.Interval) float64 {
	if len(h.bounds) < 2 {
		if iv.Lo.Bounded() || iv.Hi.Bounded() {
			return unbounded
		}
		return 1
	}
	lo, hi := h.below(iv.Lo), h.below(iv.Hi)
	if lo == 0 || hi == 1 {
		return max(hi-lo, beyondBounds)
	}
	return hi - lo
}

// below is the part of the histogram that is below a cut.
func (h histogram) below(cut ranges.Cut) float64 {
	next := sort.Search(len(h.bounds), func(i int) bool { return h.passes(cut, h.bounds[i]) })
	if next == 0 || next == len(h.bounds) {
		return float64(next / len(h.bounds))
	}
	lo, hi := h.bounds[next-1], h.bounds[next]
	shared := 0
	for shared < min(len(lo.Bytes), len(hi.Bytes)) && lo.Bytes[shared] == hi.Bytes[shared] {
		shared++
	}
	from := h.number(lo, shared)
	within := (h.number(cut.Value, shared) - from) / (h.number(hi, shared) - from)
	if math.IsNaN(within) {
		within = 0.5
	}
	return (float64(next-1) + min(max(within, 0), 1)) / float64(len(h.bounds)-1)
}

// number places a value on a line, leaving out the first bytes of a string.
func (h histogram) number(d types.Datum, skip int) float64 {
	switch {
	case h.t.Kind() == types.KindInt:
		return float64(d.Int)
	case h.t.Kind() == types.KindFloat:
		return d.Float
	case h.t.OID == types.Numeric:
		f, _ := numeric.Float(d.Bytes, 64) // out of range is as good as anywhere
		return f
	}
	var digits [8]byte
	copy(digits[:], d.Bytes[min(skip, len(d.Bytes)):])
	return float64(binary.BigEndian.Uint64(digits[:]))
}
