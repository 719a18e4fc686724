package exec

import (
	"slices"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/table"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

func (b *builder) openScan(n *plan.Scan) ([]stream.Stream, error) {
	terms, err := b.foldTerms(n.Where)
	if err != nil {
		return nil, err
	}
	if b.Lookups != nil && b.Lookups.scan == n {
		return one(b.Lookups.open(b, terms))
	}
	advice, err := b.narrowings(n)
	if err != nil {
		return nil, err
	}
	for _, term := range terms {
		if isAdvice(term) {
			advice = append(advice, term)
		}
	}
	if slices.ContainsFunc(advice, func(term *expr.Expr) bool { return term.Op == expr.Const }) {
		return one(stream.Empty, nil) // The term is false or null.
	}
	want, _, err := b.count(n.Want)
	if err != nil {
		return nil, err
	}
	request := b.request(n, advice, want)
	if n.Top != nil && !slices.ContainsFunc(terms, func(term *expr.Expr) bool { return !isAdvice(term) }) {
		b.rank(request, n)
	}
	scan, err := n.Table.Scan(b.ctx, request)
	if err != nil {
		return nil, err
	}
	b.onClose(scan.Close)
	if b.profile != nil {
		b.profile.of(n).access.CompareAndSwap(nil, new(scan.Explain()))
	}
	readers, sieves := scan.Readers(), b.sieves(n)
	streams := make([]stream.Stream, len(readers))
	for i, reader := range readers {
		if streams[i], err = b.check(reader, request, sieves, terms); err != nil {
			return nil, err
		}
	}
	return streams, nil
}

func (b *builder) request(n *plan.Scan, advice []*expr.Expr, want int64) *table.Request {
	request := &table.Request{
		Ordinals: n.Ordinals, IDs: plan.IDs(n.Cols), Where: expr.AllOf(advice), Order: n.Order, Want: int(max(want, 0)),
		Pending: true, Readers: maxStreams, Options: b.Options, Scope: b.scope, Txn: b.Txn, Only: b.oneScan,
	}
	if !b.Options.NoPushdown {
		request.Members = n.Members
	}
	if b.profile != nil {
		request.Stats = &b.profile.of(n).reads
	}
	return request
}

// rank passes on which rows come first. What fails here is for the sort above to report.
func (b *builder) rank(request *table.Request, n *plan.Scan) {
	for _, key := range n.Ranking {
		value, err := expr.Fold(key.Value, b.scope)
		if err != nil {
			return
		}
		request.Ranking = append(request.Ranking, table.SortKey{Value: value, Desc: key.Desc, NullsFirst: key.NullsFirst})
	}
	top, _, _ := b.count(n.Top)
	request.Top = int(max(top, 0))
}

// foldTerms returns the folded terms of a filter. A subquery that fails is left
// as it is, since no row may turn out to need it.
func (b *builder) foldTerms(where *expr.Expr) (terms []*expr.Expr, _ error) {
	for _, term := range expr.Conjuncts(where) {
		folded, err := expr.Fold(term, b.scope)
		if err != nil {
			if !term.Contains(isSubquery) {
				return nil, err
			}
			folded = term
		}
		terms = append(terms, expr.Conjuncts(folded)...)
	}
	return terms, nil
}

func isSubquery(e *expr.Expr) bool { return e.Op == expr.Subquery }

// isAdvice reports whether a table may evaluate a folded term for itself.
func isAdvice(term *expr.Expr) bool { return !term.Contains(isSubquery) && !term.Volatile() }

// count evaluates a bigint that may be nil or null.
func (b *builder) count(e *expr.Expr) (n int64, given bool, err error) {
	if e == nil {
		return 0, false, nil
	}
	d, err := expr.Value(e, b.scope)
	if err != nil || d.Null {
		return 0, false, err
	}
	return d.Int, true, nil
}

// source makes a stream of rows from outside the query, checking for cancellation each batch.
func (b *builder) source(reader table.Reader) stream.Stream {
	return stream.Func(func() (*vector.Batch, error) {
		for {
			if err := spill.Cancelled(b.ctx); err != nil {
				return nil, err
			}
			if batch, err := reader.Next(); batch == nil || err != nil || batch.Len() > 0 {
				if batch != nil && b.RowsRead != nil {
					b.RowsRead.Add(int64(batch.Len()))
				}
				return batch, err
			}
		}
	})
}
