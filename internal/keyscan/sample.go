package keyscan

import (
	"bytes"
	"context"
	"math/big"
	"slices"
	"sync/atomic"
	"time"

	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

const (
	sampleRows = 4096
	// A sample lasts sampleLife, or shortLife if it is of a table so small that it may be being loaded.
	sampleLife = 5 * time.Minute
	shortLife  = 5 * time.Second
	// cutLevels is how many times the keys are halved, for a table of few regions.
	cutLevels = 3
)

// sample is what a table's first keys say about it. It steers costs, never answers.
type sample struct {
	expires time.Time
	// whole says that the table has no other rows.
	whole bool
	// run gives, for each field, how many rows in a row agree on all fields before it.
	run  []float64
	cuts atomic.Pointer[[][]byte]
}

// sampled returns a recent sample. Queries that find none each take one, and none waits for another.
func (s *Scan) sampled() (*sample, error) {
	if known := s.table.sample.Load(); known != nil && time.Now().Before(known.expires) {
		return known, nil
	}
	return s.table.takeSample(s.ctx, s.query.Store)
}

func (t *Table) takeSample(ctx context.Context, from store.Store) (*sample, error) {
	scanner := from.Scan(ctx, over(store.Scan{Read: t.keys, Want: sampleRows}, []ranges.Span{t.layout.Extent()}))
	defer scanner.Close()
	rows, runs := 0, make([]int, len(t.layout.Fields))
	var previous []byte
	for rows < sampleRows {
		block, err := scanner.Next()
		if err != nil {
			return nil, err
		}
		if block == nil {
			break
		}
		for i := range block.Len() {
			key := block.Row(i).Key()
			for field := range runs {
				if at := t.layout.Offset(key, field); at < 0 || previous == nil || !bytes.HasPrefix(previous, key[:at]) {
					runs[field]++
				}
			}
			previous = append(previous[:0], key...)
		}
		rows += block.Len()
		block.Release()
	}
	s := &sample{whole: rows < sampleRows, expires: time.Now().Add(sampleLife)}
	if s.whole {
		s.expires = time.Now().Add(shortLife)
	}
	for _, count := range runs {
		s.run = append(s.run, float64(max(rows, 1))/float64(max(count, 1)))
	}
	t.sample.Store(s)
	return s, nil
}

// cuts returns keys that divide the table into a few parts of like size.
func (s *Scan) cuts(sample *sample) ([][]byte, error) {
	if known := sample.cuts.Load(); known != nil {
		return *known, nil
	}
	var cuts [][]byte
	var err error
	switch buckets := s.table.layout.Buckets; {
	case sample.whole:
	case buckets >= minWidth:
		parts := min(buckets, 1<<cutLevels)
		for i := 1; i < parts; i++ {
			cuts = append(cuts, []byte{byte(i * buckets / parts)})
		}
	default:
		if cuts, err = s.bisect(s.table.layout.Extent(), cutLevels); err != nil {
			return nil, err
		}
	}
	sample.cuts.Store(&cuts)
	return cuts, nil
}

// bisect cuts a span half-way between the first and last keys that it really has.
func (s *Scan) bisect(span ranges.Span, levels int) ([][]byte, error) {
	if levels == 0 {
		return nil, nil
	}
	first, err := firstKey(s.ctx, s.query.Store, s.table.keys, []ranges.Span{span}, false)
	if first == nil {
		return nil, err
	}
	last, err := firstKey(s.ctx, s.query.Store, s.table.keys, []ranges.Span{span}, true)
	middle := midpoint(first, last)
	if err != nil || bytes.Compare(first, middle) >= 0 || bytes.Compare(middle, last) > 0 {
		return nil, err
	}
	below, err := s.bisect(ranges.Span{Lo: span.Lo, Hi: middle}, levels-1)
	if err != nil {
		return nil, err
	}
	above, err := s.bisect(ranges.Span{Lo: middle, Hi: span.Hi}, levels-1)
	return slices.Concat(below, [][]byte{middle}, above), err
}

// midpoint reads two keys as fractions, and returns their mean.
func midpoint(a, b []byte) []byte {
	size := max(len(a), len(b))
	number := func(key []byte) *big.Int {
		return new(big.Int).SetBytes(slices.Concat(key, make([]byte, size-len(key))))
	}
	sum := new(big.Int).Add(number(a), number(b))
	return sum.Rsh(sum, 1).FillBytes(make([]byte, size))
}
