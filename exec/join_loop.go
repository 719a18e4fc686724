package exec

import (
	"maps"

	"pghbase/exec/join"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// loopJoin opens the right side once for each left row, whose columns are then outer ones.
type loopJoin struct {
	node   *plan.Join
	left   stream.Stream
	layout []expr.ColumnID
	// batch is the left rows, of which pending have yet to be joined.
	batch   *vector.Batch
	pending []int32

	// row is the current left row, and right its partners, or nil after the last that is needed.
	row     int
	right   stream.Stream
	matches int
	// own has vectors for both sides: the left row repeated, and nulls.
	own, out *vector.Batch
}

func (b *builder) openLoopJoin(n *plan.Join) ([]stream.Stream, error) {
	return b.openEach(n.Left, func(left stream.Stream) (stream.Stream, error) {
		l := &loopJoin{node: n, left: left, layout: stream.Layout(n.Left), out: new(vector.Batch)}
		l.own = vector.NewBatch(plan.Types(n.Columns()))
		return b.sequence(l.openRow), nil
	})
}

func (l *loopJoin) openRow(b *builder) (_ stream.Stream, err error) {
	if len(l.pending) == 0 {
		if l.batch, err = l.left.Next(); l.batch == nil || err != nil {
			return nil, err
		}
		l.pending = l.batch.Sel
	}
	l.row, l.pending, l.matches = int(l.pending[0]), l.pending[1:], 0
	b.bindOuter(l.layout, l.batch.Cols, l.row)
	if l.right, err = b.openOne(l.node.Right); err != nil {
		return nil, err
	}
	l.right, err = stream.Filter(l.right, l.node.On, stream.Layout(l.node.Right), b.scope)
	return l, err
}

// bindOuter adds the values at one position to the outer columns of a new builder.
func (b *builder) bindOuter(ids []expr.ColumnID, cols []*vector.Vector, position int) {
	outer := make(map[expr.ColumnID]types.Datum, len(b.scope.Outer)+len(ids))
	maps.Copy(outer, b.scope.Outer)
	for i, id := range ids {
		outer[id] = cols[i].Get(position)
	}
	b.scope.Outer, b.repeats = outer, true
}

// Next yields the rows for the current left row.
func (l *loopJoin) Next() (*vector.Batch, error) {
	if l.right == nil {
		return nil, nil
	}
	partners, err := l.right.Next()
	if err != nil {
		return nil, err
	}
	kind, nulls := l.node.Kind, l.own.Cols[len(l.layout):]
	if partners == nil || kind == plan.Semi || kind == plan.Anti {
		l.right = nil
		if l.matches > 0 || kind == plan.Inner || (partners != nil) != (kind == plan.Semi) {
			return nil, nil
		}
		for _, v := range nulls {
			v.Fill(1, types.Null)
		}
		return l.beside(nulls, vector.All(1)), nil
	}
	if l.matches += partners.Len(); l.matches > 1 && kind == plan.Single {
		return nil, join.ErrManyRows
	}
	return l.beside(partners.Cols, partners.Sel), nil
}

func (l *loopJoin) beside(right []*vector.Vector, sel []int32) *vector.Batch {
	left := l.own.Cols[:len(l.layout)]
	for i, v := range left {
		v.Fill(vector.Span(sel), l.batch.Cols[i].Get(l.row))
	}
	l.out.Cols, l.out.Sel = append(append(l.out.Cols[:0], left...), right...), sel
	return l.out
}
