// Package keyscan reads the rows whose keys are in some boxes, by the cheapest
// means, in parallel or in key order. It knows a table only by the layout of its
// keys, and rows only as blocks.
//
// It yields each row of the boxes once, and may yield others. Each step is a
// store.Scanner over other scanners: plan.go chooses what to ask HBase for, and
// this file puts the steps together.
package keyscan

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"pghbase/internal/keyrange"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

// Table is a table's key layout, and what has been learnt of its keys. It is
// safe for concurrent use.
type Table struct {
	layout *keyrange.Layout
	// keys reads the key of every row, and as little else as can be.
	keys   store.Read
	sample atomic.Pointer[sample]
}

// NewTable describes a table whose rows are those that keys finds.
func NewTable(layout *keyrange.Layout, keys store.Read) *Table {
	return &Table{layout: layout, keys: keys}
}

// Query says which rows to read.
type Query struct {
	// Store is the table's store, or a transaction's view of it.
	Store store.Store
	Read  store.Read
	Boxes []keyrange.Box
	// Filter is a test of cells to send along. It is advice.
	Filter store.Filter
	// Order is nil if any will do.
	Order *Order
	// Want is how many rows the caller expects to use, or 0 for all of them.
	Want int
	// Readers is how many goroutines may call Next.
	Readers int
}

func (q *Query) reverse() bool { return q.Order != nil && q.Order.Reverse }

// Order is the order of keys without their salt.
type Order struct {
	Reverse bool
	// Pivot, unless nil, puts first the keys that are not below it from the start of
	// Field on, as 0x80 does the negative numbers of two's complement.
	Pivot []byte
	Field int
}

// Scan is a query being served. It is a store.Scanner that several goroutines may share.
type Scan struct {
	ctx   context.Context
	table *Table
	query Query
	plan  *plan

	mu      sync.Mutex
	scanner store.Scanner
	done    bool
	err     error
}

// Scan prepares a query. Reading starts with the first Next.
func (t *Table) Scan(ctx context.Context, q Query) *Scan {
	s := &Scan{ctx: ctx, table: t, query: q}
	s.plan = s.newPlan(q.Boxes)
	return s
}

// Readers returns how many goroutines it is worth calling Next from.
func (s *Scan) Readers() int {
	if s.query.Order != nil || s.query.Want > 0 || s.plan.ranges == nil && len(s.plan.keys) <= getBatch {
		return 1
	}
	return max(s.query.Readers, 1)
}

// Next returns some rows, or nil at the end.
func (s *Scan) Next() (*store.Block, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scanner == nil && !s.done {
		s.scanner, s.err = s.open()
	}
	if s.done || s.err != nil {
		s.done = true
		return nil, s.err
	}
	block, err := s.scanner.Next()
	s.done, s.err = block == nil, err
	return block, err
}

// Close ends the scan. No goroutine may be in Next.
func (s *Scan) Close() {
	if s.done = true; s.scanner != nil {
		s.scanner.Close()
	}
}

// opener starts a scanner when its turn comes.
type opener func(context.Context) store.Scanner

func (s *Scan) open() (store.Scanner, error) {
	if err := s.choose(s.plan); err != nil {
		return nil, err
	}
	switch order := s.query.Order; {
	case order == nil:
		return s.openUnordered(s.plan)
	case order.Pivot != nil:
		return s.openHalves(order)
	}
	return s.openOrdered(s.plan), nil
}

// openHalves reads the keys in which a field is from the pivot up, and then the others.
func (s *Scan) openHalves(order *Order) (store.Scanner, error) {
	halves := []ranges.Span{{Lo: order.Pivot}, {Hi: order.Pivot}}
	if order.Reverse {
		slices.Reverse(halves)
	}
	var steps []opener
	for _, half := range halves {
		p := s.newPlan(restrict(s.query.Boxes, order.Field, half))
		if err := s.choose(p); err != nil {
			return nil, err
		}
		// A plan may read beyond its boxes, but the halves must not overlap.
		steps = append(steps, func(context.Context) store.Scanner {
			return &sieve{s.openOrdered(p), func(key []byte) bool {
				if at := s.table.layout.Offset(key, order.Field); at >= 0 {
					return half.Has(key[at:])
				}
				return half.Has(nil)
			}}
		})
	}
	return newChain(s.ctx, steps), nil
}

