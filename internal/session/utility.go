package session

import (
	"context"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// utility runs the statements that change only the session.
func (s *Session) utility(command any, tag *Tag) (handled bool, err error) {
	switch c := command.(type) {
	case *plan.Transaction:
		return true, s.control(c, tag)
	case *plan.Set:
		return true, s.set(c)
	case *plan.Deallocate:
		return true, s.deallocate(c.Name)
	case *plan.Discard:
		return true, s.discard()
	}
	return false, nil
}

func (s *Session) set(c *plan.Set) error {
	if len(c.Settings) == 0 || c.Settings[0].Name == "" {
		s.resetAll()
		return nil
	}
	if s.tx.state == implicit && !s.tx.script {
		if strings.HasPrefix(c.Settings[0].Name, "transaction_") {
			s.notify(pgerr.Warning(needsBlock("SET TRANSACTION")))
		} else if c.Local {
			s.notify(pgerr.Warning(needsBlock("SET LOCAL")))
		}
	}
	return s.setEach(c.Settings, c.Local)
}

func (s *Session) setEach(list []plan.Setting, local bool) error {
	for _, setting := range list {
		p, err := findParameter(setting.Name)
		if err != nil {
			return err
		}
		text := s.initial.get(p)
		if setting.Values != nil {
			if text, err = p.join(setting.Values); err != nil {
				return err
			}
		}
		if err := s.SetSetting(setting.Name, text, local); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) resetAll() {
	now := s.settings()
	now.current, now.kept = s.initial.as(now.current), s.initial.as(now.kept)
	s.restoreSettings(now)
}

func (s *Session) deallocate(name string) error {
	if name == "" {
		clear(s.statements)
		return nil
	}
	_, err := s.Statement(name)
	s.CloseStatement(name)
	return err
}

func (s *Session) discard() error {
	if s.tx.state != implicit || s.tx.script {
		return pgerr.New(pgerr.ActiveSQLTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	s.closePortals(0)
	clear(s.statements)
	now := s.settings()
	now.current, now.kept = s.initial, s.initial
	s.restoreSettings(now)
	s.own.Close()
	s.own = s.db.NewSession(s)
	return nil
}

func showsAll(c *plan.Show) bool { return strings.EqualFold(c.Name, "all") }

func (s *Session) showFields(c *plan.Show) ([]plan.Field, error) {
	if showsAll(c) {
		return textFields("name", "setting", "description"), nil
	}
	if _, err := s.Setting(c.Name); err != nil {
		return nil, err
	}
	p, err := findParameter(c.Name)
	return textFields(p.name), err
}

func (s *Session) show(p *Portal, c *plan.Show) error {
	var table [][]string
	if showsAll(c) {
		for _, parameter := range parameters {
			value, _ := s.Setting(parameter.name)
			table = append(table, []string{parameter.name, value, parameter.doc})
		}
	} else {
		value, err := s.Setting(c.Name)
		if err != nil {
			return err
		}
		table = [][]string{{value}}
	}
	batch := &vector.Batch{Sel: vector.All(len(table))}
	for column := range table[0] {
		v := vector.New(types.Text.Type())
		v.Reset(len(table))
		for i, row := range table {
			v.Bytes[i] = []byte(row[column])
		}
		batch.Cols = append(batch.Cols, v)
	}
	p.rows = &heldRows{batches: []*vector.Batch{batch}}
	return nil
}

// vacuum would wait for the very transaction that it was part of.
func (s *Session) vacuum(ctx context.Context, c *plan.Vacuum) error {
	if s.tx.state == block || s.tx.script || s.tx.queried {
		return pgerr.New(pgerr.ActiveSQLTransaction, "VACUUM cannot run inside a transaction block")
	}
	notices, err := s.db.Vacuum(ctx, c)
	s.notify(notices...)
	return err
}
