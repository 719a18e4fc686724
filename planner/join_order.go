package planner

import (
	"math"
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/planner/plan"
)

// reorderable reports whether a join is an inner one, or a test of one's rows that may come earlier.
func reorderable(j *plan.Join) bool {
	if j.Method == plan.Loop || j.On.Volatile() {
		return false
	}
	if j.Kind != plan.Semi && j.Kind != plan.Anti {
		return j.Kind == plan.Inner
	}
	left := j.Left
	if f, ok := left.(*plan.Filter); ok && !f.Where.Volatile() {
		left = f.Input
	}
	below, ok := left.(*plan.Join)
	return ok && !mayFail(j.On) && reorderable(below)
}

// joinGraph is a run of inner joins, as the parts to join and the terms between them.
type joinGraph struct {
	parts []plan.Node
	// owner says which part has each column.
	owner map[expr.ColumnID]int
	// terms are yet to be placed, and taken have been.
	terms, taken []*expr.Expr
	// tests are the semi and anti joins of the run's rows. Their Left is not yet set.
	tests []*plan.Join
}

func (g *joinGraph) add(n plan.Node) {
	if j, ok := n.(*plan.Join); ok && reorderable(j) {
		if g.add(j.Left); j.Kind != plan.Inner {
			g.tests = append(g.tests, j)
			return
		}
		g.add(j.Right)
		g.terms = append(g.terms, splitTerms(j.On)...)
		return
	}
	if f, ok := n.(*plan.Filter); ok && !f.Where.Volatile() {
		g.add(f.Input)
		g.terms = append(g.terms, splitTerms(f.Where)...)
		return
	}
	g.parts = append(g.parts, nil)
	g.place(len(g.parts)-1, n)
}

func (g *joinGraph) place(i int, n plan.Node) {
	g.parts[i] = n
	for _, c := range n.Columns() {
		g.owner[c.ID] = i
	}
}

// touched lists the parts that e reads, in order.
func (g *joinGraph) touched(e *expr.Expr) (parts []int) {
	e.Walk(func(n *expr.Expr) {
		if i, ok := g.owner[n.Column]; ok && !slices.Contains(parts, i) {
			parts = append(parts, i)
		}
	})
	slices.Sort(parts)
	return parts
}

// take removes the terms that read no parts but the given ones.
func (g *joinGraph) take(parts ...int) (taken []*expr.Expr) {
	taken, g.terms = partition(g.terms, func(e *expr.Expr) bool { return g.within(e, parts...) })
	g.taken = append(g.taken, taken...)
	return taken
}

func (g *joinGraph) within(e *expr.Expr, parts ...int) bool {
	return !e.Contains(func(n *expr.Expr) bool {
		i, ok := g.owner[n.Column]
		return ok && !slices.Contains(parts, i)
	})
}

// orderJoins finds the cheapest order. While the parts are too many to try all
// orders, it joins the two whose join is expected to be smallest.
func (o *optimizer) orderJoins(j *plan.Join, terms []*expr.Expr) plan.Node {
	g := &joinGraph{owner: map[expr.ColumnID]int{}}
	g.add(j)
	g.terms = append(g.terms, terms...)
	g.terms = append(g.terms, carried(g.terms, g.terms)...)
	for i, part := range g.parts {
		own := g.take(i)
		for _, term := range g.terms {
			if e := implied(term, func(e *expr.Expr) bool { return g.within(e, i) && e.Contains(isColumn) }); e != nil {
				own = append(own, e)
			}
		}
		g.place(i, o.push(part, own))
	}
	for _, test := range g.tests {
		o.pushTest(test, g)
	}
	for range len(g.parts) - maxSearched {
		a, b := o.cheapestPair(g)
		joined := &plan.Join{Left: g.parts[a], Right: g.parts[b], On: expr.AllOf(g.take(a, b))}
		g.parts[b] = nil
		g.place(a, joined)
	}
	return o.searchJoins(g)
}

