package exec

import (
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// emptyRow is the input of a SELECT that has no FROM.
var emptyRow = &vector.Batch{Sel: vector.All(1)}

func (b *builder) openValues(n *plan.Values) stream.Stream {
	if len(n.Cols) == 0 && len(n.Rows) == 1 {
		return stream.Of(emptyRow)
	}
	rows, out := n.Rows, vector.NewBatch(plan.Types(n.Cols))
	return stream.Func(func() (_ *vector.Batch, err error) {
		if len(rows) == 0 {
			return nil, nil
		}
		out.Reset(min(len(rows), vector.BatchSize))
		for i, row := range rows[:out.Len()] {
			for c, e := range row {
				d := e.Value
				if e.Op == expr.Param {
					d = b.Params[e.Index]
				} else if e.Op != expr.Const {
					if d, err = expr.Value(e, b.scope); err != nil {
						return nil, err
					}
				}
				out.Cols[c].Set(i, d)
			}
		}
		rows = rows[out.Len():]
		return out, spill.Cancelled(b.ctx)
	})
}

func (b *builder) openFilter(n *plan.Filter) ([]stream.Stream, error) {
	layout := stream.Layout(n.Input)
	return wrapEach(func(s stream.Stream) (stream.Stream, error) {
		return stream.Filter(s, n.Where, layout, b.scope)
	})(b.openPending(n.Input))
}

func (b *builder) openProject(n *plan.Project) ([]stream.Stream, error) {
	layout := stream.Layout(n.Input)
	return wrapEach(func(s stream.Stream) (stream.Stream, error) {
		return stream.ProjectPending(s, n.Values, layout, b.scope)
	})(b.openPending(n.Input))
}

func (b *builder) openAppend(n *plan.Append) stream.Stream {
	parts := n.Parts
	return b.sequence(func(c *builder) (stream.Stream, error) {
		if len(parts) == 0 {
			return nil, nil
		}
		part := parts[0]
		parts = parts[1:]
		return c.openOne(part)
	})
}
