package planner

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

// maxSearched is the most parts whose orders are all tried. That takes 3^n steps.
const maxSearched = 10

// partSet has a bit for each part of a search.
type partSet uint16

func (s partSet) has(other partSet) bool { return s&other == other }
func (s partSet) single() bool           { return s&(s-1) == 0 }
func (s partSet) first() int             { return bits.TrailingZeros16(uint16(s)) }

// joinSearch finds the cheapest way to join each set of parts, from those of its subsets.
type joinSearch struct {
	*optimizer
	parts   []searchPart
	owner   map[expr.ColumnID]partSet
	classes []*equalClass
	// terms are those outside the classes, and reads has the parts that each reads.
	terms []*expr.Expr
	reads []partSet
	// wideKeys has the sides of the equalities that read more than two parts.
	wideKeys [][2]partSet
	best     []joinChoice
}

type searchPart struct {
	node plan.Node
	// test is set if the part is the right side of that semi or anti join, which
	// must follow the parts that it needs.
	test  *plan.Join
	needs partSet
	// lookups are the ways to fetch the part's rows by another part's values.
	lookups []partLookup
}

type partLookup struct {
	from partSet
	cost float64
}

// joinChoice is how to join a set of parts.
type joinChoice struct {
	possible    bool
	left, right partSet
	// linked has the parts that share an equality with one of the set.
	linked partSet
	// crosses counts the joins without a key. One more outweighs any cost, since a
	// side that is larger than expected would make it quadratic.
	crosses    int
	rows, cost float64
}

// searchJoins joins what is left of a graph.
func (o *optimizer) searchJoins(g *joinGraph) plan.Node {
	s := &joinSearch{optimizer: o, owner: map[expr.ColumnID]partSet{}}
	for _, part := range g.parts {
		if part != nil {
			s.addPart(searchPart{node: part})
		}
	}
	placed := min(len(g.tests), maxSearched-len(s.parts))
	for _, test := range g.tests[:placed] {
		s.addPart(searchPart{node: test.Right, test: test, needs: s.partsOf(test.On)})
	}
	s.best = make([]joinChoice, 1<<len(s.parts))
	for i, part := range s.parts {
		s.best[1<<i] = joinChoice{possible: part.test == nil, rows: o.rows(part.node), cost: o.readCost(part.node)}
	}
	s.addTerms(g.terms)
	all := partSet(len(s.best) - 1)
	for set := partSet(1); set <= all; set++ {
		if !set.single() {
			s.choose(set)
		}
	}
	root := s.build(all)
	for _, test := range g.tests[placed:] {
		test.Left, root = root, test
	}
	return root
}

func (s *joinSearch) addPart(part searchPart) {
	for _, c := range part.node.Columns() {
		s.owner[c.ID] = 1 << len(s.parts)
	}
	s.parts = append(s.parts, part)
}

func (s *joinSearch) partsOf(e *expr.Expr) (set partSet) {
	e.Walk(func(n *expr.Expr) { set |= s.owner[n.Column] })
	return set
}

func (s *joinSearch) addTerms(terms []*expr.Expr) {
	s.classes, s.terms = equalClasses(terms, s.partsOf)
	for _, class := range s.classes {
		costs := map[*expr.Expr]float64{}
		for _, m := range class.members {
			costs[m.value] = s.link(m.value, class.parts())
		}
		// A join hands its keys to the scan of the member that stands for its side.
		slices.SortStableFunc(class.members, func(a, b classMember) int { return cmp.Compare(costs[a.value], costs[b.value]) })
	}
	for _, term := range s.terms {
		s.reads = append(s.reads, s.partsOf(term))
		s.addKey(term, true)
	}
	for _, part := range s.parts {
		if part.test != nil {
			for _, term := range expr.Conjuncts(part.test.On) {
				s.addKey(term, false)
			}
		}
	}
}

// addKey notes a term that may be the key of a join.
func (s *joinSearch) addKey(term *expr.Expr, inner bool) {
	if !isEquality(term) && term.Op != expr.NotDistinct {
		return
	}
	switch a, b := s.partsOf(term.Args[0]), s.partsOf(term.Args[1]); {
	case a == 0 || b == 0 || a&b != 0:
	case a.single() && b.single():
		s.link(term.Args[0], b)
		s.link(term.Args[1], a)
	case inner:
		s.wideKeys = append(s.wideKeys, [2]partSet{a, b})
	}
}

