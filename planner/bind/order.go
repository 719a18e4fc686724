package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// tail is the clauses that work on a select list's values, which they name by index.
type tail struct {
	// order[i] sorts by the value orderBy[i].
	order         []plan.SortKey
	orderBy       []int
	distinct      bool
	distinctOn    []int
	count, offset *expr.Expr
	ties          bool
}

// sortKeys binds an ORDER BY whose values come from bind.
func (b *binder) sortKeys(items []*ast.Node, bind func(*ast.Node) *expr.Expr) (keys []plan.SortKey) {
	for _, n := range items {
		item := n.GetSortBy()
		key := plan.SortKey{Value: b.comparable(ordering, item.Node, bind(item.Node)), Desc: item.SortbyDir == ast.SortByDir_SORTBY_DESC}
		if item.UseOp != nil {
			symbol := b.builtin(item.Location, item.UseOp, pgerr.UndefinedFunction, "operator")
			if key.Desc = symbol == ">"; !key.Desc && symbol != "<" {
				b.fail(item.Location, pgerr.WrongObjectType, "operator %s is not a valid ordering operator", symbol)
			}
		}
		key.NullsFirst = item.SortbyNulls == ast.SortByNulls_SORTBY_NULLS_FIRST ||
			key.Desc && item.SortbyNulls != ast.SortByNulls_SORTBY_NULLS_LAST
		keys = append(keys, key)
	}
	return keys
}

func sameOrder(a, b []plan.SortKey) bool { return slices.EqualFunc(a, b, plan.SortKey.Equal) }

func sorted(input plan.Node, keys []plan.SortKey) plan.Node {
	if len(keys) == 0 {
		return input
	}
	return &plan.Sort{Unary: plan.Unary{Input: input}, Keys: keys}
}

// listed returns the index of the value that an item of a clause means, adding it if need be.
func (b *binder) listed(clause string, n *ast.Node, list *selectList) int {
	if i := b.selected(clause, n, list); i >= 0 {
		return indexOf(list.values, list.values[i])
	}
	return addExpr(&list.values, b.known(b.expr(n)))
}

