package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// recursiveUnion binds a UNION under WITH RECURSIVE, whose right side may read its rows.
func (b *binder) recursiveUnion(c *cte, s *ast.SelectStmt) *result {
	left := b.query(s.Larg)
	seed := b.project(left)
	node := &plan.Recursive{Name: c.def.Ctename, Seed: seed, Distinct: !s.All}
	for _, column := range seed.Cols {
		node.Cols = append(node.Cols, b.Column(column.Name, column.Type))
	}
	c.rounds, c.columns, c.names = node, node.Cols, b.renamed("WITH query", node.Name, left.names, c.def.Aliascolnames)
	right := b.query(s.Rarg)
	reads := c.reads
	c.rounds, c.reads = nil, nil
	if len(reads) == 0 {
		return b.combine(s, left, right)
	}
	if len(reads) > 1 || reads[0].inSubquery {
		b.fail(c.def.Location, pgerr.InvalidRecursion, "recursive reference to query %q must appear once, and not within a subquery", node.Name)
	}
	for i, t := range b.commonTypes("UNION", resultOf(seed, nil), right) {
		if first := seed.Cols[i].Type; t.OID != first.OID || first.Mod != 0 && t != first {
			b.report(c.def.Location, pgerr.New(pgerr.DatatypeMismatch, "recursive query %q column %d has type %s in non-recursive term but type %s overall",
				node.Name, i+1, first, t).WithHint("Cast the output of the non-recursive term to the correct type."))
		}
		if node.Distinct {
			b.comparable(equality, nil, seed.Cols[i].Expr())
		}
	}
	if b.failed() {
		return left
	}
	node.Step = b.convert(right, plan.Types(node.Cols))
	b.checkRecursion(c, node, node.Step, "")
	return resultOf(node, left.names)
}

// checkRecursion refuses a read of the last round where more rows could take
// results away, as then the recursion has no meaning.
func (b *binder) checkRecursion(c *cte, of *plan.Recursive, n plan.Node, within string) {
	for i, input := range n.Inputs() {
		inner := within
		switch n := n.(type) {
		case *plan.Join:
			if n.Kind == plan.Full || n.Kind == plan.Left && i == 1 || n.Kind == plan.Right && i == 0 {
				inner = "an outer join"
			}
		case *plan.Aggregate:
			if len(n.Calls) > 0 {
				inner = "an aggregate, INTERSECT or EXCEPT"
			}
		}
		b.checkRecursion(c, of, *input, inner)
	}
	if shared, ok := n.(*plan.Shared); ok && shared.Of == of && within != "" {
		b.fail(c.def.Location, pgerr.InvalidRecursion, "recursive reference to query %q must not appear within %s", of.Name, within)
	}
}
