package jobs

import (
	"context"
	"math"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// maxCached bounds the values of one sequence that a session takes ahead.
const maxCached = 1 << 16

// drawn is what a session has had from a sequence.
type drawn struct {
	current int64
	defined bool
	// spare has the values taken ahead, under a rule.
	spare []int64
	rule  catalog.Counter
	from  uint64
}

// Sequences implements function.Sequences for one statement.
type Sequences struct {
	Session  *Session
	Catalog  *Catalog
	ReadOnly bool

	// batched and asked are the IDs of the last sequences that gave several values
	// at once, and that were asked for their current one.
	batched, asked uint32
}

// with runs a step on a sequence and on what the session has had from it. Change
// names the function, if it is one that changes the sequence.
func (s *Sequences) with(id int64, change string, step func(*catalog.Table, *drawn) error) error {
	def := s.Catalog.byID()[uint32(id)]
	switch {
	case def == nil || id < 0 || id > math.MaxUint32:
		return pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", id)
	case def.Kind != catalog.Sequence:
		return wrongObject(def.Name, "sequence")
	case catalog.IsTemporary(def.Schema) && def.Schema != s.Session.TempSchema:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
	case s.ReadOnly && change != "" && def.Schema != s.Session.TempSchema:
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s() in a read-only transaction", change)
	}
	if err := s.mayUse(def, change); err != nil {
		return err
	}
	s.Session.mu.Lock()
	defer s.Session.mu.Unlock()
	if s.Session.drawn[def.ID] == nil {
		s.Session.drawn[def.ID] = &drawn{}
	}
	err := step(def, s.Session.drawn[def.ID])
	if err == nil && s.batched == def.ID && s.asked == def.ID {
		// Rows are computed a column at a time, so each would get the batch's last value.
		return pgerr.Unsupported("currval or lastval in a statement that calls nextval for many rows").
			WithHint("Call nextval in a subquery, and use its column twice.")
	}
	return err
}

// Next implements function.Sequences.
func (s *Sequences) Next(ctx context.Context, id int64, n int) (values []int64, err error) {
	err = s.with(id, "nextval", func(def *catalog.Table, d *drawn) error {
		if d.rule != *def.Counter || d.from != def.Storage {
			d.spare, d.rule, d.from = nil, *def.Counter, def.Storage
		}
		if lacking := n - len(d.spare); lacking > 0 {
			more, err := s.Session.db.ledger.take(ctx, def, max(lacking, int(min(def.Counter.Cache, maxCached))))
			if err != nil {
				return err
			}
			if len(more) < lacking {
				d.spare = nil
				return exhausted(def)
			}
			d.spare = append(d.spare, more...)
		}
		if values, d.spare = d.spare[:n:n], d.spare[n:]; n > 1 {
			s.batched = def.ID
		}
		d.current, d.defined, s.Session.lastSequence = values[n-1], true, def.ID
		return nil
	})
	return values, err
}

// Current implements function.Sequences.
func (s *Sequences) Current(id int64) (value int64, err error) {
	err = s.with(id, "", func(def *catalog.Table, d *drawn) error {
		if value, s.asked = d.current, def.ID; !d.defined {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "currval of sequence %q is not yet defined in this session", def.Name)
		}
		return nil
	})
	return value, err
}

// Last implements function.Sequences.
func (s *Sequences) Last() (int64, error) {
	s.Session.mu.Lock()
	id := s.Session.lastSequence
	s.Session.mu.Unlock()
	if s.Catalog.byID()[id] == nil {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return s.Current(int64(id))
}

// Latest implements function.Sequences.
func (s *Sequences) Latest(ctx context.Context, id int64) (value types.Datum, err error) {
	err = s.with(id, "", func(def *catalog.Table, _ *drawn) error {
		p, err := s.Session.db.ledger.position(ctx, def)
		if err == nil {
			value = types.Datum{Null: !p.called, Int: p.value}
		}
		return err
	})
	return value, err
}

// Set implements function.Sequences.
func (s *Sequences) Set(ctx context.Context, id, value int64, called bool) error {
	return s.with(id, "setval", func(def *catalog.Table, d *drawn) error {
		if c := def.Counter; value < c.Min || value > c.Max {
			return pgerr.New(pgerr.NumericValueOutOfRange, "setval: value %d is out of bounds for sequence %q (%d..%d)", value, def.Name, c.Min, c.Max)
		}
		if err := s.Session.db.ledger.set(ctx, def, position{value, called}); err != nil {
			return err
		}
		if d.spare = nil; called {
			d.current, d.defined = value, true
		}
		return nil
	})
}
