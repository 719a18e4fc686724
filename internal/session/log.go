package session

import (
	"net/netip"
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/usage"
)

// maxLoggedName bounds what a client that has not logged in can put into the log.
const maxLoggedName = 63

// NoteLogin counts and logs an attempt, which gave either a session or an error.
func (h *Host) NoteLogin(user string, from netip.AddrPort, s *Session, err error) {
	if err != nil {
		h.refused.Add(1)
		h.Log.Warn("login refused", "user", user[:min(len(user), maxLoggedName)], "client", from, "sqlstate", outcomeCode(err))
		return
	}
	h.logins.Add(1)
	h.Log.Info("login", s.described("client", from)...)
}

// described puts who the session is before some attributes.
func (s *Session) described(attributes ...any) []any {
	return append([]any{"pid", s.id, "user", s.login.User, "application", s.application()}, attributes...)
}

func (s *Session) application() string {
	return s.settings().current.get(parametersByName["application_name"])
}

// outcomeCode is all that is logged of an error, whose message may quote data.
func outcomeCode(err error) string {
	if err == nil {
		return string(pgerr.SuccessfulCompletion)
	}
	return string(pgerr.From(err).Code)
}

func (s *Session) logDefinition(st *Statement, err error) {
	s.host.Log.Info("definition", s.described("sqlstate", outcomeCode(err), "statement", presentable(st.parsed.Text))...)
}

func (h *Host) isSlow(spent time.Duration) bool { return h.Slow > 0 && spent >= h.Slow }

func (s *Session) logSlow(st *Statement, r run, err error) {
	s.host.Log.Warn("slow statement", s.described("ms", usage.Milliseconds(r.spent), "rows", r.rows, "rows_read", s.activity.rowsRead.Load(),
		"sqlstate", outcomeCode(err), "query_id", st.shape.ID, "statement", presentable(st.parsed.Text))...)
}

// logSlowCommit is for a commit that is no statement's. The writes to a mapped table are sent then.
func (s *Session) logSlowCommit(began time.Time) {
	if spent := time.Since(began); s.host.isSlow(spent) {
		s.host.Log.Warn("slow commit", s.described("ms", usage.Milliseconds(spent), "statement", presentable(s.activity.look().query))...)
	}
}
