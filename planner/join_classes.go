package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/types"
)

// equalClass is columns of different parts that must all be equal. From a = b and
// b = c it lets a join c directly, and keeps the three from counting as three tests.
type equalClass struct {
	// equality is one of the terms that made the class, and the pattern for new ones.
	equality *expr.Expr
	members  []classMember
}

type classMember struct {
	value *expr.Expr
	part  partSet
}

// equalClasses takes the terms that equate columns of two parts, and returns the others.
func equalClasses(terms []*expr.Expr, partsOf func(*expr.Expr) partSet) (classes []*equalClass, rest []*expr.Expr) {
	type comparedAs struct {
		column expr.ColumnID
		oid    types.OID
	}
	name := func(value *expr.Expr) comparedAs { return comparedAs{value.Unlabelled().Column, value.Type.OID} }
	classOf := map[comparedAs]*equalClass{}
	for _, term := range terms {
		if !equatesColumns(term) {
			rest = append(rest, term)
			continue
		}
		for _, value := range term.Args {
			if classOf[name(value)] == nil {
				classOf[name(value)] = &equalClass{term, []classMember{{value, partsOf(value)}}}
				classes = append(classes, classOf[name(value)])
			}
		}
		if a, b := classOf[name(term.Args[0])], classOf[name(term.Args[1])]; a != b {
			for _, m := range b.members {
				classOf[name(m.value)] = a
			}
			a.members, b.members = append(a.members, b.members...), nil
		}
	}
	return slices.DeleteFunc(classes, func(c *equalClass) bool { return c.members == nil }), rest
}

// within returns the members in some parts. Alike says that they are known to be
// equal, as they are once any two of their parts have been joined.
func (c *equalClass) within(parts partSet) (members []classMember, alike bool) {
	for _, m := range c.members {
		if m.part&parts != 0 {
			members = append(members, m)
			alike = alike || m.part != members[0].part
		}
	}
	return members, alike
}

// links returns the equalities that a join of two sets of parts needs. A side is
// stood for by its part with the most keys, since the size of a join on several
// can be told only where they are between the same two tables.
func links(classes []*equalClass, left, right partSet) (terms []*expr.Expr) {
	var keys [maxSearched]int
	classes = slices.DeleteFunc(slices.Clone(classes), func(c *equalClass) bool { return c.parts()&left == 0 || c.parts()&right == 0 })
	for _, c := range classes {
		for _, m := range c.members {
			keys[m.part.first()]++
		}
	}
	for _, c := range classes {
		terms = c.appendLinks(terms, left, right, func(a, b classMember) int { return keys[b.part.first()] - keys[a.part.first()] })
	}
	return terms
}

func (c *equalClass) parts() (all partSet) {
	for _, m := range c.members {
		all |= m.part
	}
	return all
}

func (c *equalClass) appendLinks(terms []*expr.Expr, left, right partSet, preference func(a, b classMember) int) []*expr.Expr {
	a, aAlike := c.within(left)
	b, bAlike := c.within(right)
	slices.SortStableFunc(a, preference)
	slices.SortStableFunc(b, preference)
	link := func(x, y classMember) { terms = append(terms, c.equality.WithArgs([]*expr.Expr{x.value, y.value})) }
	link(a[0], b[0])
	for i := 1; i < len(a) && !aAlike; i++ {
		link(a[i], b[0])
	}
	for i := 1; i < len(b) && !bAlike; i++ {
		link(a[0], b[i])
	}
	return terms
}
