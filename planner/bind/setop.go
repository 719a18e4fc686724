package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

func (b *binder) setOperation(s *ast.SelectStmt) *result {
	return b.combine(s, b.query(s.Larg), b.query(s.Rarg))
}

func (b *binder) combine(s *ast.SelectStmt, left, right *result) *result {
	common := b.commonTypes(strings.TrimPrefix(s.Op.String(), "SETOP_"), left, right)
	if b.failed() {
		return left
	}
	var node plan.Node
	switch parts := []*plan.Project{b.convert(left, common), b.convert(right, common)}; {
	case s.Op != ast.SetOperation_SETOP_UNION:
		node = b.intersectOrExcept(s, parts)
	case s.All:
		node = b.appended(parts)
	default:
		node = b.distinct(b.appended(parts))
	}
	return &result{input: node, values: plan.Refs(node.Columns()[:len(common)]), names: left.names, aliased: left.aliased}
}

func (b *binder) commonTypes(construct string, left, right *result) []types.Type {
	if len(left.values) != len(right.values) {
		b.fail(nowhere, pgerr.SyntaxError, "each %s query must have the same number of columns", construct)
		return nil
	}
	common := make([]types.Type, len(left.values))
	for i := range common {
		common[i] = b.commonType(construct, nowhere, []types.Type{left.values[i].Type, right.values[i].Type})
	}
	return common
}

func (b *binder) appended(parts []*plan.Project) *plan.Append {
	node := &plan.Append{}
	for i, column := range parts[0].Cols {
		if column.Type != parts[1].Cols[i].Type {
			column.Type.Mod = 0
		}
		node.Cols = append(node.Cols, b.Column(column.Name, column.Type))
		b.noteShape(node.Cols[i], column.Expr())
	}
	for _, part := range parts {
		node.Parts = append(node.Parts, part)
	}
	return node
}

// intersectOrExcept counts each distinct row's copies on the two sides, and
// works out from the counts how many to yield.
func (b *binder) intersectOrExcept(s *ast.SelectStmt, parts []*plan.Project) plan.Node {
	width := len(parts[0].Cols)
	for i, fromLeft := range []*expr.Expr{expr.True, expr.False} {
		parts[i] = b.Extend(parts[i], []*expr.Expr{fromLeft})
	}
	groups := b.distinct(b.appended(parts))
	fromLeft := groups.Keys[width]
	groups.Keys, groups.KeyCols = groups.Keys[:width], groups.KeyCols[:width]
	count := b.call(nowhere, "count")
	for _, side := range []*expr.Expr{fromLeft, not(fromLeft)} {
		groups.Calls = append(groups.Calls, &plan.AggregateCall{Result: b.Column("count", count.Type), Func: count.Func, Filter: side})
	}
	left, right := groups.Calls[0].Result.Expr(), groups.Calls[1].Result.Expr()
	zero := integer(types.Int8, 0)
	switch intersect := s.Op == ast.SetOperation_SETOP_INTERSECT; {
	case intersect && s.All:
		return b.repeated(groups, expr.NewCall(function.Syntax.Least, count.Type, left, right))
	case s.All:
		return b.repeated(groups, b.operator(nowhere, "-", left, right))
	default:
		return plan.Filtered(groups, expr.Predicate(expr.And,
			b.operator(nowhere, ">", left, zero), notIf(!intersect, b.operator(nowhere, ">", right, zero))))
	}
}

func (b *binder) repeated(input plan.Node, times *expr.Expr) plan.Node {
	return b.expandSets(input, []*expr.Expr{b.call(nowhere, "generate_series", integer(types.Int8, 1), times)})
}
