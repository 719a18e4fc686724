package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/ranges"
	"pghbase/internal/statistics"
	"pghbase/internal/vector"
)

// Guesses at the share of rows that pass a test.
const (
	unknownShare = 1.0 / 3
	rareShare    = 0.05
	// windowShare is for a value between two bounds.
	windowShare = 0.01
)

// selectivity is the share of rows for which a condition, which may be nil, is
// true. The terms on one column are judged together, and columns are taken to be
// independent.
func (o *optimizer) selectivity(e *expr.Expr) float64 {
	share := 1.0
	for _, group := range byColumn(expr.Conjuncts(e)) {
		share *= o.groupShare(group)
	}
	return share
}

// termGroup is the terms that read just one column, or one other term with a nil column.
type termGroup struct {
	column *expr.Expr
	terms  []*expr.Expr
}

func byColumn(terms []*expr.Expr) (groups []termGroup) {
	places := map[expr.ColumnID]int{}
	for _, term := range terms {
		column := onlyColumn(term)
		if column != nil {
			if at, ok := places[column.Column]; ok {
				groups[at].terms = append(groups[at].terms, term)
				continue
			}
			places[column.Column] = len(groups)
		}
		groups = append(groups, termGroup{column, []*expr.Expr{term}})
	}
	return groups
}

// onlyColumn returns the one column that e reads, or nil.
func onlyColumn(e *expr.Expr) (column *expr.Expr) {
	several := e.Contains(func(n *expr.Expr) bool {
		if isColumn(n) && column == nil {
			column = n
		}
		return isColumn(n) && n.Column != column.Column
	})
	if several {
		return nil
	}
	return column
}

func (o *optimizer) groupShare(g termGroup) float64 {
	share, bounds := 1.0, 0
	var ranged []*expr.Expr
	for _, term := range g.terms {
		switch known := o.knownNow(term, g.column); {
		case known != nil && o.valueSet(known, g.column) != nil:
			ranged = append(ranged, known)
		case known != nil:
			share *= o.tryOut(known, g.column)
		case isBound(term):
			bounds++
		default:
			share *= o.guess(term)
		}
	}
	if ranged != nil {
		// Above a scan, terms on a column mostly repeat or narrow those that the scan has applied.
		c := o.column(g.column)
		share *= min(statistics.Share(c.spread, o.valueSet(expr.AllOf(ranged), g.column))/(1-c.dropped), 1)
	}
	return share * [...]float64{1, unknownShare, windowShare}[min(bounds, 2)]
}

func isBound(term *expr.Expr) bool {
	op := term.Comparison()
	return op != 0 && op != function.Equal && op != function.NotEqual
}

// knownNow returns a function of one column with its stable parts, such as now(),
// computed. It is nil if that takes a run, or the column has no statistics to try it on.
func (o *optimizer) knownNow(e, column *expr.Expr) *expr.Expr {
	if column == nil || o.column(column).spread == nil || e.Volatile() ||
		e.Contains(func(n *expr.Expr) bool { return n.Op == expr.Param || n.Op == expr.Subquery }) {
		return nil
	}
	folded, _ := expr.Fold(e, &expr.Scope{Env: o.Env}) // an error is for the run to report
	return folded
}

// valueSet returns the values of a column that may pass a condition, or nil if no ranges say which.
func (o *optimizer) valueSet(e, column *expr.Expr) *ranges.Set {
	if !column.Type.Ordered() {
		return nil
	}
	boxes := ranges.Of(e, []expr.ColumnID{column.Column}, &expr.Scope{Env: o.Env})
	if len(boxes) == 0 {
		return ranges.NewSet(column.Type, false)
	}
	set := ranges.Hull(boxes)[0]
	// A pattern with no prefix allows every value.
	if set != nil && set.AllValues() && e.Op == expr.Call {
		return nil
	}
	return set
}

// tryOut judges a term, such as LIKE '%x%', by the values in its column's statistics.
func (o *optimizer) tryOut(term, column *expr.Expr) (share float64) {
	spread, results := o.column(column).spread, o.onKnownValues(term, column)
	if results == nil {
		return o.guess(term)
	}
	// That none of a few values passes does not make a term rare, unless its form does.
	tried := float64(len(spread.Bounds) + 1)
	passed := min(0.5, o.guess(term)*tried)
	for i := range len(spread.Common) + len(spread.Bounds) {
		switch {
		case results.Nulls[i] || results.Ints[i] == 0:
		case i < len(spread.Common):
			share += float64(spread.Shares[i])
		default:
			passed++
		}
	}
	return share + statistics.Uncommon(spread)*passed/tried
}

// onKnownValues computes e for a column's common values and then its bounds. It is nil if that fails.
func (o *optimizer) onKnownValues(e, column *expr.Expr) *vector.Vector {
	spread := o.column(column).spread
	values := slices.Concat(spread.Common, spread.Bounds)
	program, err := expr.Compile(e, []expr.ColumnID{column.Column}, &expr.Scope{Env: o.Env})
	if err != nil || len(values) == 0 {
		return nil
	}
	batch := &vector.Batch{Cols: []*vector.Vector{vector.New(column.Type)}}
	batch.Reset(len(values))
	for i, value := range values {
		batch.Cols[0].Set(i, value)
	}
	if results, err := program.Eval(batch); err == nil {
		return results
	}
	return nil
}

// guess judges a term by its form.
func (o *optimizer) guess(e *expr.Expr) float64 {
	switch {
	case e.Op == expr.Const:
		return float64(e.Value.Int)
	case e.Op == expr.Or:
		none := 1.0
		for _, term := range e.Args {
			none *= 1 - o.selectivity(term)
		}
		return 1 - none
	case e.Op == expr.Not:
		return 1 - o.selectivity(e.Args[0])
	case e.Op == expr.IsNull:
		if spread := o.column(e.Args[0]).spread; spread != nil {
			return float64(spread.Nulls)
		}
		return rareShare
	case e.Op == expr.In:
		return min(1, float64(len(e.Args)-1)*o.equalShare(e))
	case e.Comparison() == function.Equal, e.Op == expr.NotDistinct:
		return o.equalShare(e)
	case e.Comparison() == function.NotEqual:
		return 1 - o.equalShare(e)
	case e.Op == expr.Call && slices.Contains([]string{"~~", "~~*", "~", "~*"}, e.Func.Name):
		return rareShare
	case e.Op == expr.Call && slices.Contains([]string{"!~~", "!~~*", "!~", "!~*"}, e.Func.Name):
		return 1 - rareShare
	}
	return unknownShare
}

// equalShare is the share of rows that have any one value of a comparison's column.
func (o *optimizer) equalShare(e *expr.Expr) float64 {
	a, b := o.column(e.Args[0]), o.column(e.Args[1])
	if !a.measured && !b.measured {
		return 1.0 / guessedDistinct
	}
	return a.filled() * b.filled() / max(a.distinct, b.distinct)
}
