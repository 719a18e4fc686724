package session

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pghbase/internal/sqltext"
	"pghbase/internal/usage"
	"pghbase/planner"
	"pghbase/planner/plan"
)

// stateNames are by the state of the transaction between messages. While a session works it counts as implicit.
var stateNames = [...]string{idle: "idle", implicit: "active", block: "idle in transaction", failed: "idle in transaction (aborted)"}

// activity is what others can see of a session. Its lock is contended only while they look.
type activity struct {
	connected time.Time
	rowsRead  atomic.Int64

	mu sync.Mutex
	doing
}

type doing struct {
	state state
	// query has been clipped, but not redacted.
	query   string
	queryID int64
	// transaction is the Timestamptz of its start, or 0.
	transaction    int64
	began, changed time.Time
	totals         usage.Totals
}

func (a *activity) look() doing {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.doing
}

func (a *activity) countError() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.totals.Errors++
}

// clip copies the start of a long text, so that an idle session does not keep the rest.
func clip(sql string) string {
	if len(sql) <= usage.MaxText {
		return sql
	}
	return strings.Clone(sql[:usage.MaxText])
}

// presentable is the only way from a client's text to a view or the log.
func presentable(sql string) string { return planner.Redact(strings.ToValidUTF8(clip(sql), "")) }

// announce says that work on a statement begins, and returns when.
func (s *Session) announce(shown string, id int64) time.Time {
	a, now := &s.activity, time.Now()
	a.rowsRead.Store(0)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.state, a.query, a.queryID, a.transaction, a.began, a.changed = implicit, shown, id, s.tx.start, now, now
	return now
}

// Idle says that the client has had all its replies.
func (s *Session) Idle() {
	a, now := &s.activity, time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.state, a.transaction, a.changed = s.tx.state, s.tx.start, now
	if s.tx.state == failed && len(s.tx.savepoints) == 0 {
		a.transaction = 0 // It has been rolled back, and holds nothing.
	}
}

// run is what a statement came to.
type run struct {
	spent time.Duration
	rows  int64
}

// execute runs a portal, in view of the other sessions, and counts it once it has ended.
func (s *Session) execute(p *Portal, limit int, next ending) (tag Tag, suspended bool, err error) {
	st, total := p.statement, p.unrecorded
	if st.parsed == nil || p.started && p.rows == nil {
		return s.perform(p, limit, next)
	}
	if st.shape.ID == 0 {
		st.shape = sqltext.ShapeOf(st.parsed.Text)
	}
	p.unrecorded = run{}
	began := s.announce(p.shown, st.shape.ID)
	// This may close p, and hand it out again.
	tag, suspended, err = s.perform(p, limit, next)
	if total.spent, total.rows = total.spent+time.Since(began), total.rows+tag.Rows; suspended {
		p.unrecorded = total
	} else {
		s.record(st, total, err)
	}
	return tag, suspended, err
}

func (s *Session) record(st *Statement, r run, err error) {
	s.activity.mu.Lock()
	s.activity.totals.Count(r.spent, r.rows)
	s.activity.mu.Unlock()
	switch st.planned.Command.(type) {
	case *plan.Prepare, *plan.Deallocate:
		// A PREPARE has the text under which its runs are counted.
	default:
		if err == nil {
			s.host.statements.Add(s.settings().current.who.current, st.shape, st.parsed.Text, r.spent, r.rows)
		}
	}
	if s.host.isSlow(r.spent) {
		s.logSlow(st, r, err)
	}
}