// restrict returns the parts of the boxes in which a field is within a span.
func restrict(boxes []keyrange.Box, field int, within ranges.Span) (parts []keyrange.Box) {
	for _, box := range boxes {
		box = slices.Clone(box)
		if box[field] == nil {
			box[field] = []ranges.Span{{}}
		}
		if box[field] = ranges.Clip(box[field], within); box[field] != nil {
			parts = append(parts, box)
		}
	}
	return parts
}

// mergeBytes is about how much the replies of all buckets of a merge may hold.
const mergeBytes = 16 << 20

func (s *Scan) openOrdered(p *plan) store.Scanner {
	if p.ranges == nil {
		return newChain(s.ctx, s.gets(p.keys))
	}
	buckets := slices.DeleteFunc(s.table.layout.Salt(p.ranges), func(b []ranges.Span) bool { return b == nil })
	if len(buckets) == 1 {
		return s.step(p, buckets[0], replyBytes)(s.ctx)
	}
	inputs := make([]store.Scanner, len(buckets))
	for i, bucket := range buckets {
		inputs[i] = s.step(p, bucket, min(mergeBytes/len(buckets), replyBytes))(s.ctx)
	}
	return &merge{inputs: inputs, reverse: s.query.Order.Reverse}
}

func (s *Scan) openUnordered(p *plan) (store.Scanner, error) {
	steps := s.gets(p.keys)
	if p.ranges != nil {
		pieces, err := s.divide(p)
		if err != nil {
			return nil, err
		}
		for _, piece := range pieces {
			steps = append(steps, s.step(p, piece, replyBytes))
		}
	}
	if len(steps) < 2 || s.query.Want > 0 {
		return newChain(s.ctx, steps), nil
	}
	return newFanIn(s.ctx, steps, s.width()), nil
}

const (
	// An unordered scan has between these many requests under way, each for
	// replyBytes and with one more fetched ahead. That bounds its memory.
	minWidth, maxWidth = 4, 16
	replyBytes         = 1 << 20
)

func (s *Scan) width() int { return min(max(s.query.Readers, minWidth), maxWidth) }

// divide cuts a plan's ranges into pieces that can be read side by side.
func (s *Scan) divide(p *plan) ([][]ranges.Span, error) {
	all := slices.Concat(s.table.layout.Salt(p.ranges)...)
	if p.whole() && p.skip != byReseeking {
		all = []ranges.Span{s.table.layout.Extent()}
	}
	if s.query.Want > 0 || p.keys != nil {
		return [][]ranges.Span{all}, nil
	}
	splits, err := s.query.Store.Splits(s.ctx, s.query.Read.Table)
	if err != nil {
		return nil, err
	}
	pieces := cut(all, splits)
	// Ranges that span whole regions are large.
	p.bulk = p.bulk || len(pieces) > 2*len(all)
	if len(pieces) >= s.query.Readers {
		return pieces, nil
	}
	sample, err := s.sampled()
	if err != nil {
		return nil, err
	}
	cuts, err := s.cuts(sample)
	if err != nil {
		return nil, err
	}
	var smaller [][]ranges.Span
	for _, piece := range pieces {
		smaller = append(smaller, cut(piece, cuts)...)
	}
	return smaller, nil
}

// cut groups tidy spans by the sorted keys that divide them, and leaves out empty groups.
func cut(spans []ranges.Span, at [][]byte) (groups [][]ranges.Span) {
	var window ranges.Span
	for i := range len(at) + 1 {
		if window.Lo, window.Hi = window.Hi, nil; i < len(at) {
			window.Hi = at[i]
		}
		if group := ranges.Clip(spans, window); group != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// step reads some of a plan's salted ranges, in the query's order.
func (s *Scan) step(p *plan, spans []ranges.Span, replyBytes int) opener {
	scan := store.Scan{
		Read: s.query.Read, Filter: p.filter, Want: s.query.Want, ReplyBytes: replyBytes, Bulk: p.bulk,
		Reverse: s.query.reverse(),
	}
	return func(ctx context.Context) store.Scanner {
		if p.skip == byReseeking {
			return &reseeker{ctx: ctx, s: s, plan: p, scan: scan, left: spans}
		}
		return s.query.Store.Scan(ctx, over(scan, spans))
	}
}

// over returns the scan with the spans as its ranges.
func over(scan store.Scan, spans []ranges.Span) store.Scan {
	scan.Ranges = make([]store.Range, len(spans))
	for i, s := range spans {
		scan.Ranges[i] = store.Range{Start: s.Lo, Stop: s.Hi}
	}
	return scan
}
