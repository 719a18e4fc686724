package session

import (
	"maps"
	"strings"
	"sync"
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/table"
)

// Limits on what a session's settings hold.
const (
	maxSettings     = 1000
	maxSettingBytes = 64 << 10
)

// values has a value for each parameter. It never changes once made, so saving
// or comparing all settings is saving or comparing a pointer.
type values struct {
	// text has what differs from the initial values, by parameter name.
	text map[string]string

	who                                   identity
	zone                                  *time.Location
	searchPath                            []string
	timeout                               time.Duration
	lockTimeout                           time.Duration
	idleTimeout, idleInTransactionTimeout time.Duration
	memory                                int64
	options                               table.Options
	defaultReadOnly                       bool
	noNotices, noWarnings                 bool
}

var initialValues = sync.OnceValue(func() *values {
	v := &values{text: map[string]string{}}
	for _, p := range parameters {
		if p.apply == nil {
			continue
		}
		if _, err := p.apply.read(v, p.name, p.initial); err != nil {
			panic(err)
		}
	}
	return v
})

func (v *values) get(p *parameter) string {
	if text, ok := v.text[p.name]; ok {
		return text
	}
	return p.initial
}

func (v *values) clone() *values {
	c := *v
	c.text = maps.Clone(v.text)
	return &c
}

// with returns the values with one of them changed.
func (v *values) with(p *parameter, text string) (*values, error) {
	switch {
	case p.apply == nil:
		return nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, p.name)
	case len(text) > maxSettingBytes:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, `value for parameter "%s" is longer than %d bytes`, p.name, maxSettingBytes)
	}
	c := v.clone()
	shown, err := p.apply.read(c, p.name, text)
	if err != nil {
		return nil, err
	}
	if c.text[p.name] = strings.Clone(shown); len(c.text) > maxSettings {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "a session cannot set more than %d parameters", maxSettings)
	}
	return c, nil
}

// plansLike reports whether a plan made under other holds under v.
func (v *values) plansLike(other *values) bool {
	if v == other {
		return true
	}
	for i := range parameters {
		if p := &parameters[i]; p.planned && v.get(p) != other.get(p) {
			return false
		}
	}
	return true
}

// settings is the part of a session that ROLLBACK restores.
type settings struct {
	// current is in force. kept is what will be after COMMIT: it lacks SET LOCAL's changes.
	current, kept *values
	readOnly      bool
	isolation     string
}

// settings is for any goroutine: a query's workers may call current_setting.
func (s *Session) settings() settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.guarded
}

func (s *Session) restoreSettings(to settings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.guarded = to
}

// Setting returns a parameter's value as SHOW does.
func (s *Session) Setting(name string) (string, error) {
	p, err := findParameter(name)
	if err != nil {
		return "", err
	}
	now := s.settings()
	if p.name == transactionReadOnly {
		return onOff(now.readOnly), nil
	}
	if p.name == transactionIsolation {
		return now.isolation, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, set := now.current.text[p.name]; !set && p.custom && !s.custom[p.name] {
		return "", unknownParameter(name)
	}
	return now.current.get(p), nil
}

// SetSetting changes a parameter: if local, until the transaction ends.
func (s *Session) SetSetting(name, value string, local bool) error {
	p, err := findParameter(name)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.guarded
	if next.current, err = next.current.with(p, value); err != nil {
		return err
	}
	switch p.name {
	case transactionReadOnly:
		readOnly := next.current.get(p) == "on"
		if next.readOnly && !readOnly && s.tx.queried {
			return pgerr.New(pgerr.ActiveSQLTransaction, "transaction read-write mode must be set before any query")
		}
		next.readOnly, local = readOnly, true
	case transactionIsolation:
		switch level := next.current.get(p); {
		case level == next.isolation:
		case s.tx.queried:
			return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
		case len(s.tx.savepoints) > 0:
			return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
		default:
			next.isolation = level
		}
		local = true
	case transactionDeferrable:
		local = true
	}
	if !local {
		if next.kept, err = next.kept.with(p, value); err != nil {
			return err
		}
	}
	if p.custom && len(s.custom) < maxSettings {
		if s.custom == nil {
			s.custom = map[string]bool{}
		}
		s.custom[strings.Clone(p.name)] = true
	}
	s.guarded = next
	return nil
}

// ChangedSettings yields the parameters that the client is told of, and has not
// yet been told at their present value. The first time, that is all of them.
func (s *Session) ChangedSettings(yield func(name, value string) bool) {
	told, now := s.reported, s.settings().current
	if told == now {
		return
	}
	s.reported = now
	for i := range parameters {
		p := &parameters[i]
		if p.reported && (told == nil || told.get(p) != now.get(p)) && !yield(p.name, now.get(p)) {
			return
		}
	}
}
