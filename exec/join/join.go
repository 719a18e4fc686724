// Package join is the hash join, of every kind.
//
// The right side is held in a Table, which each stream of the left side probes.
// If it does not fit, both sides go to partitions on disk that are joined pair by
// pair, and split again if need be. A partition that splitting does not shrink,
// because most of its rows have one key, is held a block at a time instead.
package join

import (
	"slices"

	"pghbase/exec/keys"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// Join is what a Join node asks of a hash join. It does not change.
type Join struct {
	node        *plan.Join
	scope       *expr.Scope
	left, right side
	keyTypes    []types.Type
	// strict lists the keys that a null never equals.
	strict []int
	// layout is the columns of both sides, and tested the places of those that On reads.
	layout []expr.ColumnID
	tested []int
}

// side is a side's rows as they are held and spilled: its columns, and then the
// keys that are not among those.
type side struct {
	layout []expr.ColumnID
	stream.Columns
	keys []int
}

// New prepares a join.
func New(node *plan.Join, scope *expr.Scope) *Join {
	j := &Join{node: node, scope: scope}
	j.left = side{layout: stream.Layout(node.Left), Columns: stream.ColumnsOf(node.Left)}
	j.right = side{layout: stream.Layout(node.Right), Columns: stream.ColumnsOf(node.Right)}
	for i, key := range node.Keys {
		j.left.keys = append(j.left.keys, j.left.Add(key.Left))
		j.right.keys = append(j.right.keys, j.right.Add(key.Right))
		j.keyTypes = append(j.keyTypes, key.Right.Type)
		if !key.NullsEqual {
			j.strict = append(j.strict, i)
		}
	}
	j.layout = slices.Concat(j.left.layout, j.right.layout)
	node.On.Walk(func(e *expr.Expr) {
		if at := stream.Place(e, j.layout); at >= 0 && !slices.Contains(j.tested, at) {
			j.tested = append(j.tested, at)
		}
	})
	return j
}

func (j *Join) is(kinds ...plan.JoinKind) bool { return slices.Contains(kinds, j.node.Kind) }

// padsLeft reports whether a left row with no match is yielded beside nulls.
func (j *Join) padsLeft() bool { return j.is(plan.Left, plan.Full, plan.Single) }

// KeepsLeft reports whether a left row with no match is yielded.
func (j *Join) KeepsLeft() bool { return j.padsLeft() || j.is(plan.Anti) }

// keepsRight reports whether a right row with no match is yielded.
func (j *Join) keepsRight() bool { return j.is(plan.Right, plan.Full, plan.RightAnti) }

// keySuffices reports whether all that matters of the right side is which keys it has.
func (j *Join) keySuffices() bool { return j.node.On == nil && j.is(plan.Semi, plan.Anti) }

// prepare yields a side's rows with their keys.
func (j *Join) prepare(s *side, input stream.Stream) (stream.Stream, error) {
	if len(s.Values) == len(s.layout) {
		return input, nil
	}
	return stream.ProjectPending(input, s.Values, s.layout, j.scope)
}

// keyer encodes the keys of one side's rows for one goroutine.
type keyer struct {
	places  []int
	encoder *keys.Encoder
	cols    []*vector.Vector
}

func (j *Join) newKeyer(s *side) keyer {
	return keyer{places: s.keys, encoder: keys.NewEncoder(j.keyTypes)}
}

func (k *keyer) encode(b *vector.Batch) *keys.Keys {
	k.cols = stream.Pick(k.cols[:0], b.Cols, k.places)
	return k.encoder.Encode(k.cols, b.Sel)
}

// ErrManyRows is the error of a second row where a scalar subquery allows one.
var ErrManyRows = pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
