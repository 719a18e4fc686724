// Package sorter puts any number of rows in order within a memory budget.
//
// Rows that tie stay in the order in which one sorter was given them.
package sorter

import (
	"cmp"
	"slices"

	"pghbase/exec/keys"
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Key orders rows by one of their columns.
type Key struct {
	Column           int
	Desc, NullsFirst bool
}

// All is the top of a sorter that must yield every row.
const All = -1

// Sorter collects the rows of one goroutine.
type Sorter struct {
	space   *spill.Space
	account *spill.Account
	// types has the columns of the rows, and then the normal form of those keys
	// that need one. Those are what order names.
	types []types.Type
	order order
	top   int

	normalizer *keys.Normalizer
	// abnormal lists the columns that the normalizer takes.
	abnormal     []int
	cols, inputs []*vector.Vector
	sel          []int32

	held []*vector.Vector
	rows int
	// bound, once there are top rows, is the last of them. Only a row before it is kept.
	bound []*vector.Vector
	runs  []*spill.Spool
	radix radix
	// finished are the runs that Merge reads.
	finished []stream.Stream
}

// New returns a sorter by at least one key, of which only the first top rows are needed.
func New(space *spill.Space, columns []types.Type, by []Key, top int) *Sorter {
	s := &Sorter{space: space, account: space.Account(), types: slices.Clone(columns), order: slices.Clone(by), top: top}
	var abnormal []types.Type
	for i, key := range by {
		if t := columns[key.Column]; !keys.IsNormal(t) {
			s.order[i].Column = len(s.types)
			s.types = append(s.types, keys.NormalType(t))
			s.abnormal, abnormal = append(s.abnormal, key.Column), append(abnormal, t)
		}
	}
	s.normalizer = keys.NewNormalizer(abnormal)
	s.held = vector.NewBatch(s.types).Cols
	return s
}

// Add copies the selected rows.
func (s *Sorter) Add(cols []*vector.Vector, sel []int32) error {
	s.inputs = s.inputs[:0]
	for _, c := range s.abnormal {
		s.inputs = append(s.inputs, cols[c])
	}
	s.cols = append(append(s.cols[:0], cols...), s.normalizer.Normal(s.inputs, sel)...)
	if s.bound != nil {
		s.sel = s.order.before(s.sel[:0], s.cols, sel, s.bound)
		sel = s.sel
	}
	for i, v := range s.held {
		v.Append(s.cols[i], sel)
	}
	s.rows += len(sel)
	if s.top != All && s.rows/2 >= max(s.top, vector.BatchSize/4) {
		s.keepTop()
	}
	if err := s.account.Hold(spill.Footprint(s.held) + s.rows*sortBytesPerRow); err != nil || !s.account.Over() {
		return err
	}
	return s.spill()
}

// sorted returns the numbers of the held rows that are needed, in order.
func (s *Sorter) sorted() []int32 {
	rows := s.radix.sort(s.held, s.order, s.rows)
	if s.top != All && len(rows) >= s.top {
		if rows = rows[:s.top]; s.top > 0 {
			keys.Remember(&s.bound, s.held, rows[s.top-1])
		}
	}
	return rows
}

func (s *Sorter) keepTop() {
	rows, kept := s.sorted(), vector.NewBatch(s.types).Cols
	for i, v := range kept {
		v.Append(s.held[i], rows)
	}
	s.held, s.rows = kept, len(rows)
}

// spill writes the held rows to disk as a sorted run.
func (s *Sorter) spill() error {
	run := s.space.NewDiskSpool(s.types)
	if err := run.Append(s.held, s.sorted()); err != nil {
		return err
	}
	s.runs = append(s.runs, run)
	// The next run can use the same buffers, unless they are what made this one short.
	if s.rows < cap(s.held[0].Nulls)/2 {
		s.release()
	}
	for _, v := range s.held {
		clear(v.Bytes)
		v.Reset(0)
	}
	s.rows, s.radix = 0, radix{}
	return cmp.Or(run.Seal(), s.account.Hold(spill.Footprint(s.held)))
}

func (s *Sorter) release() {
	s.held, s.radix = vector.NewBatch(s.types).Cols, radix{}
	s.account.Release()
}

// Finish ends the input, and sorts what is held.
func (s *Sorter) Finish() error {
	if len(s.runs) == 0 {
		s.finished = []stream.Stream{s.heldRun()}
		return nil
	}
	// The merge needs the memory, and so may whatever reads it.
	if err := s.spill(); err != nil {
		return err
	}
	s.release()
	err := s.reduceRuns()
	s.finished = readers(s.runs)
	return err
}

func (s *Sorter) heldRun() stream.Stream {
	rows, out := s.sorted(), vector.NewBatch(s.types)
	s.radix = radix{}
	return stream.Func(func() (*vector.Batch, error) {
		n := min(len(rows), vector.BatchSize)
		if n == 0 {
			s.release()
			return nil, nil
		}
		for i, v := range out.Cols {
			v.Gather(s.held[i], rows[:n])
		}
		rows, out.Sel = rows[n:], vector.All(n)
		return out, s.space.Err()
	})
}

// reduceRuns merges neighbouring runs until a chunk of each fits in a small part of the budget.
func (s *Sorter) reduceRuns() error {
	fanIn := max(16, int(s.space.Limit)/s.space.ChunkBytes()/8)
	for len(s.runs) > fanIn {
		var longer []*spill.Spool
		for group := range slices.Chunk(s.runs, fanIn) {
			run := s.space.NewDiskSpool(s.types)
			err := stream.Drain(s.merge(readers(group)), func(b *vector.Batch) error { return run.Append(b.Cols, b.Sel) })
			if err != nil {
				return err
			}
			if err := run.Seal(); err != nil {
				return err
			}
			longer = append(longer, run)
		}
		s.runs = longer
	}
	return nil
}

func readers(runs []*spill.Spool) []stream.Stream {
	streams := make([]stream.Stream, len(runs))
	for i, run := range runs {
		streams[i] = run.Reader()
	}
	return streams
}
