package index

import (
	"context"
	"errors"

	"pghbase/internal/table"
	"pghbase/internal/txn"
)

// guess serves a lookup that is all its statement reads without taking a snapshot,
// if it finds few rows and none has just changed. Otherwise it returns nil.
func (t *Table) guess(ctx context.Context, request *table.Request, uses []*use) (table.Scan, error) {
	if !request.Only || t.intact == nil || len(uses) != 1 || uses[0].equated == 0 || uses[0].stopsEarly {
		return nil, nil
	}
	var found *scan
	right, err := request.Txn.Statement.Guess(func() error {
		kept, err := t.undropped(ctx, request, []*use{uses[0]})
		if err != nil {
			return err
		}
		if len(kept) == 0 {
			return txn.ErrWrongGuess
		}
		g := gatherer{walk: walk{use: kept[0], ctx: ctx}}
		defer g.close()
		if found, err = g.few(); errors.Is(err, errUnfit) {
			return txn.ErrWrongGuess
		}
		return err
	})
	if !right {
		return nil, err
	}
	return found, nil
}

// few returns a scan that has done all its reading.
func (g *gatherer) few() (*scan, error) {
	if err := g.start(); err != nil {
		return nil, err
	}
	for !g.ended {
		if err := g.gather(); err != nil {
			return nil, err
		}
		if g.hits.read > fewRows || g.overflowed {
			return nil, errUnfit
		}
	}
	if g.only {
		return g.covered()
	}
	s, err := g.lookup()
	if err != nil || len(s.readers) == 0 {
		return s, err
	}
	r := s.readers[0].(*fetchReader)
	r.feed.size = fewRows
	if r.first, err = r.Next(); err != nil {
		s.Close()
	}
	return s, err
}