// pushTest filters the right side of a semi or anti join by what its condition and the graph's constants say of it.
func (o *optimizer) pushTest(j *plan.Join, g *joinGraph) {
	inGraph := func(e *expr.Expr) bool { return !g.within(e) }
	on, toRight := partition(splitTerms(j.On), inGraph)
	derived, _ := partition(carried(g.taken, on), negate(inGraph))
	j.Right, j.On = o.push(j.Right, append(toRight, derived...)), expr.AllOf(on)
}

// cheapestPair returns the two parts to join next, the earlier first.
func (o *optimizer) cheapestPair(g *joinGraph) (a, b int) {
	between := map[[2]int][]*expr.Expr{}
	var pairs [][2]int
	for _, term := range g.terms {
		if parts := g.touched(term); len(parts) == 2 {
			pair := [2]int(parts)
			if between[pair] == nil {
				pairs = append(pairs, pair)
			}
			between[pair] = append(between[pair], term)
		}
	}
	if pairs == nil {
		for i, left := range g.parts {
			for k, right := range g.parts[i+1:] {
				if left != nil && right != nil {
					pairs = append(pairs, [2]int{i, i + 1 + k})
				}
			}
		}
	}
	least := math.Inf(1)
	for _, pair := range pairs {
		if cost := o.joinCost(g.parts[pair[0]], g.parts[pair[1]], between[pair]); cost <= least {
			least, a, b = math.Nextafter(cost, 0), pair[0], pair[1]
		}
	}
	return a, b
}

// joinCost is the rows that a join makes, or the pairs that it tries if it has no key.
func (o *optimizer) joinCost(left, right plan.Node, terms []*expr.Expr) float64 {
	if !slices.ContainsFunc(terms, isEquality) {
		terms = nil
	}
	return o.joinRows(plan.Inner, o.sidesOf(left, right), terms)
}

func isEquality(e *expr.Expr) bool { return e.Comparison() == function.Equal }

// equatesColumns reports whether a term says that two columns, compared as one type, are equal.
func equatesColumns(e *expr.Expr) bool {
	return isEquality(e) && isColumn(e.Args[0].Unlabelled()) && isColumn(e.Args[1].Unlabelled()) && e.Args[0].Type.OID == e.Args[1].Type.OID
}

// carried returns the terms that follow across equalities: with a.x = b.y, a
// comparison of a.x with a constant holds for b.y too, and may pick b's keys.
func carried(terms, equalities []*expr.Expr) (derived []*expr.Expr) {
	partners := map[expr.ColumnID][]*expr.Expr{}
	for _, e := range equalities {
		if equatesColumns(e) {
			a, b := e.Args[0].Unlabelled(), e.Args[1].Unlabelled()
			if compared := e.Args[0].Type.OID; a.Type.OID == compared && b.Type.OID == compared {
				partners[a.Column], partners[b.Column] = append(partners[a.Column], b), append(partners[b.Column], a)
			}
		}
	}
	for _, term := range terms {
		column := comparedColumn(term)
		if column == nil {
			continue
		}
		reached := []*expr.Expr{column}
		for i := 0; i < len(reached); i++ {
			for _, partner := range partners[reached[i].Column] {
				if !has(reached, partner) {
					reached = append(reached, partner)
					derived = append(derived, defined{column.Column: partner}.substitute(term))
				}
			}
		}
	}
	return slices.DeleteFunc(derived, func(e *expr.Expr) bool { return has(terms, e) })
}

// comparedColumn returns the column that a term compares with constants, or nil.
func comparedColumn(term *expr.Expr) *expr.Expr {
	if term.Comparison() == 0 && term.Op != expr.In || term.Volatile() || term.HasSubquery() {
		return nil
	}
	varying, _ := partition(term.Args, func(arg *expr.Expr) bool { return arg.Contains(isColumn) })
	if len(varying) != 1 || !isColumn(varying[0].Unlabelled()) {
		return nil
	}
	return varying[0].Unlabelled()
}
