// Package window runs window functions over rows that are already in order.
//
// Rows wait in a spool, from the start of the current partition to as far ahead
// as any call has looked. The ends of a frame only ever move forward, so finding
// all frames is one pass, and so is aggregating them: see slider.go.
package window

import (
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// row is what the calls know of the row that they are computing for.
type row struct {
	// position is its place in the current batch, and number its place in the input.
	position, number int
	// Partitions, and groups of peers, are each numbered through the whole input.
	partition, peers           int64
	partitionStart, peersStart int
}

// A call sets out, which has been reset, at the position of each row. The batch has
// the rows' columns. An error in reading other rows is left in the source.
type call func(out *vector.Vector, b *vector.Batch, rows []row) error

type window struct {
	node   *plan.Window
	scope  *expr.Scope
	space  *spill.Space
	layout []expr.ColumnID
	// columns are what the source keeps of each row: the input's, and what the calls need.
	columns stream.Columns
	source  source
	calls   []call
	// step is the most rows to compute at once.
	step int

	current cursor
	last    row
	rows    []row
	results []*vector.Vector
	out     vector.Batch
}

// collectingStep is few, because each result may be as large as its frame.
const collectingStep = 8

// Open yields the rows of input with the results of the node's calls.
func Open(node *plan.Window, input stream.Stream, scope *expr.Scope, space *spill.Space) (stream.Stream, error) {
	w := &window{node: node, scope: scope, space: space, step: vector.BatchSize, last: row{number: -1}}
	w.layout, w.columns, w.current = stream.Layout(node.Input), stream.ColumnsOf(node.Input), w.cursor()
	for _, n := range node.Calls {
		c, err := w.newCall(n)
		if err != nil {
			return nil, err
		}
		if !n.Func.Window && n.Collects() {
			w.step = collectingStep
		}
		w.calls, w.results = append(w.calls, c), append(w.results, vector.New(n.Result.Type))
	}
	return w, w.openSource(input)
}

func (w *window) Next() (*vector.Batch, error) {
	first, ok := w.current.seek(w.last.number + 1)
	if !ok {
		return nil, w.source.err
	}
	if err := w.source.spool.Forget(w.last.partitionStart); err != nil {
		return nil, err
	}
	sel := w.current.batch.Sel[first:]
	w.out.Cols, w.out.Sel = append(w.out.Cols[:0], w.current.batch.Cols...), sel[:min(len(sel), w.step)]
	w.describe(w.out.Sel)
	for i, c := range w.calls {
		w.results[i].Reset(w.out.Span())
		if err := c(w.results[i], &w.out, w.rows); err != nil {
			return nil, err
		}
		if w.source.err != nil {
			return nil, w.source.err
		}
	}
	w.out.Cols = append(w.out.Cols[:len(w.layout)], w.results...)
	return &w.out, w.space.Err()
}

// describe sets rows to the next rows, which are at these positions of the current batch.
func (w *window) describe(sel []int32) {
	w.rows = stream.Sized(w.rows, len(sel))
	r := w.last
	for k, i := range sel {
		r.position, r.number = int(i), r.number+1
		if partition := w.current.partitions[i]; partition != r.partition {
			r.partition, r.partitionStart = partition, r.number
		}
		if peers := w.current.peers[i]; peers != r.peers {
			r.peers, r.peersStart = peers, r.number
		}
		w.rows[k] = r
	}
	w.last = r
}
