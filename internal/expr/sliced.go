package expr

import "pghbase/internal/vector"

// maxCells bounds a program's nodes times the positions that it works on at once.
// Each node has a vector, so an OR of thousands of terms would otherwise take
// hundreds of megabytes.
const maxCells = 128 << 10

// slicer feeds a large program a few rows at a time.
type slicer struct {
	rows int
	// used lists the columns that the program reads; part holds a slice of each.
	used []int
	part columns
	out  vector.Vector
	hits []int32
}

// newSlicer returns nil for a program that can take whole batches.
func newSlicer(root *node, width int) *slicer {
	nodes := root.count(nil)
	if nodes*vector.BatchSize <= maxCells {
		return nil
	}
	s := &slicer{rows: max(maxCells/nodes, 1), part: make(columns, width), out: vector.Vector{Type: root.expr.Type}}
	root.count(func(column int, e *Expr) {
		if s.part[column] == nil {
			s.used, s.part[column] = append(s.used, column), vector.New(e.Type)
		}
	})
	return s
}

// count returns how many nodes there are, and reports those that read a column.
func (n *node) count(reads func(column int, e *Expr)) int {
	if n.op == Column && reads != nil {
		reads(n.column, n.expr)
	}
	nodes := 1
	for i := range n.args {
		nodes += n.args[i].count(reads)
	}
	return nodes
}

// each moves some of b's rows to the first positions of s.part, and calls do
// with where they were, until all have had their turn.
func (s *slicer) each(b *vector.Batch, do func(positions []int32) error) error {
	for sel := b.Sel; len(sel) > 0; {
		positions := sel[:min(s.rows, len(sel))]
		for _, column := range s.used {
			s.part[column].Gather(b.Cols[column], positions)
		}
		if err := do(positions); err != nil {
			return err
		}
		sel = sel[len(positions):]
	}
	return nil
}

func (s *slicer) eval(root *node, b *vector.Batch) (*vector.Vector, error) {
	s.out.Reset(b.Span())
	return &s.out, s.each(b, func(positions []int32) error {
		v, err := root.eval(s.part, vector.All(len(positions)))
		for i := 0; i < len(positions) && err == nil; i++ {
			s.out.Set(int(positions[i]), v.Get(i))
		}
		return err
	})
}

func (s *slicer) filter(root *node, b *vector.Batch) ([]int32, error) {
	s.hits = s.hits[:0]
	err := s.each(b, func(positions []int32) error {
		hits, err := root.filter(s.part, vector.All(len(positions)))
		for _, i := range hits {
			s.hits = append(s.hits, positions[i])
		}
		return err
	})
	return s.hits, err
}
