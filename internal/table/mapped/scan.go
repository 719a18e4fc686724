package mapped

import (
	"context"
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/keyrange"
	"pghbase/internal/keyscan"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// Scan chooses how to serve a request.
func (t *Table) Scan(ctx context.Context, request *table.Request) (table.Scan, error) {
	view, err := t.storeFor(request)
	if err != nil {
		return nil, err
	}
	p := t.projectFor(request)
	q := keyscan.Query{Store: view, Read: p.read, Readers: request.Readers}
	q.Read.Stats = request.Stats
	var where *expr.Expr
	if !request.NoPushdown {
		where, q.Want = request.Where, request.Want
	}
	if key, ok := t.pointKey(where, request); ok {
		return t.newLookup(ctx, &q, p, key), nil
	}
	where, ids, cells := p.withMembers(where, request.IDs)
	boxes := ranges.Of(where, ids, request.Scope)
	q.Boxes, q.Filter = t.keyBoxes(boxes, p), cellFilter(boxes, cells)
	q.Order = t.keyOrder(request.Order)
	s := &scan{rows: t.keys.Scan(ctx, q), filter: q.Filter}
	s.source = s.rows
	if stamp, from := t.earliest(boxes, p); from > 0 && s.Explain().Method != keyscan.Get {
		s.narrowInTime(ctx, t, q, p, stamp, from)
	}
	s.readers = make([]table.Reader, s.rows.Readers())
	for i := range s.readers {
		s.readers[i] = &reader{t: t, projection: p, source: s.source}
	}
	return s, nil
}

// keyBoxes turns boxes of values into boxes of key bytes.
func (t *Table) keyBoxes(boxes []ranges.Box, p *projection) (keyBoxes []keyrange.Box) {
	// Boxes share their sets, which may be long.
	known := map[*ranges.Set][]ranges.Span{}
	for _, box := range boxes {
		fields := slices.Repeat([][]ranges.Span{{{}}}, len(t.def.Key))
		for _, out := range p.keys {
			if set := box[out.position]; set != nil {
				if _, ok := known[set]; !ok {
					known[set] = out.codec.Spans(set)
				}
				fields[out.keyField] = known[set]
			}
		}
		if keyBox, ok := keyrange.NewBox(fields); ok {
			keyBoxes = append(keyBoxes, keyBox)
		}
	}
	return keyBoxes
}

// scan is a request served by package keyscan.
type scan struct {
	rows    *keyscan.Scan
	filter  store.Filter
	readers []table.Reader
	// source is rows, or stands in front of it. timeRange is a line for EXPLAIN, or empty.
	source    blocks
	timeRange string
}

// blocks is where readers get their rows.
type blocks interface{ Next() (*store.Block, error) }

func (s *scan) Readers() []table.Reader { return s.readers }

func (s *scan) Explain() table.Access {
	method, details := s.rows.Explain()
	if s.filter != nil && method != keyscan.Get {
		details = append(details, "HBase Filter: "+describeFilter(s.filter))
	}
	if s.timeRange != "" {
		details = append(details, s.timeRange)
	}
	return table.Access{Method: method, Details: details}
}

func (s *scan) Close() {
	s.rows.Close()
	for _, r := range s.readers {
		r.(*reader).close()
	}
}

// reader decodes the blocks that it takes from a source, a batch at a time.
type reader struct {
	t          *Table
	projection *projection
	source     blocks
	decoder    *decoder
	block      *store.Block
	// next is the block's first row that has not been decoded.
	next int
}

func (r *reader) Next() (*vector.Batch, error) {
	for r.block == nil || r.next == r.block.Len() {
		r.block.Release()
		var err error
		if r.block, err = r.source.Next(); r.block == nil {
			return nil, err
		}
		r.next = 0
	}
	if r.decoder == nil {
		r.decoder = r.t.decoderOf(r.projection)
	}
	d := r.decoder
	for d.rows = d.rows[:0]; r.next < r.block.Len() && len(d.rows) < vector.BatchSize; r.next++ {
		d.rows = append(d.rows, r.block.Row(r.next))
	}
	return d.decode(d.rows)
}

func (r *reader) close() {
	if r.decoder != nil {
		r.decoder.release()
	}
	r.block.Release()
	r.block, r.decoder = nil, nil
}
