package session

import (
	"slices"
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// A cursor is a portal that DECLARE made and started. FETCH works on any portal
// that has rows, and Describe, Execute and Close on any cursor.

// declare moves a DECLARE's plan and parameters to a portal of the cursor's name.
func (s *Session) declare(p *Portal, d *plan.Declare) (err error) {
	switch {
	case !d.Hold && s.tx.state == implicit && !s.tx.script:
		return needsBlock("DECLARE CURSOR")
	case s.portals[d.Name] != nil:
		return duplicateCursor(d.Name)
	case len(s.portals) > maxPortals: // p is one of them
		return errTooManyPortals
	}
	s.bound++
	c := &Portal{SQL: p.SQL, shown: p.shown, name: d.Name, number: s.bound, statement: p.statement, planned: p.planned, params: p.params, declared: d}
	c.created, c.started = types.FromTime(time.Now()), true
	p.params, p.bytes = nil, nil
	s.addPortal(c)
	defer func() {
		if err != nil {
			s.ClosePortal(c.name)
		}
	}()
	s.tx.txn.Single = false
	return s.running(c, func() error {
		if err := s.start(c); err != nil {
			return err
		}
		return s.openCursor(c)
	})
}

func duplicateCursor(name string) error {
	return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
}

// openCursor fixes what a cursor that has started will see.
func (s *Session) openCursor(c *Portal) (err error) {
	q := c.planned.Query()
	if c.Columns, err = columnsOf(q.Fields, nil, &c.env.Context); err != nil {
		return err
	}
	if len(c.planned.Scanned) > 0 {
		if _, err := c.reading.Epoch(c.scope.ctx); err != nil {
			return err
		}
	}
	if c.declared.Scroll {
		c.rows = s.spool(c.rows, q.Fields)
	}
	return nil
}

func (s *Session) cursor(name string) (*Portal, error) {
	if c := s.portals[name]; c != nil {
		return c, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `cursor "%s" does not exist`, name)
}

// closeCursor is CLOSE, as run by the portal p.
func (s *Session) closeCursor(p *Portal, name string) error {
	if name == "" {
		s.closePortalsIf(func(other *Portal) bool { return other != p })
		return nil
	}
	_, err := s.cursor(name)
	s.ClosePortal(name)
	return err
}

// holdCursors reads the transaction's WITH HOLD cursors to their ends, so that they can outlast it.
func (s *Session) holdCursors() (held []*Portal, _ error) {
	for _, c := range s.portals {
		if c.declared != nil && c.declared.Hold && !c.held && !c.failed {
			held = append(held, c)
		}
	}
	slices.SortFunc(held, byNumber)
	for _, c := range held {
		if err := s.running(c, func() error { return s.holdRest(c) }); err != nil {
			return nil, err
		}
		s.endReading(c)
	}
	for _, c := range held {
		c.held = true
	}
	return held, nil
}

// fetchFields describes what a FETCH would return now. A cursor that is missing fails it only when it runs.
func (s *Session) fetchFields(f *plan.Fetch) (fields []plan.Field) {
	if c := s.portals[f.Cursor]; c != nil && !f.Move && c.Columns != nil {
		fields = []plan.Field{}
		for _, column := range c.Columns {
			fields = append(fields, column.Field)
		}
	}
	return fields
}

// resultFormats is for a statement of a Query, whose client cannot choose them.
func (s *Session) resultFormats(command any) []int16 {
	if f, ok := command.(*plan.Fetch); ok {
		if c := s.portals[f.Cursor]; c != nil && c.declared != nil && c.declared.Binary {
			return []int16{binaryFormat}
		}
	}
	return nil
}
