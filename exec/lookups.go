package exec

import (
	"slices"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/ranges"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// maxLookedUp is the most rows that Lookups holds, since each run goes through them all.
const maxLookedUp = 4 * vector.BatchSize

// Lookups is the rows that several runs of one query need, read in one go. A run
// that has it in its Context reads nothing, and filters these rows as it would the table's.
// An order that the table promised is that of its keys, and so holds for each run's part.
type Lookups struct {
	scan    *plan.Scan
	batches []*vector.Batch
}

// IsLookup reports whether q reads only rows in which a column equals a parameter,
// and does nothing that a later statement could notice.
func IsLookup(q *plan.Query) bool {
	if !q.OneScan || q.Writes || q.Fields == nil {
		return false
	}
	volatile := false
	walk(q.Root, func(n plan.Node) {
		volatile = volatile || slices.ContainsFunc(n.Exprs(), func(e **expr.Expr) bool { return (*e).Volatile() })
	})
	return !volatile && slices.ContainsFunc(expr.Conjuncts(onlyScan(q).Where), func(term *expr.Expr) bool {
		return term.Comparison() == function.Equal && hasParam(term)
	})
}

func onlyScan(q *plan.Query) *plan.Scan {
	n := q.Root
	for len(n.Inputs()) > 0 {
		n = *n.Inputs()[0]
	}
	return n.(*plan.Scan)
}

func hasParam(e *expr.Expr) bool {
	return e.Contains(func(n *expr.Expr) bool { return n.Op == expr.Param })
}

// narrowAccess lists the ways of reading that bring little but the rows asked for.
var narrowAccess = []string{"Get", "Range Scan", "Index Lookup", "Index Only Scan"}

// LookUp reads for a query that IsLookup, and for each list of parameters. It
// returns nil if the rows are too many, or if no key or index leads to them.
func LookUp(q *plan.Query, c *Context, runs [][]types.Datum) (*Lookups, error) {
	var running query
	running.start(q.Root, c)
	b, l := &running.root, &Lookups{scan: onlyScan(q)}
	defer b.close()
	terms, err := l.terms(*b.scope, runs)
	if terms == nil || err != nil {
		return nil, err
	}
	request := b.request(l.scan, terms, 0)
	request.Readers = 1
	scan, err := l.scan.Table.Scan(b.ctx, request)
	if err != nil {
		return nil, err
	}
	defer scan.Close()
	if !slices.Contains(narrowAccess, scan.Explain().Method) {
		return nil, nil
	}
	for source, rows, bytes := b.source(scan.Readers()[0]), 0, 0; rows <= maxLookedUp && int64(bytes) <= b.budget.Limit; {
		batch, err := source.Next()
		if err != nil {
			return nil, err
		}
		if batch == nil {
			return l, nil
		}
		kept := vector.NewBatch(plan.Types(l.scan.Cols))
		for i, v := range kept.Cols {
			v.Append(batch.Cols[i], batch.Sel)
		}
		kept.Sel, l.batches = vector.All(batch.Len()), append(l.batches, kept)
		rows, bytes = rows+kept.Len(), bytes+spill.Footprint(kept.Cols)
	}
	return nil, nil
}

// terms returns a folded filter that passes the rows of every run, or nil if it has none.
func (l *Lookups) terms(scope expr.Scope, runs [][]types.Datum) (terms []*expr.Expr, _ error) {
	var varying, choices []*expr.Expr
	for _, term := range expr.Conjuncts(l.scan.Where) {
		switch {
		case term.Contains(func(n *expr.Expr) bool { return n.Op == expr.Call && n.Func.Volatility != function.Immutable }):
			// It may come out otherwise when the run has its turn.
		case hasParam(term):
			varying = append(varying, term)
		default:
			terms = append(terms, term)
		}
	}
	if varying == nil {
		return nil, nil
	}
	each := expr.AllOf(varying)
	for _, scope.Params = range runs {
		folded, err := expr.Fold(each, &scope)
		if err != nil {
			return nil, err
		}
		if keys := equalities(expr.Conjuncts(folded)); keys != nil {
			choices = append(choices, keys)
		} else if folded.Op != expr.Const || !folded.Value.Null && folded.Value.Int != 0 {
			return nil, nil
		}
	}
	if choices == nil {
		return nil, nil
	}
	return append(terms, expr.AnyOf(choices)), nil
}

// equalities returns the AND of those folded terms that equate a column with a constant, or nil.
func equalities(terms []*expr.Expr) *expr.Expr {
	var found []*expr.Expr
	for _, term := range terms {
		if _, _, ok := ranges.Equality(term); ok {
			found = append(found, term)
		}
	}
	return expr.AllOf(found)
}

// open yields one run's rows. Its keys are tested first, since the rest of its
// filter might fail on the rows of other runs.
func (l *Lookups) open(b *builder, terms []*expr.Expr) (stream.Stream, error) {
	rest, layout := l.batches, plan.IDs(l.scan.Cols)
	own, err := stream.Filter(stream.Func(func() (next *vector.Batch, _ error) {
		if len(rest) > 0 {
			next, rest = rest[0], rest[1:]
		}
		return next, nil
	}), equalities(terms), layout, b.scope)
	if err != nil {
		return nil, err
	}
	return stream.Filter(own, expr.AllOf(terms), layout, b.scope)
}
