package exec

import (
	"slices"

	"pghbase/exec/keys"
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// candidates are the rows of an uncorrelated ANY, shared by all who evaluate it.
type candidates struct {
	// all is what operands are tested against one by one. If the subquery is
	// hashable that is only for operands with a null; the others look in set, which
	// has the rows with no null, and then in partial, which has the rest.
	all, partial *spill.Spool
	set          *keys.Set
}

func (b *builder) loadCandidates(s *plan.Subquery) (*candidates, error) {
	space, columns := b.space(s.Root), plan.Types(s.Root.Columns())
	c := &candidates{all: space.NewSpool(columns), partial: space.NewSpool(columns)}
	if s.Hashable {
		c.set = keys.NewSet(plan.Types(s.Operands), space)
	}
	below := b.child()
	defer below.close()
	rows, err := below.openOne(s.Root)
	if err != nil {
		return nil, err
	}
	var scratch, rest []int32
	return c, stream.Drain(rows, func(batch *vector.Batch) error {
		if !s.Hashable {
			return c.all.Append(batch.Cols, batch.Sel)
		}
		whole := stream.NotNull(&scratch, batch.Cols[:len(s.Operands)], batch.Sel)
		if _, err := c.set.Add(batch.Cols, whole); err != nil {
			return err
		}
		rest = stream.Without(rest[:0], batch.Sel, whole)
		if err := keepCandidates(c.partial, batch, rest, len(s.Operands)); err != nil {
			return err
		}
		return keepCandidates(c.all, batch, batch.Sel, len(s.Operands))
	})
}

// keepCandidates keeps rows that can only make the answer null. With one operand, any one of them does.
func keepCandidates(to *spill.Spool, batch *vector.Batch, sel []int32, operands int) error {
	if operands == 1 {
		sel = sel[:min(len(sel), 1-to.Len())]
	}
	return to.Append(batch.Cols, sel)
}

// anyTester evaluates an uncorrelated ANY for one goroutine.
type anyTester struct {
	test *expr.Program
	// pair has the operands and then a batch of candidates.
	operands []*vector.Vector
	pair     vector.Batch
	// all and partial test operands against those candidates.
	all, partial function.Kernel
	lookup       *keys.Lookup
	hasPartial   bool
	whole, rest  []int32
}

func (b *builder) uncorrelatedAny(s *plan.Subquery) (_ function.Kernel, err error) {
	home := b.home(s.Root)
	load := once(home, s, func() (*candidates, error) { return home.loadCandidates(s) })
	t := &anyTester{operands: vector.NewBatch(plan.Types(s.Operands)).Cols}
	t.test, err = expr.Compile(s.Test, slices.Concat(plan.IDs(s.Operands), stream.Layout(s.Root)), b.scope)
	return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		if t.all == nil && len(sel) > 0 {
			c, err := load()
			if err != nil {
				return err
			}
			t.all, t.partial = b.testEach(t, c.all, s), b.testEach(t, c.partial, s)
			if t.hasPartial = c.partial.Len() > 0; c.set != nil {
				t.lookup = c.set.Lookup(plan.Types(s.Operands))
			}
		}
		return t.eval(out, args, sel)
	}, err
}

// testEach returns a kernel that tests each row of operands against the rows of a spool.
func (b *builder) testEach(t *anyTester, rows *spill.Spool, s *plan.Subquery) function.Kernel {
	reader := rows.Reader()
	answer := func(args []*vector.Vector, position int) (types.Datum, error) {
		reader.Rewind()
		return anyOf(reader, func(batch *vector.Batch) (*vector.Vector, error) {
			for i, v := range t.operands {
				v.Fill(batch.Span(), args[i].Get(position))
			}
			t.pair.Cols, t.pair.Sel = append(append(t.pair.Cols[:0], t.operands...), batch.Cols...), batch.Sel
			return t.test.Eval(&t.pair)
		})
	}
	if rows.Len() <= 1 || s.Test.Volatile() {
		return rowByRow(answer)
	}
	return rowByRow(b.memoised(answer))
}

func (t *anyTester) eval(out *vector.Vector, args []*vector.Vector, sel []int32) error {
	if len(sel) == 0 {
		return nil
	}
	if t.lookup == nil {
		return t.all(out, args, sel)
	}
	whole := stream.NotNull(&t.whole, args, sel)
	absent, err := t.lookup.Absent(args, whole)
	if err != nil {
		return err
	}
	for _, i := range whole {
		out.Ints[i] = 1
	}
	for _, i := range absent {
		out.Ints[i] = 0
	}
	if t.hasPartial {
		if err := t.partial(out, args, absent); err != nil {
			return err
		}
	}
	t.rest = stream.Without(t.rest[:0], sel, whole)
	return t.all(out, args, t.rest)
}
