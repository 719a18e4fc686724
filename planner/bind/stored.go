package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// The catalog keeps expressions as SQL text, which outlives any tree of ours.

// sql returns the text to store for an expression that has been bound.
func (b *binder) sql(n *ast.Node) string {
	target := &ast.Node{Node: &ast.Node_ResTarget{ResTarget: &ast.ResTarget{Val: n}}}
	statement := &ast.SelectStmt{TargetList: []*ast.Node{target}, Op: ast.SetOperation_SETOP_NONE, LimitOption: ast.LimitOption_LIMIT_OPTION_DEFAULT}
	return strings.TrimPrefix(b.deparse(&ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: statement}}), "SELECT ")
}

func (b *binder) deparse(statement *ast.Node) string {
	if b.failed() {
		return ""
	}
	statement = proto.CloneOf(statement)
	eachNode(statement, func(n *ast.Node) {
		if c := n.GetAConst(); c.GetSval() != nil && b.frozen[c.Location] != nil {
			c.Val = b.frozen[c.Location].GetAConst().Val
		}
	})
	sql, err := oliphant.Deparse(&ast.ParseResult{Stmts: []*ast.RawStmt{{Stmt: statement}}})
	if err == nil {
		// The deparser omits a few brackets that the parser needs, as in (a IN (1)) IN (true).
		_, err = Parse(sql)
	}
	if err != nil {
		b.report(nowhere, pgerr.Unsupported("storing this expression").WithDetail("Its text could not be read back: %v.", err))
	}
	return sql
}

// freeze has a definition store another constant for the string that was written at a place.
func (b *binder) freeze(at int32, constant *ast.Node) {
	if b.frozen != nil {
		b.frozen[at] = constant
	}
}

// freezeLiteral spells out a literal such as 'today', a timestamptz without a zone, or
// the name in a regclass, so that it means the same at another time and in another session.
func (b *binder) freezeLiteral(literal *expr.Expr, t types.Type, value types.Datum) {
	oid := t.OID
	if element, isArray := t.Element(); isArray {
		oid = element.OID
	}
	varying := []types.OID{types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Regclass, types.Regnamespace, types.Regrole}
	if at, ok := b.written[literal]; ok && slices.Contains(varying, oid) {
		b.freeze(at, oliphant.MakeAConstStrNode(string(types.TextFormatter(t, &types.Context{Zone: b.Env.Zone})(nil, value)), at))
	}
}

// eachNode visits the nodes of a tree, parents first.
func eachNode(tree *ast.Node, visit func(*ast.Node)) {
	_ = protorange.Range(tree.ProtoReflect(), func(path protopath.Values) error { // it fails only if this function does
		if m, ok := path.Index(-1).Value.Interface().(interface{ Interface() proto.Message }); ok {
			if n, ok := m.Interface().(*ast.Node); ok {
				visit(n)
			}
		}
		return nil
	})
}

// parseStored parses a query from the catalog.
func (b *binder) parseStored(sql string) *ast.Node {
	parsed, err := Parse(sql)
	if err != nil {
		b.fail(nowhere, pgerr.DataCorrupted, "stored SQL %q does not parse: %v", sql, err)
		return b.parseStored("SELECT NULL")
	}
	return parsed[0].tree
}

func (b *binder) parseExpr(sql string) *ast.Node {
	return b.parseStored("SELECT " + sql).GetSelectStmt().TargetList[0].GetResTarget().Val
}

// stored binds an expression from the catalog, which sees only the given relations.
func (b *binder) stored(sql string, relations ...*relation) *expr.Expr {
	frozen := b.frozen
	b.frozen = nil
	defer func() { b.frozen = frozen }()
	return b.standalone("stored expressions", b.parseExpr(sql), relations...)
}

// standalone binds an expression of a definition: it has no subqueries or
// parameters, and sees only the given relations.
func (b *binder) standalone(kind string, n *ast.Node, relations ...*relation) *expr.Expr {
	outer, context := b.scope, *b.Context
	b.scope = &scope{query: &query{limits: limits{forbids: kind}}, relations: relations}
	b.Context, b.noSubqueries = new(context), strings.TrimSuffix(kind, "s")
	b.Simple = true
	defer func() { b.scope, b.Context, b.noSubqueries = outer, &context, "" }()
	return b.expr(n)
}
