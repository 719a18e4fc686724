package columnar

import (
	"slices"

	"pghbase/index/columnar/segment"
	"pghbase/internal/expr"
	"pghbase/internal/ranges"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// filter is what a request's Where says about whole segments.
type filter struct {
	columns []column
	// boxes hold every row that passes, and hull is one box around them.
	boxes []ranges.Box
	hull  ranges.Box
	// failures has, for each of the first terms, boxes that hold every row that does not pass it.
	failures [][]ranges.Box
}

// maxBoxes is how many are worth trying on each segment.
const maxBoxes = 64

func newFilter(request *table.Request, columns []column) *filter {
	where := request.Where
	if request.NoPushdown {
		where = nil
	}
	f := &filter{columns: columns, boxes: ranges.Of(where, request.IDs, request.Scope)}
	if len(f.boxes) > 0 {
		f.hull = ranges.Hull(f.boxes)
	}
	if len(f.boxes) > maxBoxes {
		f.boxes = []ranges.Box{f.hull}
	}
	return f
}

// prepareProofs lets proven find terms.
func (f *filter) prepareProofs(request *table.Request) {
	const maxTerms, maxArgs = 64, 64
	for _, term := range expr.Conjuncts(request.Where) {
		if request.NoPushdown || len(f.failures) == maxTerms {
			return
		}
		failing := expr.Predicate(expr.Or, expr.Predicate(expr.Not, term), ranges.MayBeNull(term))
		if len(term.Args) > maxArgs {
			failing = nil
		}
		f.failures = append(f.failures, ranges.Of(failing, request.IDs, request.Scope))
	}
}

// summary describes a column of a segment, even one that it lacks.
func (m *member) summary(c *column) *segment.Summary {
	if s := m.Column(c.ID); s != nil {
		return s
	}
	if c.missing.Null {
		return &segment.Summary{Nulls: m.Rows}
	}
	return &segment.Summary{Distinct: 1, Bounded: true, Min: c.missing, Max: c.missing}
}

// meets reports whether a segment may have a row in one of some boxes.
func (f *filter) meets(m *member, boxes []ranges.Box) bool {
	return slices.ContainsFunc(boxes, func(box ranges.Box) bool {
		for i, set := range box {
			if set != nil && !mayHold(m.summary(&f.columns[i]), m.Rows, set) {
				return false
			}
		}
		return true
	})
}

func mayHold(s *segment.Summary, rows int, set *ranges.Set) bool {
	switch {
	case set.Null && s.Nulls > 0:
		return true
	case s.Nulls == rows:
		return false
	case s.Bounded:
		return len(set.Touching(s.Min, s.Max)) > 0
	}
	return len(set.Intervals) > 0
}

// proven has a bit for each term that all a segment's rows pass.
func (f *filter) proven(m *member) (terms uint64) {
	for i, failure := range f.failures {
		if !f.meets(m, failure) {
			terms |= 1 << i
		}
	}
	return terms
}

// inDictionaries reports whether a segment's dictionaries have values that may pass.
// It reads only their columns, so that the others need not be read in vain.
func (f *filter) inDictionaries(r *cells, m *member) (bool, error) {
	var values [1]*vector.Column
	for i, set := range f.hull {
		s := m.Column(f.columns[i].ID)
		if set == nil || s == nil || !s.Coded || !s.Bounded || set.Null && s.Nulls > 0 {
			continue
		}
		if err := r.load(m, f.columns[i:i+1], values[:]); err != nil {
			return false, err
		}
		if dict := values[0].Dict; dict != nil && !set.HasOneOf(dict.Len(), func(i int) types.Datum { return dict.Get(i) }) {
			return false, nil
		}
	}
	return true, nil
}
