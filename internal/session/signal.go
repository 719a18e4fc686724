package session

import (
	"context"
	"math"
	"time"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/system"
)

// maxWarnings bounds those that wait to be sent, since a function may have one for every row.
const maxWarnings = 1000

func init() {
	system.Define(system.Function{
		Signatures: "pg_cancel_backend(int4) bool", Volatile: true, Call: cancelBackend,
		Doc: "Cancels the statement of a session on this gateway.", Example: "pg_cancel_backend(0)", Want: "f",
	}, system.Function{
		Signatures: "pg_terminate_backend(int4) bool; pg_terminate_backend(int4, int8) bool", Volatile: true, Call: terminateBackend,
		Doc: "Ends a session on this gateway, and waits up to so many milliseconds for that.", Example: "pg_terminate_backend(0)", Want: "f",
	})
}

func cancelBackend(c *system.Context, args system.Arguments) (any, error) {
	_, target, err := signalled(c, args, "cancel superuser query", "query is being canceled")
	if target != nil {
		target.canceller.cancel()
	}
	return target != nil, err
}

func terminateBackend(c *system.Context, args system.Arguments) (any, error) {
	var wait int64
	if len(args.Values) > 1 {
		if wait = args.Values[1].Int; wait < 0 {
			return nil, pgerr.New(pgerr.NumericValueOutOfRange, `"timeout" must not be negative`)
		}
	}
	s, target, err := signalled(c, args, "terminate superuser process", "process is being terminated")
	if target == nil {
		return false, err
	}
	s.host.Log.Info("terminating a session", s.described("target", target.id)...)
	if target.terminate(ErrTerminated); wait == 0 {
		return true, nil
	}
	select {
	case <-target.closed:
		return true, nil
	case <-c.Env.Ctx.Done():
		return nil, context.Cause(c.Env.Ctx)
	case <-time.After(time.Duration(min(wait, math.MaxInt32)) * time.Millisecond):
		s.warnLater("backend with PID %d did not terminate within %d milliseconds", target.id, wait)
		return false, nil
	}
}

// signalled returns the calling session, and the one that its first argument names if it may signal that.
func signalled(c *system.Context, args system.Arguments, ofSuperuser, ofRole string) (s, target *Session, _ error) {
	s, ok := c.Session.(*Session)
	if !ok {
		return nil, nil, nil
	}
	id := int32(args.Values[0].Int)
	if target = s.host.find(id); target == nil {
		s.warnLater("PID %d is not a PostgreSQL backend process", id)
		return s, nil, nil
	}
	switch rights, role := s.Rights(), target.initial.who.login; {
	case rights.Catalog.Rights(role).Superuser() && !rights.Superuser():
		return s, nil, pgerr.New(pgerr.InsufficientPrivilege, "must be a superuser to %s", ofSuperuser)
	case !rights.Inherits(role) && !rights.Inherits(catalog.SignalBackend):
		return s, nil, pgerr.New(pgerr.InsufficientPrivilege, "must be a member of the role whose %s or member of pg_signal_backend", ofRole)
	}
	return s, target, nil
}

// warnLater is for a function, which may be running in one of a query's workers.
func (s *Session) warnLater(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.warnings) < maxWarnings {
		s.warnings = append(s.warnings, pgerr.Warning(pgerr.New(pgerr.GeneralWarning, format, args...)))
	}
}

func (s *Session) sendWarnings() {
	s.mu.Lock()
	warnings := s.warnings
	s.warnings = nil
	s.mu.Unlock()
	s.notify(warnings...)
}
