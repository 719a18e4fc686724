package planner

import (
	"math"
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/table"
	"pghbase/planner/plan"
)

const (
	// copyOpenCost is for starting on a columnar copy, and copyCost for each of its rows.
	copyOpenCost, copyCost = 8000, 0.01
	// fetchExcess is how many times lookupCost a fetch from a busy cluster takes: 10 to 30 µs.
	// A scan slows down with the cluster, and a cached copy does not.
	fetchExcess = 3
	// skippingKeys is how many keys are worth listing just so that a copy can skip segments.
	skippingKeys = 32
)

// copied reports whether a scan is sure to have a columnar copy to read. That of a mapped table
// does not count: it may lack a column, and which columns are needed is not known until later.
func (o *optimizer) copied(scan *plan.Scan) bool {
	return scan.Table.Def().Copy != 0 && o.Options.Columnar != table.Never && len(scan.Order) == 0 &&
		!slices.Contains(scan.Ordinals, table.Token) && o.tableRows(scan) > copyOpenCost
}

// scanCost is what reading a table costs, with no help from a join.
func (o *optimizer) scanCost(scan *plan.Scan) float64 {
	if o.rows(scan); o.copied(scan) {
		return min(o.read[scan], (copyOpenCost+o.tableRows(scan)*copyCost)/fetchExcess)
	}
	return o.read[scan]
}

// readsCopy reports whether any scan under n costs less for having a copy.
func (o *optimizer) readsCopy(n plan.Node) (found bool) {
	plan.Walk(n, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok && o.scanCost(scan) < o.read[scan] {
			found = true
		}
	})
	return found
}

// keysWorthListing is the most values that a scan could fetch sooner than read its copy, or 0 if it has none.
func (o *optimizer) keysWorthListing(scan *plan.Scan, value *expr.Expr) int {
	if !o.copied(scan) {
		return 0
	}
	return int(min(max(o.scanCost(scan)/o.keyCost(scan, value), skippingKeys), math.MaxInt32))
}
