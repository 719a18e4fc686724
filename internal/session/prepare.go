package session

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// prepare is SQL's PREPARE. Its statements share their names with the protocol's.
func (s *Session) prepare(from *Statement, c *plan.Prepare) (err error) {
	st := &Statement{SQL: from.SQL, shown: from.shown, name: c.Name, parsed: from.parsed.Prepared(), params: c.Params, fromSQL: true, text: s.Holding()}
	defer st.releaseIf(&err)
	if err := chargeSyntax(st.parsed.Text, &st.text, true); err != nil {
		return err
	}
	return s.keep(st)
}

// keep plans a new statement, and files it under its name.
func (s *Session) keep(st *Statement) error {
	if err := s.ready(st); err != nil {
		return err
	}
	if s.statements[st.name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, st.name)
	}
	st.prepared = s.tx.start
	s.mu.Lock()
	defer s.mu.Unlock()
	s.statements[st.name] = st
	return nil
}

// substitute makes the portal of an EXECUTE into one of the statement that it names. It leaves any other alone.
func (s *Session) substitute(p *Portal) error {
	c, ok := p.planned.Command.(*plan.Execute)
	if !ok {
		return nil
	}
	st, err := s.Statement(c.Name)
	if err == nil {
		err = s.ready(st)
	}
	if err != nil {
		return err
	}
	if _, nested := st.planned.Command.(*plan.Execute); nested {
		return pgerr.Unsupported("EXECUTE of an EXECUTE")
	}
	if !slices.EqualFunc(st.planned.fields, p.planned.fields, sameField) ||
		!slices.EqualFunc(st.params, c.Args, func(t types.Type, arg *expr.Expr) bool { return t.OID == arg.Type.OID }) {
		return errResultChanged // It was replaced after Bind.
	}
	params, queried := make([]types.Datum, len(c.Args)), s.tx.queried
	defer func() { s.tx.queried = queried }()
	err = s.briefly(p, func() error {
		err := s.enter(p)
		for i := 0; i < len(params) && err == nil; i++ {
			params[i], err = expr.Value(c.Args[i], &expr.Scope{Env: &p.env})
		}
		return err
	})
	st.runs.Add(1)
	p.statement, p.planned, p.params = st, st.planned, params
	return err
}

func (s *Session) deallocate(name string) error {
	if name != "" {
		_, err := s.Statement(name)
		s.CloseStatement(name)
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range s.statements {
		st.release()
	}
	clear(s.statements)
	return nil
}
