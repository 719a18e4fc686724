package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/table"
	"pghbase/planner/plan"
)

// A table picks among its indexes when a scan starts. The planner only gives it
// the chance, and a plan holds whether or not an index is then used.

// indexSeeks reports whether an index of a scan's table is in the order of a value.
func (o *optimizer) indexSeeks(scan *plan.Scan, value *expr.Expr) bool {
	indexed, ok := scan.Table.(table.Indexed)
	if !ok || o.Options.NoPushdown || o.Options.NoIndexes || o.Options.Before != 0 && indexed.Def().Foreign() {
		return false
	}
	request := &table.Request{Ordinals: scan.Ordinals, IDs: plan.IDs(scan.Cols), Where: scan.Where, Scope: &expr.Scope{Env: o.Env}}
	return indexed.Seeks(request, value, fixedColumns(scan))
}

// rank tells a scan with indexes that, of n's rows, only the first in an order are
// of use. With no keys, any will do.
func rank(n plan.Node, keys []plan.SortKey, rows *expr.Expr) {
	switch n := n.(type) {
	case *plan.Scan:
		opaque := func(key plan.SortKey) bool {
			return key.Value.Volatile() || key.Value.Contains(func(e *expr.Expr) bool { return e.Op == expr.Subquery })
		}
		if _, indexed := n.Table.(table.Indexed); indexed && n.Top == nil && !slices.ContainsFunc(keys, opaque) {
			n.Ranking, n.Top = keys, rows
		}
	case *plan.Project:
		rank(n.Input, keysBelow(n, keys), rows)
	}
}

// keysBelow puts an order of a projection's rows in terms of its input.
func keysBelow(p *plan.Project, keys []plan.SortKey) []plan.SortKey {
	values := definitions(p.Cols, p.Values)
	below := slices.Clone(keys)
	for i := range below {
		below[i].Value = values.substitute(below[i].Value)
	}
	return below
}
