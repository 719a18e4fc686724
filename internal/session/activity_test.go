package session

import (
	"testing"
	"time"

	"pghbase/internal/sqltext"
	"pghbase/planner"
	"pghbase/planner/plan"
)

// bookkeeping returns all that is done on account of one run of a statement.
func bookkeeping(sql string) func() {
	s := &Session{host: NewHost(nil, Config{Slow: time.Hour}), guarded: settings{current: initialValues()}}
	st := &Statement{parsed: &planner.Parsed{Text: sql}, planned: &planned{Statement: &plan.Statement{}}}
	return func() {
		st.shape = sqltext.ShapeOf(sql) // which a prepared statement is spared
		began := s.announce(clip(sql), st.shape.ID)
		s.sendWarnings()
		s.record(st, run{time.Since(began), 1}, nil)
		s.Idle()
	}
}

func TestBookkeepingAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(100, bookkeeping("SELECT v FROM t WHERE k = $1 AND v <> 'x'")); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkBookkeeping(b *testing.B) {
	for once := bookkeeping("SELECT $1"); b.Loop(); {
		once()
	}
}
