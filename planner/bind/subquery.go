package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

func (b *binder) subLink(link *ast.SubLink) *expr.Expr {
	root := b.nested(link)
	if b.failed() {
		return null(types.Unknown.Type())
	}
	switch link.SubLinkType {
	case ast.SubLinkType_EXISTS_SUBLINK:
		root.Cols, root.Values = nil, nil
		return (&plan.Subquery{Kind: plan.Exists, Root: root}).Expr(types.Bool.Type())
	case ast.SubLinkType_ANY_SUBLINK, ast.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(link, root)
	}
	if len(root.Cols) != 1 {
		return b.fail(link.Location, pgerr.SyntaxError, "subquery must return only one column")
	}
	if link.SubLinkType == ast.SubLinkType_ARRAY_SUBLINK {
		return b.arraySubquery(link.Location, root)
	}
	return scalar(root)
}

func (b *binder) nested(link *ast.SubLink) *plan.Project {
	if b.subqueries++; b.noSubqueries != "" {
		b.fail(link.Location, pgerr.FeatureNotSupported, "cannot use subquery in %s", b.noSubqueries)
	}
	defer func() { b.subqueries-- }()
	return b.project(b.query(link.Subselect.GetSelectStmt()))
}

func scalar(root plan.Node) *expr.Expr {
	return (&plan.Subquery{Root: root}).Expr(root.Columns()[0].Type)
}

// rowSubquery binds a subquery of one row as a scalar subquery for each column.
func (b *binder) rowSubquery(link *ast.SubLink) (fields []*expr.Expr) {
	if b.inRowSubquery {
		b.unsupported(link.Location, "a subquery of several columns inside another")
	}
	b.inRowSubquery = true
	defer func() { b.inRowSubquery = false }()
	for i := 0; !b.failed(); i++ {
		root := b.nested(link)
		if i == len(root.Cols) {
			break
		}
		b.refuse(link.Location, feature{"a volatile subquery of several columns", len(root.Cols) > 1 && plan.Volatile(root)})
		root.Cols, root.Values = root.Cols[i:i+1], root.Values[i:i+1]
		fields = append(fields, scalar(root))
	}
	return fields
}

func (b *binder) arraySubquery(at int32, root *plan.Project) *expr.Expr {
	collect := b.call(at, "array_agg", root.Cols[0].Expr())
	if b.failed() {
		return collect
	}
	call := &plan.AggregateCall{Result: b.Column("array", collect.Type), Func: collect.Func, Args: collect.Args}
	all := scalar(&plan.Aggregate{Unary: plan.Unary{Input: root}, Calls: []*plan.AggregateCall{call}})
	return &expr.Expr{Op: expr.Coalesce, Type: all.Type, Args: []*expr.Expr{all, expr.NewCall(function.Syntax.Array, all.Type)}}
}

// quantifiedSubquery binds IN, ANY and ALL. "x op ALL (q)" is "NOT (NOT (x op) ANY (q))".
func (b *binder) quantifiedSubquery(link *ast.SubLink, root *plan.Project) *expr.Expr {
	at, symbol, all := link.Location, "=", link.SubLinkType == ast.SubLinkType_ALL_SUBLINK
	if link.OperName != nil {
		symbol = b.builtin(at, link.OperName, pgerr.UndefinedFunction, "operator")
	}
	left := b.rowFields(link.Testexpr)
	if len(left) < len(root.Cols) {
		return b.fail(at, pgerr.SyntaxError, "subquery has too many columns")
	} else if len(left) > len(root.Cols) {
		return b.fail(at, pgerr.SyntaxError, "subquery has too few columns")
	}
	sub := &plan.Subquery{Kind: plan.Any, Root: root, Hashable: symbol == "=" && !all || symbol == "<>" && all}
	for i := range left {
		// Both sides take the operator's types here, so that Test has no casts.
		test := b.operator(at, symbol, left[i], root.Values[i])
		if test.Type.OID != types.Bool {
			return b.fail(at, pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", test.Type)
		}
		left[i], root.Values[i], root.Cols[i].Type = test.Args[0], test.Args[1], test.Args[1].Type
		sub.Operands = append(sub.Operands, b.ColumnFor(left[i]))
	}
	if sub.Hashable {
		symbol = "="
	}
	sub.Test = notIf(all && !sub.Hashable, b.compareRows(at, symbol, plan.Refs(sub.Operands), plan.Refs(root.Cols)))
	return notIf(all, sub.Expr(types.Bool.Type(), left...))
}
