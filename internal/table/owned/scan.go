package owned

import (
	"context"
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/keyrange"
	"pghbase/internal/keyscan"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/txn"
	"pghbase/internal/vector"
)

// Scan chooses how to serve a request.
func (t *Table) Scan(ctx context.Context, request *table.Request) (table.Scan, error) {
	return t.scan(ctx, request, request.Only)
}

// Scan chooses how to serve a request. It is never a statement's only read, since the rows may follow.
func (ix *Index) Scan(ctx context.Context, request *table.Request) (table.Scan, error) {
	return ix.scan(ctx, request, false)
}

// scan sends HBase only tests of the key: one of a value would drop a row's new
// version, and let an old one through.
func (k *keyed) scan(ctx context.Context, request *table.Request, only bool) (table.Scan, error) {
	p, statement := k.project(request.Ordinals), request.Txn.Statement
	q := keyscan.Query{Store: k.store, Readers: request.Readers, Order: k.keyOrder(request.Order)}
	var where *expr.Expr
	if !request.NoPushdown {
		if key, ok := k.pointKey(request); ok {
			l := &lookup{ctx: ctx, statement: statement, stats: request.Stats, key: key, only: only, reader: reader{projection: p}}
			l.source, l.readers[0] = l, &l.reader
			return l, nil
		}
		where, q.Want = request.Where, request.Want
	}
	first, err := statement.Reader(ctx, k.name)
	if err != nil {
		return nil, err
	}
	first.Read.Stats = request.Stats
	q.Read, q.Boxes = first.Read, k.keyBoxes(ranges.Of(where, request.IDs, request.Scope), request.Ordinals)
	s := &scan{rows: k.keys.Scan(ctx, q)}
	for range s.rows.Readers() {
		// A reader that has read nothing yet holds no buffers, so its copies share none.
		s.readers = append(s.readers, &reader{projection: p, source: &resolver{ctx: ctx, rows: s.rows, versions: *first}})
	}
	return s, nil
}

// keyBoxes turns boxes of values into boxes of key bytes.
func (k *keyed) keyBoxes(boxes []ranges.Box, ordinals []int) (keyBoxes []keyrange.Box) {
	// Boxes share their sets, which may be long.
	type use struct {
		field int
		set   *ranges.Set
	}
	known := map[use][]ranges.Span{}
	for _, box := range boxes {
		fields := slices.Repeat([][]ranges.Span{{{}}}, len(k.fields))
		for i, f := range k.fields {
			if at := slices.Index(ordinals, f.Column); at >= 0 && box[at] != nil {
				u := use{i, box[at]}
				if _, ok := known[u]; !ok {
					known[u] = k.shape.Spans(i, u.set)
				}
				fields[i] = known[u]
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
	readers []table.Reader
}

func (s *scan) Readers() []table.Reader { return s.readers }

func (s *scan) Explain() (access table.Access) {
	access.Method, access.Details = s.rows.Explain()
	return access
}

func (s *scan) Close() {
	s.rows.Close()
	for _, r := range s.readers {
		r.(*reader).close()
	}
}

// resolver finds the versions that a statement sees in a scan's blocks.
type resolver struct {
	ctx      context.Context
	rows     *keyscan.Scan
	versions txn.Reader
	block    *store.Block
}

func (r *resolver) next() (found []txn.Version, more bool, err error) {
	r.release()
	if r.block, err = r.rows.Next(); r.block == nil {
		if err == nil {
			err = r.versions.End(r.ctx)
		}
		return nil, false, err
	}
	found, err = r.versions.Resolve(r.ctx, r.block)
	return found, err == nil, err
}

func (r *resolver) release() {
	r.block.Release()
	r.block = nil
}

// reader decodes the versions that it takes from a source, a batch at a time.
type reader struct {
	projection *projection
	source     interface {
		next() (found []txn.Version, more bool, err error)
		release()
	}
	decoder *Decoder
	// current are the last batch's, and rest those still to decode.
	current, rest []txn.Version
}

// Versions returns, by position, those of the last batch of a reader from this package.
func Versions(r table.Reader) []txn.Version { return r.(*reader).current }

func (r *reader) Next() (_ *vector.Batch, err error) {
	for len(r.rest) == 0 {
		var more bool
		if r.rest, more, err = r.source.next(); !more {
			return nil, err
		}
	}
	if r.decoder == nil {
		r.decoder = r.projection.decoder()
	}
	n := min(len(r.rest), vector.BatchSize)
	r.current, r.rest = r.rest[:n], r.rest[n:]
	return r.decoder.Decode(r.current)
}

func (r *reader) close() {
	if r.source.release(); r.decoder != nil {
		r.decoder.Close()
		r.decoder = nil
	}
}
