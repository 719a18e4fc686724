package session

import (
	"context"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// maxSpoolBudget keeps a spool's memory small, since a session may have many. A quarter of it holds rows.
const maxSpoolBudget = 4 << 20

// inMemory is rows that hold nothing but memory.
type inMemory struct{ stream.Stream }

func (inMemory) Close() {}

// spooled is rows that are kept, the first in memory and the rest on disk, and
// can be read in any order. It takes them from its source as they are needed.
type spooled struct {
	// source is nil after its end.
	source rows
	space  *spill.Space
	rows   *spill.Spool
	reader *spill.Reader
	// next numbers the row that Next starts with, from 0.
	next int
	out  vector.Batch
}

func (s *Session) spool(source rows, fields []plan.Field) *spooled {
	columns := make([]types.Type, len(fields))
	for i, field := range fields {
		columns[i] = field.Type
	}
	budget := &spill.Budget{Limit: min(s.settings().current.memory, maxSpoolBudget), Share: &s.share}
	space := spill.NewSpace(context.Background(), budget, nil)
	kept := space.NewSpool(columns)
	return &spooled{source: source, space: space, rows: kept, reader: kept.Reader()}
}

func (s *spooled) Next() (*vector.Batch, error) {
	if s.next == s.rows.Len() && s.source != nil {
		if err := s.take(); err != nil {
			return nil, err
		}
	}
	if s.next == s.rows.Len() {
		return nil, nil
	}
	batch, at, err := s.reader.At(s.next)
	if err != nil {
		return nil, err
	}
	s.out = vector.Batch{Cols: batch.Cols, Sel: batch.Sel[at:]}
	s.next += s.out.Len()
	return &s.out, nil
}

// take keeps the source's next batch.
func (s *spooled) take() error {
	batch, err := s.source.Next()
	if batch != nil && err == nil {
		return s.rows.Append(batch.Cols, batch.Sel)
	}
	s.source.Close()
	s.source = nil
	return err
}

func (s *spooled) Close() {
	if s.source != nil {
		s.source.Close()
	}
	s.space.Close()
}

// holdRest runs a portal's query to its end, and keeps the rows not yet sent.
func (s *Session) holdRest(p *Portal) (err error) {
	if p.rows == nil {
		return nil
	}
	held, ok := p.rows.(*spooled)
	if !ok {
		held = s.spool(p.rows, p.planned.Query().Fields)
		if p.rows = held; len(p.unsent) > 0 {
			err = held.rows.Append(p.batch.Cols, p.unsent)
		}
		p.batch, p.unsent = nil, nil
	}
	for held.source != nil && err == nil {
		err = held.take()
	}
	return err
}
