package system

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"pghbase/catalog"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// Def implements table.Source.
func (s *source) Def() *catalog.Table { return s.def }

// Orders implements table.Source.
func (s *source) Orders([]table.SortColumn, []int) bool { return false }

// Scan implements table.Source. It leaves the filter to the caller, who runs it over whole vectors.
func (s *source) Scan(_ context.Context, request *table.Request) (table.Scan, error) {
	return &scan{source: s, context: contextOf(request.Scope.Env), ordinals: request.Ordinals, request: request}, nil
}

// scan is its own only reader.
type scan struct {
	source   *source
	context  *Context
	ordinals []int
	request  *table.Request
	started  bool
	unread   []*vector.Batch
	out      vector.Batch
}

func (s *scan) Readers() []table.Reader { return []table.Reader{s} }
func (s *scan) Explain() table.Access   { return table.Access{Method: "Catalog Scan"} }
func (s *scan) Close()                  {}

func (s *scan) Next() (_ *vector.Batch, err error) {
	if !s.started {
		s.started, s.context.scan = true, s
		s.unread, err = s.source.rows(s.context)
	}
	if err != nil || len(s.unread) == 0 {
		return nil, err
	}
	s.out.Cols, s.out.Sel = s.out.Cols[:0], s.unread[0].Sel
	for _, ordinal := range s.ordinals {
		s.out.Cols = append(s.out.Cols, s.unread[0].Cols[ordinal])
	}
	s.unread = s.unread[1:]
	return &s.out, nil
}

// keptKey is what some kept rows are of.
type keptKey struct {
	source *source
	viewer string
}

// maxKept bounds the sets of rows that a catalog keeps, since viewers are without number.
const maxKept = 256

// rows returns all the relation's rows, in batches that never change.
func (s *source) rows(c *Context) ([]*vector.Batch, error) {
	if s.Depends == OnMoment {
		return s.compute(c)
	}
	key := keptKey{source: s}
	if s.Depends == OnViewer {
		key.viewer = strings.Join(append(c.lookupOrder(), c.Session.User(), c.Env.Zone.String()), "\x00")
	}
	c.mu.Lock()
	rows := c.kept[key]
	if rows == nil {
		if len(c.kept) == maxKept {
			clear(c.kept)
		}
		rows = sync.OnceValues(func() ([]*vector.Batch, error) { return s.compute(c) })
		c.kept[key] = rows
	}
	c.mu.Unlock()
	return rows()
}

func (s *source) compute(c *Context) (batches []*vector.Batch, err error) {
	if s.Rows == nil {
		return nil, nil
	}
	var given []int
	for ordinal, value := range s.fixed {
		if value == nil {
			given = append(given, ordinal)
		}
	}
	var last *vector.Batch
	err = s.Rows(c, func(values ...any) {
		if len(values) != len(given) {
			panic(fmt.Sprintf("a row of %s has %d values, not %d", s.Name, len(values), len(given)))
		}
		if last == nil || last.Len() == vector.BatchSize {
			last = &vector.Batch{}
			for _, column := range s.def.Columns {
				last.Cols = append(last.Cols, vector.New(column.Type))
			}
			batches = append(batches, last)
		}
		row := last.Len()
		for i, ordinal := range given {
			v := last.Cols[ordinal]
			v.Resize(row + 1)
			v.Set(row, datum(v.Type, values[i]))
		}
		last.Sel = vector.All(row + 1)
	})
	s.fillFixed(batches)
	return batches, err
}

// fillFixed lets all batches share one vector for each column that has one value.
func (s *source) fillFixed(batches []*vector.Batch) {
	for i, b := range batches {
		for ordinal, value := range s.fixed {
			if value != nil && i > 0 && b.Len() == vector.BatchSize {
				b.Cols[ordinal] = batches[0].Cols[ordinal]
			} else if value != nil {
				b.Cols[ordinal].Fill(b.Len(), *value)
			}
		}
	}
}
