package keyscan

import (
	"bytes"
	"context"

	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

// maxReseeks bounds the harm of a sample that overstated how many rows share a
// prefix. After that many seeks the region servers filter the rest.
const maxReseeks = 256

// reseeker skips from the gateway. It reads one key to learn the next value of the
// fields that the query leaves open, scans the wanted ranges under that prefix,
// and goes on from the prefix's end.
type reseeker struct {
	ctx  context.Context
	s    *Scan
	plan *plan
	scan store.Scan
	// left is the salted ranges still to visit.
	left    []ranges.Span
	seeks   int
	current store.Scanner
}

func (r *reseeker) Next() (*store.Block, error) {
	for {
		if r.current != nil {
			if block, err := r.current.Next(); block != nil || err != nil {
				return block, err
			}
			r.Close()
		}
		if len(r.left) == 0 {
			return nil, nil
		}
		wanted, err := r.seek()
		if err != nil {
			return nil, err
		}
		r.current = r.s.query.Store.Scan(r.ctx, over(r.scan, wanted))
	}
}

// seek takes the next prefix off what is left, and returns the ranges to read in it.
func (r *reseeker) seek() ([]ranges.Span, error) {
	all := r.left
	r.left = nil
	if r.seeks++; r.seeks > maxReseeks {
		return all, nil
	}
	read := r.scan.Read
	read.KeysOnly = true
	key, err := firstKey(r.ctx, r.s.query.Store, read, all, r.scan.Reverse)
	if key == nil {
		return nil, err
	}
	// A malformed key is read, for the caller to complain of.
	visited := ranges.Closed(key, key)
	wanted := []ranges.Span{visited}
	if at := r.s.table.layout.Offset(key, r.plan.resume); at >= 0 {
		visited, wanted = ranges.Prefixed(key[:at]), nil
		for _, box := range r.plan.boxes {
			for _, s := range box[r.plan.resume] {
				wanted = append(wanted, s.Under(key[:at]).Shortened(store.MaxKeyBytes))
			}
		}
	}
	if r.scan.Reverse {
		r.left = ranges.Clip(all, ranges.Span{Hi: visited.Lo})
	} else if visited.Hi != nil {
		r.left = ranges.Clip(all, ranges.Span{Lo: visited.Hi})
	}
	return ranges.Clip(all, ranges.Tidy(wanted)...), nil
}

func (r *reseeker) Close() {
	if r.current != nil {
		r.current.Close()
		r.current = nil
	}
}

// firstKey returns the first key in some spans, or the last, or nil if they have none.
func firstKey(ctx context.Context, s store.Store, read store.Read, spans []ranges.Span, last bool) ([]byte, error) {
	scanner := s.Scan(ctx, over(store.Scan{Read: read, Reverse: last, Want: 1}, spans))
	defer scanner.Close()
	block, err := scanner.Next()
	if block == nil {
		return nil, err
	}
	defer block.Release()
	return bytes.Clone(block.Row(0).Key()), nil
}
