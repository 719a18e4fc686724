package session

import (
	"slices"

	"pghbase/exec"
	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// A client that pipelines is owed no reply before Sync or Flush. So when a lookup
// or an insert of one row is executed, the session reads ahead, does the store's
// part for all those of that kind that follow, and notes an outcome for each.
// Every message then has its turn as usual, and each Execute takes its outcome.
// Work done too early cannot show: any error among those messages ends the
// transaction, and nothing else comes between them.

// maxAhead is the most statements that are served at once.
const maxAhead = vector.BatchSize

// Call is a Bind of the unnamed portal, and an Execute of that.
type Call struct {
	Statement *Statement
	Values    [][]byte
	Formats   []int16
}

// call is a Call that is being served ahead of its turn.
type call struct {
	// portal has its plan and parameters, and is not among the session's.
	portal *Portal
	outcome
}

// outcome is what has been done for a call. If that is nothing, it runs as usual.
type outcome struct {
	lookups *exec.Lookups
	// settled says that an insert has been made, or has failed with err.
	settled  bool
	inserted exec.Inserted
	err      error
}

// pipelining says how many runs of a plan can be served at once.
type pipelining struct {
	known  bool
	lookup bool
	insert *exec.RowInsert
}

func (p *planned) pipelining() *pipelining {
	if q, ok := p.Command.(*plan.Query); ok && !p.ahead.known {
		p.ahead = pipelining{known: true, lookup: exec.IsLookup(q), insert: exec.AsRowInsert(q)}
	}
	return &p.ahead
}

// joins reports whether a run of next can be served with one of first.
func joins(first, next *planned) bool {
	a, b := first.pipelining(), next.pipelining()
	return a.lookup && b.lookup || a.insert != nil && b.insert != nil && (a == b || a.insert.Plain() && b.insert.Plain())
}

// takeOutcome is for a portal that is about to start.
func (s *Session) takeOutcome(p *Portal) {
	if len(s.ahead) == 0 && p.name == "" && joins(p.planned, p.planned) && !s.client.SyncIsNext() {
		s.serveAhead(p)
	}
	if len(s.ahead) > 0 {
		if p.outcome = s.ahead[0].outcome; p.outcome.settled && !slices.EqualFunc(p.planned.fields, s.ahead[0].portal.planned.fields, sameField) {
			p.outcome = outcome{settled: true, err: errResultChanged}
		}
		if s.ahead = s.ahead[1:]; len(s.ahead) == 0 {
			s.ahead = nil
		}
	}
}

func (s *Session) serveAhead(first *Portal) {
	if first.planned.ahead.insert != nil && s.settings().readOnly {
		return
	}
	calls := []*call{{portal: &Portal{statement: first.statement, planned: first.planned, params: first.params}}}
	for next := range s.client.Upcoming {
		p := s.bindAhead(next, calls[len(calls)-1].portal.statement)
		if p == nil || !joins(first.planned, p.planned) {
			break
		}
		if calls = append(calls, &call{portal: p}); len(calls) == maxAhead {
			break
		}
	}
	if len(calls) == 1 {
		return
	}
	if s.ahead = calls; first.planned.ahead.lookup {
		s.lookUpAhead(calls)
	} else {
		s.insertAhead(calls)
	}
}

// bindAhead returns nil for a call whose Bind is going to fail.
func (s *Session) bindAhead(c Call, ready *Statement) *Portal {
	st := c.Statement
	if st.checkCounts(c.Values, c.Formats) != nil || st != ready && s.ready(st) != nil {
		return nil
	}
	p := &Portal{statement: st, planned: st.planned}
	if p.planned.codecs.context.Now = s.tx.start; p.readParams(c.Values, c.Formats) != nil {
		return nil
	}
	return p
}

// byPlan groups calls, and keeps their order within each group.
func byPlan(calls []*call) (groups [][]*call) {
	for _, c := range calls {
		i := slices.IndexFunc(groups, func(group []*call) bool { return group[0].portal.planned == c.portal.planned })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	return groups
}

// asStatement does some work as a statement of the transaction, under p's plan.
// It reports false, and does nothing, if that plan no longer holds.
func (s *Session) asStatement(p *Portal, work func(*exec.Context) error) (held bool, err error) {
	planned := p.planned
	defer func() { p.planned = planned }()
	s.tx.txn.Single = false
	err = s.briefly(p, func() error {
		err := s.enter(p)
		if held = p.planned == planned; err != nil || !held {
			return err
		}
		return work(&p.context)
	})
	return held, err
}

// lookUpAhead reports no errors: the call that is to blame will meet its own.
func (s *Session) lookUpAhead(calls []*call) {
	for _, group := range byPlan(calls) {
		p, runs := group[0].portal, make([][]types.Datum, len(group))
		for i, c := range group {
			runs[i] = c.portal.params
		}
		var lookups *exec.Lookups
		held, err := s.asStatement(p, func(c *exec.Context) (err error) {
			lookups, err = exec.LookUp(p.planned.Query(), c, runs)
			return err
		})
		if held && err == nil && lookups == nil {
			p.planned.ahead.lookup = false // so that later batches waste nothing
		}
		for _, c := range group {
			c.lookups = lookups
		}
	}
}

// replay gives a portal the outcome of an insert that has been made.
func (p *Portal) replay() error {
	switch done := p.outcome.inserted; {
	case p.outcome.err != nil:
		return p.outcome.err
	case !done.Written:
		p.rows = inMemory{stream.Empty}
	case p.Columns == nil:
		p.rows = inMemory{stream.Of(&vector.Batch{Sel: vector.All(1)})}
	default:
		p.rows = inMemory{stream.Of(done.Returned)}
	}
	return nil
}
