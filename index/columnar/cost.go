package columnar

import (
	"encoding/binary"
	"slices"

	"pghbase/index/columnar/segment"
	"pghbase/internal/expr"
	"pghbase/internal/ranges"
	"pghbase/internal/table"
	"pghbase/internal/types"
)

// Costs are in narrow rows scanned from HBase, as those of package index are.
const (
	// openCost is that of reading the manifest, the log and a segment that is not cached.
	openCost = 8000
	// segmentCost is that of starting on one that is.
	segmentCost = 20
	// fetchCost is that of getting a row by its key, or of seeking to a range.
	fetchCost = 20
	// valueCost is that of one value of a segment. It is more when not cached, but then the next query gains.
	valueCost = 0.01
	// A row costs a plain scan one, and more for each column that it decodes or cell that it has.
	decodeCost, cellCost = 0.1, 0.4
)

// costs returns those of a request by some segments and logged keys, and by a plain scan.
func (c *Copy) costs(request *table.Request, f *filter, members []*member, logged int) (columnar, plain float64) {
	columnar, plain = openCost+fetchCost*float64(logged), float64(logged)
	for _, m := range members {
		columnar += segmentCost + valueCost*float64(m.Rows*len(f.columns))
		plain += float64(m.live()) * c.keyShare(request, f, m)
	}
	if request.Want > 0 && c.testsOnlyKey(request) {
		plain = min(plain, float64(request.Want))
	}
	if c.mapped != nil {
		plain *= 1 + cellCost*float64(len(c.def.Columns))
	} else {
		plain *= 1 + decodeCost*float64(len(f.columns))
	}
	if set := c.keySet(request, f, 0); set != nil {
		plain += fetchCost * float64(len(set.Intervals))
	}
	return columnar, plain
}

func (c *Copy) testsOnlyKey(request *table.Request) bool {
	return !request.Where.Contains(func(e *expr.Expr) bool {
		at := slices.Index(request.IDs, e.Column)
		return e.Op == expr.Column && at >= 0 && !slices.Contains(c.def.Key, request.Ordinals[at])
	})
}

// keySet returns the values that a filter allows the n-th column of the key, or nil for any.
func (c *Copy) keySet(request *table.Request, f *filter, n int) *ranges.Set {
	if n >= len(c.def.Key) || f.hull == nil {
		return nil
	}
	if at := slices.Index(request.Ordinals, c.def.Key[n]); at >= 0 {
		return f.hull[at]
	}
	return nil
}

// keyShare guesses the share of a segment's rows that lie in the key ranges of a plain scan.
func (c *Copy) keyShare(request *table.Request, f *filter, m *member) float64 {
	share := 1.0
	for n := range c.def.Key {
		set := c.keySet(request, f, n)
		if set == nil {
			break
		}
		column := &f.columns[slices.Index(request.Ordinals, c.def.Key[n])]
		part, points := shareOf(set, m.summary(column), column.Type)
		if share *= part; !points {
			break
		}
	}
	return share
}

// shareOf takes a column's values to be evenly spread. It also reports whether the set has only single ones.
func shareOf(set *ranges.Set, s *segment.Summary, t types.Type) (share float64, points bool) {
	intervals := set.Intervals
	if s.Bounded {
		intervals = set.Touching(s.Min, s.Max)
	}
	points, least := true, 1/float64(max(s.Distinct, 1))
	for _, iv := range intervals {
		if share += least; set.Single(iv) {
			continue
		}
		from, to := 0.0, 1.0
		if points = false; s.Bounded && iv.Lo.Bounded() {
			from = place(iv.Lo.Value, s, t)
		}
		if s.Bounded && iv.Hi.Bounded() {
			to = place(iv.Hi.Value, s, t)
		}
		share += max(to-from, 0)
	}
	return min(share, 1), points
}

// place says where a value lies between a column's bounds, from 0 to 1, by the first bytes in which their keys differ.
func place(d types.Datum, s *segment.Summary, t types.Type) float64 {
	if compare := types.Comparer(t); compare(d, s.Min) <= 0 {
		return 0
	} else if compare(d, s.Max) >= 0 {
		return 1
	}
	format := types.KeyFormatter(t)
	least, value, greatest := format(nil, s.Min), format(nil, d), format(nil, s.Max)
	for len(least) > 0 && len(value) > 0 && len(greatest) > 0 && least[0] == greatest[0] {
		least, value, greatest = least[1:], value[1:], greatest[1:]
	}
	number := func(key []byte) uint64 { return binary.BigEndian.Uint64(append(key, make([]byte, 8)...)) }
	return float64(number(value)-number(least)) / float64(max(number(greatest)-number(least), 1))
}
