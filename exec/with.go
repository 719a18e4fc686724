package exec

import (
	"sync"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/pgerr"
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

func (b *builder) share(n, query plan.Node) *sharedRows {
	s := &sharedRows{spool: b.space(n).NewSpool(plan.Types(query.Columns())), owner: b.ownedChild()}
	s.input = stream.Lazy(func() (stream.Stream, error) { return s.owner.openOne(query) })
	return s
}

func (b *builder) openMaterialize(n *plan.Materialize) (stream.Stream, error) {
	home := b.home(n.Input)
	s, err := once(home, n, func() (*sharedRows, error) { return home.share(n, n.Input), nil })()
	return s.rows(), err
}

func (b *builder) openWith(n *plan.With) ([]stream.Stream, error) {
	s := b.share(n, n.Query)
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
	s.err = pgerr.Guard(func() (err error) {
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
