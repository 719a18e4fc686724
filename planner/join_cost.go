package planner

import (
	"math"
	"slices"

	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

// Costs are in the time that a scan takes to read one row.
const (
	lookupCost = 20
	// buildCost is for a row that a hash join holds, and passCost for one that it probes with or yields.
	buildCost, passCost = 0.3, 0.1
)

// joinSide is as much of a side as its join's size depends on.
type joinSide struct {
	rows   float64
	usedBy func(*expr.Expr) bool
}

func (o *optimizer) sidesOf(left, right plan.Node) [2]joinSide {
	return [2]joinSide{{o.rows(left), o.columnsOf(left).UsedBy}, {o.rows(right), o.columnsOf(right).UsedBy}}
}

// joinRows is how many rows a join on some terms yields.
func (o *optimizer) joinRows(kind plan.JoinKind, sides [2]joinSide, terms []*expr.Expr) float64 {
	var keys []plan.JoinKey
	passing := 1.0
	for _, term := range terms {
		if key, ok := equation(term, sides[0].usedBy, sides[1].usedBy); ok {
			keys = append(keys, key)
			continue
		}
		if _, known := o.shares[term]; !known {
			o.shares[term] = o.selectivity(term)
		}
		passing *= o.shares[term]
	}
	left, right := sides[0].rows, sides[1].rows
	values, offered, filled, measured := 1.0, 1.0, [2]float64{1, 1}, true
	for _, group := range o.byTables(keys) {
		l, r := o.keyValues(group, leftKey, left, right), o.keyValues(group, rightKey, right, left)
		// Each value on the side with fewer is taken to occur on the other. Keys between
		// two tables are seldom independent, and have no more values than either has rows.
		values *= max(min(max(l.all, r.all), l.limit, r.limit), l.most, r.most)
		offered, filled, measured = offered*r.all, [2]float64{filled[0] * l.filled, filled[1] * r.filled}, measured && l.measured
	}
	partners := right * filled[1] * passing
	matches, matched := left*filled[0]*partners/values, filled[0]*min(partners, offered, values)/values
	if !measured {
		matched = min(matched, 0.5)
	}
	switch kind {
	case plan.Left:
		return max(matches, left)
	case plan.Full:
		return max(matches, left, right)
	case plan.Semi:
		return left * matched
	case plan.Anti:
		return left * max(1-matched, rareShare)
	case plan.Single:
		return left
	}
	return matches
}

// byTables groups the keys that compare the same two tables.
func (o *optimizer) byTables(keys []plan.JoinKey) (groups [][]plan.JoinKey) {
	tables := func(k plan.JoinKey) [2]*plan.Scan {
		return [2]*plan.Scan{o.column(k.Left).scan, o.column(k.Right).scan}
	}
	for _, key := range keys {
		if i := slices.IndexFunc(groups, func(g []plan.JoinKey) bool { return tables(g[0]) == tables(key) }); i >= 0 {
			groups[i] = append(groups[i], key)
		} else {
			groups = append(groups, []plan.JoinKey{key})
		}
	}
	return groups
}

// keyValues describes one table's values of a join's keys.
type keyValues struct {
	// all multiplies the keys' numbers of values, most is the largest of those, and limit is the table's rows.
	all, most, limit float64
	// filled is the share of rows in which no key is null.
	filled   float64
	measured bool
}

func (o *optimizer) keyValues(keys []plan.JoinKey, value func(plan.JoinKey) *expr.Expr, rows, otherRows float64) keyValues {
	v := keyValues{all: 1, most: 1, limit: rows, filled: 1, measured: true}
	for _, key := range keys {
		c := o.column(value(key))
		if c.measured {
			v.limit = o.tableRows(c.scan)
		} else {
			c.distinct, v.measured = min(rows, otherRows), false
		}
		if v.all, v.most = v.all*c.distinct, max(v.most, c.distinct); !key.NullsEqual {
			v.filled *= c.filled()
		}
	}
	return v
}

// readCost is what reading all of n's tables costs.
func (o *optimizer) readCost(n plan.Node) (cost float64) {
	plan.Walk(n, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			cost += o.scanCost(scan)
		}
	})
	return cost
}

// keyCost is what fetching n's rows with one value costs. It is infinite unless n
// reads one table, which finds them without a scan.
func (o *optimizer) keyCost(n plan.Node, value *expr.Expr) float64 {
	cost, leaves := math.Inf(1), 0
	plan.Walk(n, func(n plan.Node) {
		if len(n.Inputs()) == 0 {
			leaves++
		}
	})
	if leaves != 1 || o.Options.NoPushdown || plan.Volatile(n) {
		return cost
	}
	trace(n, value, func(scan *plan.Scan, value *expr.Expr) {
		o.rows(scan)
		found := 1.0
		if c := o.column(value); c.measured {
			found = max(o.read[scan]/c.distinct, 1)
		}
		if o.keySeeks(scan, value) {
			cost = lookupCost + found - 1
		} else if isColumn(value.Unlabelled()) && o.indexSeeks(scan, value) {
			cost = lookupCost * (1 + found)
		}
	})
	return cost
}

// keySeeks reports whether a value is a key column with none before it but those that the filter fixes.
func (o *optimizer) keySeeks(scan *plan.Scan, value *expr.Expr) bool {
	ordinal, ok := ordinalOf(scan, value)
	if !ok || !slices.Contains(scan.Table.Def().Key, ordinal) {
		return false
	}
	fixed := fixedColumns(scan)
	for _, k := range scan.Table.Def().Key {
		if k == ordinal || !slices.Contains(fixed, k) {
			return k == ordinal
		}
	}
	return false
}
