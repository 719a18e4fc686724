package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// grouping is a bound GROUP BY.
type grouping struct {
	keys []*expr.Expr
	// sets lists each grouping set, as indexes of keys. A plain GROUP BY has one.
	sets [][]int
}

func (b *binder) groupBy(s *ast.SelectStmt, list *selectList) *grouping {
	defer b.forbid(limits{forbids: "GROUP BY", allowsSets: true})()
	g := &grouping{sets: [][]int{nil}}
	for _, item := range s.GroupClause {
		g.sets = b.crossSets(g.sets, b.groupingSets(g, item, list))
	}
	if s.GroupDistinct {
		slices.SortFunc(g.sets, slices.Compare)
		g.sets = slices.CompactFunc(g.sets, slices.Equal)
	}
	return g
}

// groupKeys binds an item of GROUP BY, or a bracketed list of them, as indexes of keys.
func (b *binder) groupKeys(g *grouping, n *ast.Node, list *selectList) (set []int) {
	if row := n.GetRowExpr(); row.GetRowFormat() == ast.CoercionForm_COERCE_IMPLICIT_CAST {
		for _, item := range row.Args {
			set = append(set, b.groupKeys(g, item, list)...)
		}
		return set
	}
	var key *expr.Expr
	if name := bareName(n); name != "" && len(b.scope.find(name)) > 0 {
		key = b.expr(n)
	} else if i := b.selected("GROUP BY", n, list); i >= 0 {
		key = list.values[i]
	} else {
		key = b.expr(n)
	}
	switch q := b.scope.query; {
	case reads(key, q.aggregates):
		b.fail(location(n), pgerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
	case q.readsWindow(key):
		b.fail(location(n), pgerr.WindowingError, "window functions are not allowed in GROUP BY")
	}
	return []int{addExpr(&g.keys, b.comparable(equality, n, key))}
}

// addExpr returns the index of e in a list, adding it if it is new.
func addExpr(list *[]*expr.Expr, e *expr.Expr) int {
	if i := indexOf(*list, e); i >= 0 {
		return i
	}
	*list = append(*list, e)
	return len(*list) - 1
}

func indexOf(list []*expr.Expr, e *expr.Expr) int {
	return slices.IndexFunc(list, func(other *expr.Expr) bool { return expr.Equal(e, other) })
}

// group aggregates the input, and rewrites the expressions that come after
// grouping to read its keys.
func (b *binder) group(input plan.Node, g *grouping, after []**expr.Expr) plan.Node {
	q := b.scope.query
	ungrouped := plan.SetOf(input.Columns())
	node := &plan.Aggregate{Keys: slices.Clone(g.keys), Calls: q.aggregates}
	node.Input = b.expandSets(input, node.Keys)
	for _, key := range node.Keys {
		node.KeyCols = append(node.KeyCols, b.copyOf(key))
	}
	var set *expr.Expr
	if len(g.sets) > 1 {
		set = b.repeatForSets(node, g)
	}
	values := b.groupingValues(g, set)

	regroup := func(e *expr.Expr) *expr.Expr {
		if i := indexOf(g.keys, e); i >= 0 && (e.Op != expr.Const || set != nil && slices.Contains(g.keys, e)) {
			return node.KeyCols[i].Expr()
		}
		if e.Op != expr.Column {
			return nil
		}
		if value := values[e.Column]; value != nil {
			return value
		}
		if !ungrouped.Has(e.Column) {
			return nil
		}
		return b.dependent(node, g, e)
	}
	for _, e := range after {
		*e = (*e).Replace(regroup)
	}
	for _, call := range node.Calls {
		if call.Func.OrderedSet && len(call.Args) > 1 {
			call.Args[0].Replace(regroup) // a direct argument must be the same for a whole group
		}
	}
	return node
}

// dependent returns a column that is not a key, which is allowed if its table's
// primary key is in every grouping set.
func (b *binder) dependent(node *plan.Aggregate, g *grouping, column *expr.Expr) *expr.Expr {
	name := column.Name
	for _, r := range b.scope.relations {
		i := slices.IndexFunc(r.columns, func(c namedValue) bool { return expr.Equal(c.value, column) })
		if i < 0 || r.name == "" {
			continue
		}
		name = r.name + "." + r.columns[i].name
		if r.table != nil && len(r.table.Key) > 0 && !slices.ContainsFunc(r.table.Key, func(ordinal int) bool {
			return !g.always(indexOf(g.keys, r.columns[ordinal].value))
		}) {
			i := addExpr(&node.Keys, column)
			if i == len(node.KeyCols) {
				node.KeyCols = append(node.KeyCols, b.copyOf(column))
			}
			return node.KeyCols[i].Expr()
		}
	}
	at, ok := b.written[column]
	if !ok {
		at = nowhere
	}
	return b.fail(at, pgerr.GroupingError, "column %q must appear in the GROUP BY clause or be used in an aggregate function", name)
}

// always reports whether a key is in every grouping set.
func (g *grouping) always(key int) bool {
	return !slices.ContainsFunc(g.sets, func(set []int) bool { return !slices.Contains(set, key) })
}