// link notes that some parts give values for one of another, and returns the cost of a lookup by it.
func (s *joinSearch) link(value *expr.Expr, from partSet) float64 {
	own := s.partsOf(value)
	part := &s.parts[own.first()]
	s.best[own].linked |= from
	cost := s.keyCost(part.node, value)
	if !math.IsInf(cost, 1) {
		part.lookups = append(part.lookups, partLookup{from, cost})
	}
	return cost
}

func (s *joinSearch) choose(set partSet) {
	best, lowest := &s.best[set], set&-set
	best.linked = s.best[lowest].linked | s.best[set^lowest].linked
	// The left side has the first part, so ties go to the order as written.
	for left := (set - 1) & set; left > 0; left = (left - 1) & set {
		right := set ^ left
		test := s.testOf(right)
		if left&lowest == 0 || !s.best[left].possible || test == nil && !s.best[right].possible || test != nil && !left.has(s.parts[right.first()].needs) {
			continue
		}
		crosses, cost := s.cost(left, right)
		if !best.possible || crosses < best.crosses || crosses == best.crosses && cost <= best.cost {
			best.possible, best.left, best.right, best.crosses, best.cost = true, left, right, crosses, cost
		}
	}
	if best.possible {
		kind, terms := s.condition(best.left, best.right)
		best.rows = min(max(s.joinRows(kind, [2]joinSide{s.side(best.left), s.side(best.right)}, terms), 1), math.MaxInt64)
		best.cost += best.rows * passCost
	}
}

// testOf returns the semi or anti join whose right side a set is, or nil.
func (s *joinSearch) testOf(set partSet) *plan.Join {
	if !set.single() {
		return nil
	}
	return s.parts[set.first()].test
}

func (s *joinSearch) side(set partSet) joinSide {
	return joinSide{s.best[set].rows, func(e *expr.Expr) bool { return s.partsOf(e)&set != 0 }}
}

// cost is that of both sides and of their join, but for the rows that it yields.
func (s *joinSearch) cost(left, right partSet) (crosses int, cost float64) {
	l, r, test := &s.best[left], &s.best[right], s.testOf(right)
	crosses = l.crosses + r.crosses
	spans := func(key [2]partSet) bool {
		return left.has(key[0]) && right.has(key[1]) || left.has(key[1]) && right.has(key[0])
	}
	if test == nil && l.linked&right == 0 && !slices.ContainsFunc(s.wideKeys, spans) {
		return crosses + 1, l.cost + r.cost + l.rows*r.rows*passCost
	}
	cost = l.cost + r.cost + min(l.rows, r.rows)*buildCost + max(l.rows, r.rows)*passCost
	if cost = min(cost, s.lookupsCost(left, right)); test == nil || test.Kind == plan.Semi {
		cost = min(cost, s.lookupsCost(right, left))
	}
	return crosses, cost
}

// lookupsCost is the cost of one side and of fetching the other's rows by its values.
func (s *joinSearch) lookupsCost(driver, fetched partSet) float64 {
	cost := math.Inf(1)
	if fetched.single() {
		for _, lookup := range s.parts[fetched.first()].lookups {
			if lookup.from&driver != 0 {
				cost = min(cost, s.best[driver].cost+s.best[driver].rows*(lookup.cost+buildCost))
			}
		}
	}
	return cost
}

// condition returns the kind and the terms of the join of two sets.
func (s *joinSearch) condition(left, right partSet) (_ plan.JoinKind, terms []*expr.Expr) {
	if test := s.testOf(right); test != nil {
		return test.Kind, expr.Conjuncts(test.On)
	}
	terms = links(s.classes, left, right)
	for i, reads := range s.reads {
		if (left | right).has(reads) && !left.has(reads) && !right.has(reads) {
			terms = append(terms, s.terms[i])
		}
	}
	return plan.Inner, terms
}

func (s *joinSearch) build(set partSet) plan.Node {
	if set.single() {
		return s.parts[set.first()].node
	}
	best := s.best[set]
	kind, terms := s.condition(best.left, best.right)
	return &plan.Join{Kind: kind, Left: s.build(best.left), Right: s.build(best.right), On: expr.AllOf(terms)}
}
