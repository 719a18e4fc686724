package exec

import (
	"pghbase/exec/keys"
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// recursion runs one round at a time, as its rows are asked for.
type recursion struct {
	node *plan.Recursive
	// seen is set if repeated rows are dropped.
	seen *keys.Set
	// queue has the rows yielded so far. The step has been given those before taken.
	queue  *spill.Spool
	reader *spill.Reader
	taken  int
	// begun is what had been taken when the round began.
	begun  int
	seeded bool
	// rowwise says that the step treats each row of the work table on its own. It may
	// then go straight on to the rows that it has made, and need not open again.
	rowwise bool
}

func (b *builder) openRecursive(n *plan.Recursive) stream.Stream {
	space, columns := b.space(n), plan.Types(n.Cols)
	r := &recursion{node: n, begun: -1, queue: space.NewSpool(columns), rowwise: isRowwise(n)}
	r.reader = r.queue.Reader()
	if n.Distinct {
		r.seen = keys.NewSet(columns, space)
	}
	return b.sequence(r.openRound)
}

func isRowwise(r *plan.Recursive) bool {
	readers := 0
	walk(r.Step, func(node plan.Node) {
		if shared, ok := node.(*plan.Shared); ok && shared.Of == r {
			readers++
		}
	})
	for node := r.Step; readers == 1; node = *node.Inputs()[0] {
		switch n := node.(type) {
		case *plan.Filter, *plan.Project, *plan.Expand:
		case *plan.Join:
			if n.Method == plan.Merge || n.MarksRight() || plan.Volatile(n.Right) {
				return false
			}
		case *plan.Shared:
			return n.Of == r
		default:
			return false
		}
	}
	return false
}

func (r *recursion) openRound(b *builder) (stream.Stream, error) {
	node := r.node.Seed
	if r.seeded {
		// A step that ended without reading a row, as a join with an empty table does, has none to make.
		if r.taken == r.queue.Len() || r.taken == r.begun {
			return nil, nil
		}
		r.begun = r.taken
		node, b.repeats = r.node.Step, true
		b.binding = binding{node: r.node, rows: func() stream.Stream { return stream.Func(r.take) }}
		if !r.rowwise {
			// The step may read its work table often, and from other goroutines.
			last := b.space(r.node).NewSpool(plan.Types(r.node.Cols))
			if err := stream.Drain(b.rows(), func(b *vector.Batch) error { return last.Append(b.Cols, b.Sel) }); err != nil {
				return nil, err
			}
			b.rows = func() stream.Stream { return last.Reader() }
		}
	}
	r.seeded = true
	rows, err := b.openOne(node)
	return stream.Select(rows, r.keep), err
}

// take removes rows from the queue.
func (r *recursion) take() (*vector.Batch, error) {
	b, err := r.reader.Next()
	if b == nil || err != nil {
		return nil, err
	}
	r.taken += b.Len()
	return b, r.queue.Forget(r.taken)
}

// keep returns the rows to yield, and adds them to the queue.
func (r *recursion) keep(b *vector.Batch) (sel []int32, err error) {
	if sel = b.Sel; r.seen != nil {
		if sel, err = r.seen.Add(b.Cols, sel); err != nil {
			return nil, err
		}
	}
	return sel, r.queue.Append(b.Cols, sel)
}
