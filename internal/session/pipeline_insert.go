package session

import (
	"errors"
	"slices"

	"pghbase/exec"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
)

// insertion makes the inserts of some calls. Their rows are computed once, in
// order, so that defaults are drawn as they would be one statement at a time.
type insertion struct {
	s    *Session
	rows map[*call][]*expr.Expr
}

var errPlanChanged = errors.New("the plan no longer holds")

func (s *Session) insertAhead(calls []*call) {
	in := insertion{s, make(map[*call][]*expr.Expr, len(calls))}
	for i, c := range calls {
		held, err := s.asStatement(c.portal, func(context *exec.Context) (err error) {
			in.rows[c], err = c.portal.planned.ahead.insert.Row(context)
			return err
		})
		if err != nil || !held {
			c.settled, c.err, calls = err != nil, err, calls[:i]
			break
		}
	}
	in.settle(calls)
	// Where a plan has changed, the calls from there on start afresh.
	if i := slices.IndexFunc(s.ahead, func(c *call) bool { return !c.settled }); i >= 0 {
		s.ahead = s.ahead[:i]
	}
}

// settle inserts rows, and reports whether the calls after them can go on. If that
// fails it undoes them and tries each half, until one call has the error to itself.
func (in *insertion) settle(calls []*call) bool {
	txn := in.s.tx.txn
	before := txn.Savepoint()
	err := in.attempt(calls)
	if err == nil {
		for _, c := range calls {
			c.settled = true
		}
		return true
	}
	stale := errors.Is(err, errPlanChanged)
	if len(calls) == 1 && !stale || txn.RollbackTo(in.s.lasting, before) != nil {
		calls[0].settled, calls[0].err = true, err
		return false
	}
	size := (len(calls) + 1) / 2
	if pgerr.Is(err, pgerr.QueryCanceled) || pgerr.Is(err, pgerr.LockNotAvailable) {
		size = 1 // Each halving would wait as long again.
	}
	for ; len(calls) > 0 && !stale; calls = calls[min(size, len(calls)):] {
		if !in.settle(calls[:min(size, len(calls))]) {
			return false
		}
	}
	return !stale
}

func (in *insertion) attempt(calls []*call) error {
	for _, group := range byPlan(calls) {
		p, rows := group[0].portal, make([][]*expr.Expr, len(group))
		for i, c := range group {
			rows[i] = in.rows[c]
		}
		held, err := in.s.asStatement(p, func(c *exec.Context) error {
			inserted, err := p.planned.ahead.insert.Insert(c, rows)
			for i := range inserted {
				group[i].inserted = inserted[i]
			}
			return err
		})
		if err != nil {
			return err
		}
		if !held {
			return errPlanChanged
		}
	}
	return nil
}
