package exec

import (
	"slices"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// wholeTransaction reports whether n is all that its transaction does, so that
// nothing else can fail once it has written. It returns what RETURNING computes.
func (b *builder) wholeTransaction(n *plan.Modify) (returning []*expr.Expr, ok bool) {
	root := b.top
	if p, isProject := root.(*plan.Project); isProject {
		root, returning = p.Input, p.Values
	}
	return returning, b.Txn.Single && root == n && !slices.ContainsFunc(returning, (*expr.Expr).Volatile)
}

// flusher runs a Modify that is a whole transaction, in rounds. Each writes its
// rows and flushes them. Those that someone else changed first are read again,
// checked again and go to the next round, much as under PostgreSQL's READ COMMITTED.
// Nothing is yielded before the last round, so counts and RETURNING are true.
type flusher struct {
	*modifier
	space *spill.Space
	// columns are those of a round's spool: the input's, New, and the row's number.
	columns []types.Type
	numbers *vector.Vector
	// returning is evaluated before each flush, only to find its errors in time.
	returning *stream.Projection

	rounds []*pass
	count  int
}

// pass holds the rows that one round changed, if they may be needed again.
type pass struct {
	spool *spill.Spool
	stale []int64
}

func (b *builder) modifyAndFlush(m *modifier, input stream.Stream, returning []*expr.Expr) (_ stream.Stream, err error) {
	n := m.node
	f := &flusher{modifier: m, space: b.space(n), numbers: vector.New(types.Int8.Type())}
	f.columns = slices.Concat(plan.Types(n.Input.Columns()), plan.Types(n.New), []types.Type{f.numbers.Type})
	if f.returning, err = stream.NewProjection(returning, plan.IDs(n.Columns()), b.scope); err != nil {
		return nil, err
	}
	for write := f.writeFresh; input != nil; write = f.writeStale {
		if input, err = f.runRound(input, write); err != nil {
			return nil, m.writer.Interrupted(err)
		}
	}
	return f.results(), nil
}

// runRound writes some rows, and returns those that have to go again, or nil.
func (f *flusher) runRound(rows stream.Stream, write func(*vector.Batch, *pass) error) (_ stream.Stream, err error) {
	r := new(pass)
	if err := stream.Drain(rows, func(b *vector.Batch) error { return write(b, r) }); err != nil || r.spool == nil {
		// With nothing to work out again, the commit that follows does as well.
		return nil, err
	}
	if r.stale, err = f.writer.Flush(); err != nil {
		return nil, err
	}
	f.rounds, f.count = append(f.rounds, r), f.count-len(r.stale)
	if len(r.stale) == 0 {
		return nil, nil
	}
	return r.replay(true), nil
}

// replay yields the round's stale rows, or the others.
func (r *pass) replay(stale bool) stream.Stream {
	return stream.Select(r.spool.Reader(), func(b *vector.Batch) ([]int32, error) {
		numbers := b.Cols[len(b.Cols)-1].Ints
		return those(b.Sel, func(i int32) bool {
			_, found := slices.BinarySearch(r.stale, numbers[i])
			return found == stale
		}), nil
	})
}

func (f *flusher) writeFresh(b *vector.Batch, r *pass) error {
	changed, err := f.apply(b)
	if err != nil {
		return err
	}
	return f.keep(b, changed, r)
}

// keep counts the rows of b that changed the table, and spools them if need be.
func (f *flusher) keep(b, changed *vector.Batch, r *pass) error {
	f.count += changed.Len()
	if changed.Len() == 0 || !f.conditional && len(f.node.New) == 0 {
		return nil
	}
	if _, err := f.returning.Eval(changed); err != nil {
		return err
	}
	f.numbers.Reset(changed.Span())
	for _, i := range changed.Sel {
		f.numbers.Ints[i] = f.first + int64(i)
	}
	if r.spool == nil {
		r.spool = f.space.NewSpool(f.columns)
	}
	return r.spool.Append(slices.Concat(b.Cols, f.written.Cols, []*vector.Vector{f.numbers}), changed.Sel)
}

func (f *flusher) writeStale(spooled *vector.Batch, r *pass) error {
	b := &vector.Batch{Cols: slices.Clone(spooled.Cols[:len(f.layout)]), Sel: spooled.Sel}
	changed, err := f.reapply(b)
	if err != nil {
		return err
	}
	return f.keep(b, changed, r)
}

// results yields each row that changed the table.
func (f *flusher) results() stream.Stream {
	if len(f.node.New) == 0 {
		return stream.Func(func() (*vector.Batch, error) {
			n := min(f.count, vector.BatchSize)
			if f.count -= n; n == 0 {
				return nil, nil
			}
			return &vector.Batch{Sel: vector.All(n)}, nil
		})
	}
	rows := stream.Chain(func() (stream.Stream, error) {
		if len(f.rounds) == 0 {
			return nil, nil
		}
		r := f.rounds[0]
		f.rounds = f.rounds[1:]
		return r.replay(false), nil
	})
	return stream.Func(func() (*vector.Batch, error) {
		b, err := rows.Next()
		if b == nil || err != nil {
			return nil, f.writer.Interrupted(err)
		}
		return &vector.Batch{Cols: b.Cols[:len(b.Cols)-1], Sel: b.Sel}, nil
	})
}
