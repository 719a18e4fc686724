package window

import (
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// span is the rows with numbers from start up to end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// pieces is a frame: the rows before what it excludes, the current row if that is
// let back in, and the rows after. From row to row, no piece moves back.
type pieces [3]span

func (p *pieces) len() int { return p[0].len() + p[1].len() + p[2].len() }

// frame finds the frame of each row in turn.
type frame struct {
	start, end, peersEnd *bound
	exclude              plan.Exclusion
}

func (w *window) newFrame(node *plan.Frame) (_ *frame, err error) {
	f := &frame{exclude: node.Exclude, peersEnd: w.peersEnd()}
	if f.start, err = w.newBound(node.Unit, node.Start, false); err != nil {
		return nil, err
	}
	f.end, err = w.newBound(node.Unit, node.End, true)
	return f, err
}

// begin comes before the rows of each batch.
func (f *frame) begin(b *vector.Batch) error {
	if err := f.start.begin(b); err != nil {
		return err
	}
	return f.end.begin(b)
}

func (f *frame) of(r *row) pieces {
	start := f.start.find(r)
	end := max(start, f.end.find(r))
	if f.exclude == plan.ExcludeNothing {
		return pieces{{start, end}}
	}
	clamp := func(n int) int { return min(max(n, start), end) }
	gap := span{r.number, r.number + 1}
	if f.exclude != plan.ExcludeCurrentRow {
		gap = span{r.peersStart, f.peersEnd.find(r)}
	}
	p := pieces{{start, clamp(gap.start)}, {}, {clamp(gap.end), end}}
	if f.exclude == plan.ExcludeTies {
		p[1] = span{clamp(r.number), clamp(r.number + 1)}
	}
	return p
}
