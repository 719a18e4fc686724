package planner

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// columnEstimate is what is known of the table column that a value is. Its zero value knows nothing.
type columnEstimate struct {
	scan *plan.Scan
	// distinct is how many values the column has, of those that its own terms allow. It is 0 unless measured.
	distinct float64
	measured bool
	spread   *catalog.Distribution
	// dropped is the share of the table's rows that fail the scan's terms on this column.
	dropped float64
}

// filled is the share of rows that are not null.
func (c columnEstimate) filled() float64 {
	if c.spread == nil {
		return 1
	}
	return min((1-float64(c.spread.Nulls))/(1-c.dropped), 1)
}

func (o *optimizer) column(value *expr.Expr) columnEstimate {
	return o.columns[value.Unlabelled().Column]
}

// tableRows is how many rows a table has, with those added since it was analysed.
func (o *optimizer) tableRows(scan *plan.Scan) float64 {
	def, added := scan.Table.Def(), 0.0
	if o.Growth != nil {
		added = o.Growth(def)
	}
	switch s := def.Statistics; {
	case s != nil && s.Rows > 0:
		return max(s.Rows+added, 1)
	case s != nil, added > 0 && !def.Foreign():
		// An empty table is about to be filled, and perhaps not through this gateway.
		return max(added, guessedFewRows)
	}
	return max(added, guessedRows)
}

// describe notes what is known of a scan's columns, and returns the share of its rows that pass its filter.
func (o *optimizer) describe(scan *plan.Scan) float64 {
	def, rows := scan.Table.Def(), o.tableRows(scan)
	for i, column := range scan.Cols {
		c := columnEstimate{scan: scan, spread: def.Distribution(scan.Ordinals[i])}
		if slices.Equal(def.Key, scan.Ordinals[i:i+1]) {
			c.distinct = rows
		} else if c.spread != nil {
			// A column with many values gains more as the table grows.
			if c.distinct = float64(c.spread.Distinct); c.distinct > def.Statistics.Rows/10 {
				c.distinct *= rows / max(def.Statistics.Rows, 1)
			}
		}
		// The values of a table that has since doubled may be anything.
		if c.measured = c.distinct > 0; c.spread != nil && rows > 2*def.Statistics.Rows+guessedFewRows {
			c.spread = nil
		}
		o.columns[column.ID] = c
	}
	groups, all := byColumn(expr.Conjuncts(scan.Where)), 1.0
	shares := make([]float64, len(groups))
	for i, group := range groups {
		shares[i] = o.groupShare(group)
		all *= shares[i]
	}
	o.noteRowsRead(scan, groups, shares)
	for i, group := range groups {
		if group.column == nil {
			continue
		}
		if c := o.column(group.column); c.scan == scan && c.measured {
			c.distinct = max(c.distinct*shares[i]/max(c.filled(), shares[i], 1/rows), 1)
			c.dropped = 1 - max(shares[i], 1/rows, 1e-12)
			o.columns[group.column.Column] = c
		}
	}
	return all
}

// noteRowsRead works out how many rows a scan goes over: those within its terms on
// the first columns of the key or of an index.
func (o *optimizer) noteRowsRead(scan *plan.Scan, groups []termGroup, shares []float64) {
	byKey, byIndex := 1.0, 1.0
	for i, group := range groups {
		if group.column == nil || o.Options.NoPushdown || !slices.ContainsFunc(group.terms, picksRange) {
			continue
		}
		if o.keySeeks(scan, group.column) {
			byKey *= shares[i]
		} else if o.indexSeeks(scan, group.column) {
			byIndex = min(byIndex, shares[i]*lookupCost)
		}
	}
	o.read[scan] = o.tableRows(scan) * min(byKey, byIndex)
}

// picksRange reports whether a term on one column has the form of a range of it.
func picksRange(term *expr.Expr) bool {
	if term.Op == expr.Or {
		return !slices.ContainsFunc(term.Args, negate(picksRange))
	}
	opaque := func(n *expr.Expr) bool {
		return n != term && n.Op == expr.Call && n.Func.Monotonic == 0 && n.Contains(isColumn)
	}
	return (isBound(term) || term.Op == expr.In || isEquality(term)) && !term.Contains(opaque)
}

func (o *optimizer) inherit(columns []plan.Column, values []*expr.Expr) {
	for i, c := range columns {
		o.columns[c.ID] = o.column(values[i])
	}
}

// groups is how many combinations of some values there are among so many rows.
func (o *optimizer) groups(keys []*expr.Expr, rows float64) float64 {
	// The columns of one table have no more combinations than it yields rows.
	var scans []*plan.Scan
	counts, groups := map[*plan.Scan]float64{}, 1.0
	for _, key := range keys {
		distinct, scan := o.distinct(key, rows)
		if counts[scan] == 0 {
			scans, counts[scan] = append(scans, scan), 1
		}
		counts[scan] *= distinct
	}
	for _, scan := range scans {
		if scan != nil {
			counts[scan] = min(counts[scan], o.rows(scan))
		}
		groups *= counts[scan]
	}
	return min(groups, rows)
}

// distinct is how many values an expression has among so many rows, and the scan that it depends on, if just one.
func (o *optimizer) distinct(e *expr.Expr, rows float64) (float64, *plan.Scan) {
	column, unknown := onlyColumn(e), max(guessedDistinct, rows/10)
	switch {
	case e.Type.OID == types.Bool:
		return 2, nil
	case e.Op == expr.Const:
		return 1, nil
	case column == nil || e.Volatile():
		return unknown, nil
	}
	c := o.column(column)
	switch {
	case !c.measured && c.scan != nil:
		return guessedDistinct, c.scan
	case !c.measured:
		return unknown, nil
	case isColumn(e.Unlabelled()):
		return c.distinct, c.scan
	}
	return min(c.distinct, o.results(e, column, unknown)), c.scan
}

// results counts the results of a function of a column, such as the year of a
// date, if its known values give so few that there can hardly be more.
func (o *optimizer) results(e, column *expr.Expr, otherwise float64) float64 {
	if e = o.knownNow(e, column); e == nil || !e.Type.Ordered() {
		return otherwise
	}
	results := o.onKnownValues(e, column)
	if results == nil {
		return otherwise
	}
	var values []types.Datum
	spread, compare := o.column(column).spread, types.Comparer(e.Type)
	tried := len(spread.Common) + len(spread.Bounds)
	for i := range tried {
		if d := results.Get(i); !d.Null && !slices.ContainsFunc(values, func(other types.Datum) bool { return compare(d, other) == 0 }) {
			values = append(values, d)
		}
	}
	if 3*len(values) > 2*tried {
		return otherwise
	}
	return float64(max(len(values), 1))
}
