package session

import (
	"slices"

	"pghbase/internal/pgerr"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// sink takes the selected positions of some vectors. Rows that are passed over have a nil one.
type sink func(vectors []*vector.Vector, sel []int32) error

// fetch runs the FETCH or MOVE of p. If the client has limited the rows of one
// Execute, they wait in p.
func (s *Session) fetch(p *Portal, f *plan.Fetch, limited bool) (count int64, err error) {
	c, err := s.cursor(f.Cursor)
	switch {
	case err != nil:
		return 0, err
	case c.failed || c == p || c.Columns == nil || !c.isQuery():
		return 0, cannotRun(c)
	case !slices.EqualFunc(s.fetchFields(f), p.planned.fields, sameField):
		return 0, errResultChanged
	}
	out := s.toClient(p)
	if limited && !f.Move {
		waiting := s.spool(nil, p.planned.fields)
		p.rows, out = waiting, waiting.rows.Append
	}
	err = s.running(c, func() (err error) {
		if !c.started {
			s.tx.txn.Single = false
			c.started, err = true, s.start(c)
		}
		if err == nil {
			count, err = c.move(f, out)
		}
		return err
	})
	return count, err
}

func (p *Portal) isQuery() bool {
	_, query := p.planned.Command.(*plan.Query)
	return query || p.declared != nil
}

func cannotRun(p *Portal) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, p.name)
}

func (p *Portal) move(f *plan.Fetch, out sink) (int64, error) {
	switch {
	case f.Direction == plan.Absolute && f.Count < 0:
		if _, err := p.step(plan.AllRows, nil); err != nil {
			return 0, err
		}
		return p.jump(f.Count, out)
	case f.Direction == plan.Absolute && f.Count == 0:
		_, err := p.step(-p.place(), nil)
		return 0, err
	case f.Direction == plan.Absolute && (!p.atEnd || f.Count <= p.passed):
		return p.jump(f.Count-p.place(), out)
	case f.Direction == plan.Absolute:
		return 0, nil
	case f.Direction == plan.Relative || f.Count == 0:
		return p.jump(f.Count, out)
	}
	return p.step(f.Count, out)
}

// place is the number of the row that the portal is on: 0 before the first, and
// one more than the last after it.
func (p *Portal) place() int64 {
	if p.atEnd {
		return p.passed + 1
	}
	return p.passed
}

// jump takes the one row that is so far away.
func (p *Portal) jump(distance int64, out sink) (int64, error) {
	last := min(max(distance, -1), 1)
	switch {
	case distance != 0:
	case p.passed == 0 || p.atEnd:
		return 0, nil
	case out == nil:
		return 1, nil
	default:
		last = 1
	}
	if _, err := p.step(distance-last, nil); err != nil {
		return 0, err
	}
	return p.step(last, out)
}

// step takes up to so many rows: backwards, if that is negative.
func (p *Portal) step(count int64, out sink) (int64, error) {
	if count >= 0 {
		return p.forward(count, out)
	}
	if p.declared == nil || !p.declared.Scroll {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
			WithHint("Declare it with SCROLL option to enable backward scan.")
	}
	rows, from := p.rows.(*spooled), p.place()
	to := max(from+count, 0)
	for row := from - 1; out != nil && row >= max(to, 1); row-- {
		batch, at, err := rows.reader.At(int(row - 1))
		if err == nil {
			err = out(batch.Cols, batch.Sel[at:at+1])
		}
		if err == nil {
			err = p.scope.ctx.Err()
		}
		if err != nil {
			return 0, err
		}
	}
	rows.next, p.passed, p.atEnd, p.unsent = int(to), to, false, nil
	return max(from-max(to, 1), 0), nil
}

// forward takes up to so many of the rows that come next.
func (p *Portal) forward(limit int64, out sink) (count int64, err error) {
	for count < limit && !p.atEnd {
		if p.declared != nil && p.scope.ctx.Err() != nil {
			return count, p.scope.ctx.Err() // Rows that were kept would not notice.
		}
		if len(p.unsent) == 0 {
			if p.batch, err = p.rows.Next(); err != nil {
				return count, err
			}
			if p.atEnd = p.batch == nil; p.atEnd {
				break
			}
			p.unsent = p.batch.Sel
		}
		n := min(limit-count, int64(len(p.unsent)))
		if out != nil {
			if err := out(p.batch.Cols, p.unsent[:n]); err != nil {
				return count, err
			}
		}
		p.unsent, p.passed, count = p.unsent[n:], p.passed+n, count+n
	}
	return count, nil
}

func (s *Session) toClient(p *Portal) sink {
	if p.Columns == nil {
		return nil
	}
	return func(vectors []*vector.Vector, sel []int32) error { return s.client.Rows(p.Columns, vectors, sel) }
}
