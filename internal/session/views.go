package session

import (
	"maps"
	"slices"
	"strconv"

	"pghbase/internal/system"
	"pghbase/internal/types"
	"pghbase/planner"
)

func init() {
	system.Register(
		system.Relation{Name: "pg_settings", OID: 12104, Rows: ofSession((*Session).listSettings),
			Columns: "name setting unit text, category text = Settings, short_desc text, extra_desc text = null, context vartype source min_val max_val text, " +
				"enumvals text[], boot_val reset_val text, sourcefile text = null, sourceline int4 = null, pending_restart bool = false"},
		system.Relation{Name: "pg_cursors", OID: 12077, Rows: ofSession((*Session).listCursors),
			Columns: "name statement text, is_holdable is_binary is_scrollable bool, creation_time timestamptz"},
		system.Relation{Name: "pg_prepared_statements", OID: 12095, Rows: ofSession((*Session).listStatements),
			Columns: "name statement text, prepare_time timestamptz, parameter_types regtype[], from_sql bool, generic_plans int8, custom_plans int8 = 0"},
	)
}

func ofSession(list func(*Session, system.Add)) func(*system.Context, system.Add) error {
	return func(c *system.Context, add system.Add) error {
		if s, ok := c.Session.(*Session); ok {
			list(s, add)
		}
		return nil
	}
}

func (s *Session) listSettings(add system.Add) {
	for i := range parameters {
		p := &parameters[i]
		value, _ := s.Setting(p.name)
		reset, source, context := s.initial.get(p), "default", "user"
		if value != reset {
			source = "session"
		} else if reset != s.host.defaults.get(p) {
			source = "client"
		}
		syntax := p.apply
		if syntax == nil {
			syntax, context = syntaxOf(value), "internal"
		}
		var base, least, most any
		if name := baseUnit(syntax.units); name != "" {
			base = name
		}
		if syntax.least < syntax.most {
			least, most = strconv.Itoa(int(syntax.least)), strconv.Itoa(int(syntax.most))
		}
		add(p.name, syntax.bare(value), base, p.doc, context, syntax.kind, source, least, most, syntax.choices, syntax.bare(s.host.defaults.get(p)), syntax.bare(reset))
	}
}

// syntaxOf tells the kind of a parameter that cannot be changed from its value.
func syntaxOf(value string) *syntax {
	if _, err := strconv.Atoi(value); err == nil {
		return &syntax{kind: "integer"}
	}
	if value == "on" || value == "off" {
		return flag(nil)
	}
	return anyText(nil)
}

// bare writes an amount as a number of its base units.
func (x *syntax) bare(value string) string {
	if n, err := parseAmount(x.units, "", value); x.units != nil && err == nil {
		return strconv.Itoa(int(n))
	}
	return value
}

func (s *Session) listCursors(add system.Add) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range slices.SortedFunc(maps.Values(s.portals), byNumber) {
		if d := p.declared; d != nil {
			add(p.name, planner.Redact(p.SQL), d.Hold, d.Binary, d.Scroll, types.Datum{Int: p.created})
		} else if !p.simple {
			add(p.name, planner.Redact(p.SQL), false, false, false, types.Datum{Int: p.created})
		}
	}
}

func (s *Session) listStatements(add system.Add) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.statements)) {
		st := s.statements[name]
		params := make([]types.Datum, len(st.params))
		for i, t := range st.params {
			params[i].Int = int64(t.OID)
		}
		if name != "" {
			add(name, planner.Redact(st.SQL), types.Datum{Int: st.prepared}, params, st.fromSQL, st.runs.Load())
		}
	}
}
