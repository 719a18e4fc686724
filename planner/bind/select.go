package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// selectList is the values that a SELECT computes: first those that it names,
// then those that only ORDER BY or DISTINCT ON needs.
type selectList struct {
	names  []string
	values []*expr.Expr
	// aliased says which names were written with AS.
	aliased []bool
}

func (b *binder) selectList(targets []*ast.Node) *selectList {
	list := &selectList{}
	add := func(name string, value *expr.Expr, aliased bool) {
		list.names, list.values, list.aliased = append(list.names, name), append(list.values, value), append(list.aliased, aliased)
	}
	for _, n := range targets {
		target := n.GetResTarget()
		if columns, ok := b.expansion(target.Val); ok {
			b.trace.star(target.Val, columns)
			for _, column := range columns {
				add(column.name, column.value, false)
			}
		} else {
			add(targetName(target), b.expr(target.Val), target.Name != "")
		}
		if len(list.names) > maxColumns {
			b.fail(target.Location, pgerr.TooManyColumns, "target lists can have at most %d entries", maxColumns)
			break
		}
	}
	return list
}

// selectQuery binds a plain SELECT. The nodes come in the order that SQL gives
// its clauses meaning: FROM, WHERE, GROUP BY, HAVING, windows, set-returning
// functions, the select list, DISTINCT, ORDER BY, LIMIT.
func (b *binder) selectQuery(s *ast.SelectStmt) *result {
	defer b.enter()()
	q := b.scope.query
	input := b.from(s.FromClause, nil)
	if s.GroupClause != nil || s.DistinctClause != nil {
		q.links = map[string]boundLink{}
	}
	b.namedWindows(s.WindowClause)
	list := b.selectList(s.TargetList)
	from, where := input, b.clause("WHERE", s.WhereClause)
	input = plan.Filtered(from, where)
	var having *expr.Expr
	if s.HavingClause != nil {
		lift := b.forbid(limits{forbids: "HAVING", allowsAggregates: true})
		having = b.condition("HAVING", s.HavingClause)
		lift()
	}
	tail := b.tail(s, list)
	g := b.groupBy(s, list)
	if b.failed() {
		return &result{input: oneRow()}
	}
	if s.LockingClause != nil {
		return b.finish(b.lockRows(s, from, where, tail), list, tail)
	}
	if s.GroupClause != nil || having != nil || q.aggregates != nil || q.groupings != nil {
		after := []**expr.Expr{&having}
		for i := range list.values {
			after = append(after, &list.values[i])
		}
		for _, w := range q.windows {
			after = append(after, w.Exprs()...)
		}
		input = b.group(input, g, after)
		input = plan.Filtered(input, having)
	}
	input = b.windows(input)
	if q.sets > 0 {
		input = b.expandSets(input, list.values)
	}
	r := b.finish(input, list, tail)
	r.aliased = list.aliased
	return r
}

// selected returns the item of the select list that n means by its position or
// its name, or -1. The item then has a known type.
func (b *binder) selected(clause string, n *ast.Node, list *selectList) int {
	found := -1
	if c := n.GetAConst(); c != nil {
		found = int(c.GetIval().GetIval()) - 1
		if c.GetIval() == nil {
			b.fail(c.Location, pgerr.SyntaxError, "non-integer constant in %s", clause)
		} else if found < 0 || found >= len(list.names) {
			b.fail(c.Location, pgerr.InvalidColumnReference, "%s position %d is not in select list", clause, found+1)
		}
	} else if name := bareName(n); name != "" {
		found = slices.Index(list.names, name)
		for i, other := range list.names {
			if other == name && !expr.Equal(list.values[i], list.values[found]) {
				b.fail(location(n), pgerr.AmbiguousColumn, "%s %q is ambiguous", clause, name)
			}
		}
	}
	if found < 0 || b.failed() {
		return -1
	}
	list.values[found] = b.known(list.values[found])
	return found
}

func bareName(n *ast.Node) string {
	if fields := n.GetColumnRef().GetFields(); len(fields) == 1 {
		return fields[0].GetString_().GetSval()
	}
	return ""
}