func (b *binder) tail(s *ast.SelectStmt, list *selectList) *tail {
	t := &tail{ties: s.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES}
	t.order = b.sortKeys(s.SortClause, func(n *ast.Node) *expr.Expr {
		i := b.listed("ORDER BY", n, list)
		t.orderBy = append(t.orderBy, i)
		return list.values[i]
	})
	if t.distinct = len(s.DistinctClause) == 1 && s.DistinctClause[0].GetNode() == nil; t.distinct {
		if len(list.values) > len(list.names) {
			b.fail(nowhere, pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
		for i, value := range list.values {
			list.values[i] = b.comparable(equality, nil, value)
		}
	} else if s.DistinctClause != nil {
		b.distinctOn(t, s.DistinctClause, list)
	}
	t.count, t.offset = b.count("LIMIT", s.LimitCount), b.count("OFFSET", s.LimitOffset)
	return t
}

// distinctOn requires its values to lead the order, and adds those that the order lacks.
func (b *binder) distinctOn(t *tail, items []*ast.Node, list *selectList) {
	for _, n := range items {
		i := b.listed("DISTINCT ON", n, list)
		b.comparable(equality, n, list.values[i])
		t.distinctOn = append(t.distinctOn, i)
	}
	leading := slices.IndexFunc(t.orderBy, func(i int) bool { return !slices.Contains(t.distinctOn, i) })
	for k, i := range t.distinctOn {
		if leading >= 0 && !slices.Contains(t.orderBy[:leading], i) {
			b.fail(location(items[k]), pgerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
		if !slices.Contains(t.orderBy, i) {
			t.order, t.orderBy = append(t.order, plan.SortKey{}), append(t.orderBy, i)
		}
	}
}

// count binds a number of rows, if there is one.
func (b *binder) count(clause string, n *ast.Node) *expr.Expr {
	if n == nil {
		return nil
	}
	return b.rowIndependent(clause, n, func(n *ast.Node) *expr.Expr { return b.require(clause, n, types.Int8) })
}

func (b *binder) rowIndependent(clause string, n *ast.Node, bind func(*ast.Node) *expr.Expr) *expr.Expr {
	defer b.forbid(limits{forbids: clause})()
	before := len(b.mentions)
	e := bind(n)
	if slices.Contains(b.mentions[before:], b.scope.query) {
		b.fail(location(n), pgerr.InvalidColumnReference, "argument of %s must not contain variables", clause)
	}
	return e
}

// finish computes a select list over the input, and applies its tail.
func (b *binder) finish(input plan.Node, list *selectList, t *tail) *result {
	values := slices.Clone(list.values)
	if t.order != nil || t.distinct {
		input = b.computeBeforeSort(input, values, t)
	}
	pick := func(indexes []int) (picked []*expr.Expr) {
		for _, i := range indexes {
			picked = append(picked, values[i])
		}
		return picked
	}
	for k, value := range pick(t.orderBy) {
		t.order[k].Value = value
	}
	input = sorted(input, t.order)
	if t.distinctOn != nil {
		input = &plan.Unique{Unary: plan.Unary{Input: input}, Keys: pick(t.distinctOn)}
	}
	if t.count != nil || t.offset != nil {
		limit := &plan.Limit{Unary: plan.Unary{Input: input}, Count: t.count, Offset: t.offset}
		if input = limit; t.ties {
			limit.Ties = pick(t.orderBy)
		}
	}
	return &result{input: input, values: values[:len(list.names)], names: list.names}
}

// computeBeforeSort replaces values with columns of the node that it returns. Some
// wait until after the sort: a literal whose type is still open and, as in
// PostgreSQL, a volatile value or a subquery that LIMIT may spare.
func (b *binder) computeBeforeSort(input plan.Node, values []*expr.Expr, t *tail) plan.Node {
	var places []int
	computed, later := &result{input: input}, plan.ColumnSet{}
	for i, value := range values {
		isKey := t.distinct || slices.Contains(t.orderBy, i)
		if value.Type.OID == types.Unknown || !isKey && (value.Volatile() || t.count != nil && value.HasSubquery()) {
			later.AddUsed(value)
		} else {
			places, computed.values = append(places, i), append(computed.values, value)
		}
	}
	p := b.project(computed)
	for _, c := range input.Columns() {
		if later.Has(c.ID) {
			p.Cols, p.Values = append(p.Cols, c), append(p.Values, c.Expr())
		}
	}
	if input = p; t.distinct {
		input = b.distinct(p)
	}
	columns := input.Columns()
	for k, i := range places {
		values[i] = columns[k].Expr()
	}
	return input
}

func (b *binder) distinct(input plan.Node) *plan.Aggregate {
	node := &plan.Aggregate{Unary: plan.Unary{Input: input}, Keys: plan.Refs(input.Columns())}
	for _, key := range node.Keys {
		node.KeyCols = append(node.KeyCols, b.copyOf(b.comparable(equality, nil, key)))
	}
	return node
}

// orderOutput applies ORDER BY and LIMIT to a query that has no select list of its own.
func (b *binder) orderOutput(r *result, s *ast.SelectStmt) *result {
	output := &relation{}
	for i, name := range r.names {
		output.columns = append(output.columns, namedValue{name, r.values[i]})
	}
	defer b.enter(output)()
	defer b.forbid(limits{forbids: "ORDER BY"})()
	list := &selectList{names: r.names, values: r.values}
	t := b.tail(s, list)
	if len(list.values) > len(list.names) && s.ValuesLists == nil {
		b.report(nowhere, pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions."))
	}
	if b.failed() {
		return r
	}
	ordered := b.finish(r.input, list, t)
	ordered.aliased = r.aliased
	return ordered
}
