package exec

import (
	"pghbase/exec/keys"
	"pghbase/exec/stream"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// sieve drops a scan's rows whose value in one column is no key of a hash join above,
// before the filter and the joins in between have spent anything on them.
type sieve struct {
	column int
	keys   *keys.Bitmap
	// tried and passed count rows, and rest is how many batches to let by untried.
	tried, passed, rest int
	sel                 []int32
}

// sieves returns those that the joins above a scan can give it.
func (b *builder) sieves(n *plan.Scan) (all []sieve) {
	for _, narrowing := range n.Narrowed {
		join := b.bound(narrowing.Join)
		if join == nil || join.keyBitmap == nil || b.Options.NoPushdown {
			continue
		}
		column := stream.Place(narrowing.Value.Unlabelled(), plan.IDs(n.Cols))
		if keys := join.keyBitmap(narrowing.Key); keys != nil && column >= 0 && n.Cols[column].Type.Kind() == narrowing.Value.Type.Kind() {
			all = append(all, sieve{column: column, keys: keys})
		}
	}
	return all
}

// sift passes a stream through copies of some sieves.
func sift(input stream.Stream, sieves []sieve) stream.Stream {
	for _, s := range sieves {
		input = stream.Select(input, s.choose)
	}
	return input
}

// choose takes a rest whenever it has dropped too few rows to pay its way.
func (s *sieve) choose(b *vector.Batch) ([]int32, error) {
	const trialRows, restBatches = 4 * vector.BatchSize, 64
	if s.rest > 0 {
		s.rest--
		return b.Sel, nil
	}
	sel := s.keys.Select(&s.sel, b.Cols[s.column], b.Sel)
	if s.tried, s.passed = s.tried+b.Len(), s.passed+len(sel); s.tried >= trialRows {
		if s.passed > s.tried/8*7 {
			s.rest = restBatches
		}
		s.tried, s.passed = 0, 0
	}
	return sel, nil
}
