package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
)

// The catalog keeps expressions as SQL text, which outlives any tree of ours.

// sql returns the text to store for an expression.
func (b *binder) sql(n *ast.Node) string {
	target := &ast.Node{Node: &ast.Node_ResTarget{ResTarget: &ast.ResTarget{Val: n}}}
	statement := &ast.SelectStmt{TargetList: []*ast.Node{target}, Op: ast.SetOperation_SETOP_NONE, LimitOption: ast.LimitOption_LIMIT_OPTION_DEFAULT}
	return strings.TrimPrefix(b.deparse(&ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: statement}}), "SELECT ")
}

func (b *binder) deparse(statement *ast.Node) string {
	sql, err := oliphant.Deparse(&ast.ParseResult{Stmts: []*ast.RawStmt{{Stmt: statement}}})
	if err != nil {
		b.report(nowhere, err)
	}
	return sql
}

// stored binds an expression from the catalog, which sees only the given relations.
func (b *binder) stored(sql string, relations ...*relation) *expr.Expr {
	parsed, err := Parse("SELECT " + sql)
	if err != nil {
		return b.fail(nowhere, pgerr.DataCorrupted, "stored expression %q does not parse: %v", sql, err)
	}
	return b.standalone("stored expressions", parsed[0].tree.GetSelectStmt().TargetList[0].GetResTarget().Val, relations...)
}

// standalone binds an expression of a definition: it has no subqueries or
// parameters, and sees only the given relations.
func (b *binder) standalone(kind string, n *ast.Node, relations ...*relation) *expr.Expr {
	outer, context := b.scope, *b.Context
	b.scope = &scope{query: &query{limits: limits{forbids: kind}}, relations: relations}
	b.Context, b.noSubqueries = new(context), kind
	b.Simple = true
	defer func() { b.scope, b.Context, b.noSubqueries = outer, &context, "" }()
	return b.expr(n)
}
