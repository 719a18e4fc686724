package exec

import (
	"sync"

	"pghbase/exec/keys"
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// sharedRows runs a query once, as far as the furthest of its readers has got.
type sharedRows struct {
	mu    sync.Mutex
	spool *spill.Spool
	// input, which owner opens, is nil after its end or after err.
	owner *builder
	input stream.Stream
	err   error
}

func (b *builder) openWith(n *plan.With) ([]stream.Stream, error) {
	s := &sharedRows{spool: b.space(n).NewSpool(plan.Types(n.Query.Columns())), owner: b.ownedChild()}
	s.input = stream.Lazy(func() (stream.Stream, error) { return s.owner.openOne(n.Query) })
	for n.Writes && s.input != nil {
		s.advance()
	}
	if s.err != nil {
		return nil, s.err
	}
	body := b.ownedChild()
	body.binding = binding{node: n, rows: s.rows}
	return body.open(n.Body)
}

func (s *sharedRows) advance() {
	var b *vector.Batch
	s.err = guard(func() (err error) {
		if b, err = s.input.Next(); b == nil || err != nil {
			return err
		}
		return s.spool.Append(b.Cols, b.Sel)
	})
	if b == nil || s.err != nil {
		s.input = nil
		s.owner.close()
	}
}

func (s *sharedRows) rows() stream.Stream {
	reader := s.spool.Reader()
	return stream.Func(func() (*vector.Batch, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for s.err == nil {
			if b, err := reader.Next(); b != nil || err != nil || s.input == nil {
				return b, err
			}
			s.advance()
		}
		return nil, s.err
	})
}

// recursion runs one round at a time, as its rows are asked for.
type recursion struct {
	node  *plan.Recursive
	owner *builder
	// seen is set if repeated rows are dropped.
	seen *keys.Set
	// last has the rows of the round before, and next those of this one.
	last, next round
}

type round struct {
	owner *builder
	rows  *spill.Spool
}

func (r round) close() {
	if r.owner != nil {
		r.owner.close()
	}
}

func (b *builder) openRecursive(n *plan.Recursive) stream.Stream {
	r := &recursion{node: n, owner: b}
	if n.Distinct {
		r.seen = keys.NewSet(plan.Types(n.Cols), b.space(n))
	}
	b.onClose(func() { r.last.close(); r.next.close() })
	return b.sequence(r.openRound)
}

func (r *recursion) openRound(b *builder) (stream.Stream, error) {
	r.last.close()
	r.last, r.next = r.next, round{owner: r.owner.child()}
	r.next.rows = r.next.owner.space(r.node).NewSpool(plan.Types(r.node.Cols))
	node := r.node.Seed
	if last := r.last.rows; last != nil {
		if last.Len() == 0 {
			return nil, nil
		}
		node, b.repeats = r.node.Step, true
		b.binding = binding{node: r.node, rows: func() stream.Stream { return last.Reader() }}
	}
	rows, err := b.openOne(node)
	return stream.Select(rows, r.keep), err
}

// keep returns the rows to yield, and saves them for the next round.
func (r *recursion) keep(b *vector.Batch) (sel []int32, err error) {
	if sel = b.Sel; r.seen != nil {
		if sel, err = r.seen.Add(b.Cols, sel); err != nil {
			return nil, err
		}
	}
	return sel, r.next.rows.Append(b.Cols, sel)
}
