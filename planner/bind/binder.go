package bind

import (
	"fmt"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// Catalog is the planner's view of one version of the catalog.
type Catalog interface {
	HasSchema(name string) bool
	// Table returns nil if there is no such table.
	Table(schema, name string) (table.Source, error)
	TableByID(id uint32) (table.Source, error)
}

// Context is what a statement is planned under.
type Context struct {
	Catalog Catalog
	// Env reads literals, and gives the search path.
	Env *function.Env
	// Params are the types that the client declared; an OID of 0 is inferred.
	// With Simple, the statement may have none.
	Params  []types.Type
	Simple  bool
	Options table.Options
	// Memory is the query's budget in bytes, or 0 if that is not known.
	Memory int64
	// Growth, which may be nil, is how many rows a table has gained since it was analysed.
	Growth func(*catalog.Table) float64
	// TempSchema is where the session's temporary tables are, or would be.
	TempSchema string
	// Rights are the user's, or nil for a statement that the gateway makes for itself.
	Rights *catalog.Rights
	// Refreshing lets the statement change a materialized view.
	Refreshing bool
	// Prepared finds the statement that an EXECUTE names, and the types of its parameters.
	Prepared func(name string) (*Parsed, []types.Type, error)
}

const (
	// maxDepth bounds the nesting of expressions and queries, which needs no brackets.
	maxDepth = 5000
	// maxColumns is PostgreSQL's limit on a select list.
	maxColumns = 1664
	// nowhere is the location of what is not in the statement's text.
	nowhere = -1
)

// binder is the state of binding one statement.
type binder struct {
	// outermost is the SELECT that is the whole statement, if one is.
	outermost *ast.SelectStmt
	*Context
	*plan.Namer
	scope *scope
	depth int

	params    []types.Type
	paramUses []*expr.Expr
	// given stands for the parameters of a prepared statement that is part of this one.
	given []*expr.Expr
	// origins says which table column a column is a plain copy of.
	origins map[expr.ColumnID]plan.Field
	// shapes has the fields of the columns that hold records, or arrays of them.
	shapes map[expr.ColumnID][]plan.Column
	// mentions lists, for each column reference so far, the query that it resolved in.
	mentions []*query
	// written is where each column reference was written, for errors found later.
	written map[*expr.Expr]int32

	// subqueries is how many subqueries in expressions enclose this point.
	subqueries    int
	inRowSubquery bool
	// noSubqueries names the kind of expression being bound, if it may have none.
	noSubqueries string

	views
	access
	// frozen has, by location, the constants to store in place of literals. It is nil outside a definition.
	frozen map[int32]*ast.Node

	// trace is nil unless stored SQL is being bound to be printed.
	trace *trace

	upsert  bool
	writes  bool
	notices []pgerr.Notice
	err     error
}

func newBinder(c *Context, names *plan.Namer) *binder {
	return &binder{
		Context: c, Namer: names, scope: &scope{query: &query{}},
		origins: map[expr.ColumnID]plan.Field{}, written: map[*expr.Expr]int32{}, shapes: map[expr.ColumnID][]plan.Column{},
	}
}

func (b *binder) failed() bool { return b.err != nil }

// report keeps err if it is the first, and returns a value to go on with.
func (b *binder) report(at int32, err error) *expr.Expr {
	if b.err == nil {
		b.err = pgerr.From(err).At(at)
	}
	return null(types.Unknown.Type())
}

func (b *binder) fail(at int32, code pgerr.Code, format string, args ...any) *expr.Expr {
	return b.report(at, pgerr.New(code, format, args...))
}

func (b *binder) unsupported(at int32, format string, args ...any) *expr.Expr {
	return b.report(at, pgerr.Unsupported(format, args...))
}

// refuse reports each named feature that a statement uses.
func (b *binder) refuse(at int32, features ...feature) {
	for _, f := range features {
		if f.used {
			b.unsupported(at, "%s", f.name)
		}
	}
}

type feature struct {
	name string
	used bool
}

// descend counts a level of nesting, and reports whether binding can go on. The
// caller calls ascend either way.
func (b *binder) descend() bool {
	if b.depth++; b.depth > maxDepth {
		b.report(nowhere, tooComplex("Expressions and queries may nest %d deep.", maxDepth))
	}
	return !b.failed()
}

func (b *binder) ascend() { b.depth-- }

func null(t types.Type) *expr.Expr { return expr.NewConst(t, types.Null) }

func integer(oid types.OID, n int) *expr.Expr {
	return expr.NewConst(oid.Type(), types.Datum{Int: int64(n)})
}

func text(oid types.OID, s string) *expr.Expr {
	return expr.NewConst(oid.Type(), types.Datum{Bytes: []byte(s)})
}

func words(nodes []*ast.Node) []string {
	list := make([]string, len(nodes))
	for i, n := range nodes {
		list[i] = n.GetString_().GetSval()
	}
	return list
}

// location is where a node was written, if the parser recorded that.
func location(n *ast.Node) int32 {
	if n.GetNode() == nil {
		return nowhere
	}
	outer := n.ProtoReflect()
	inner := outer.Get(outer.WhichOneof(outer.Descriptor().Oneofs().Get(0))).Message().Interface()
	if located, ok := inner.(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return nowhere
}

// syntaxName spells a node's kind as keywords: a CreateRoleStmt is CREATE ROLE.
func syntaxName(n *ast.Node) string {
	kind := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%T", n.GetNode()), "*ast.Node_"), "Stmt")
	var name []byte
	for i, c := range []byte(kind) {
		if i > 0 && c < 'a' && kind[i-1] >= 'a' {
			name = append(name, ' ')
		}
		name = append(name, c)
	}
	return strings.ToUpper(string(name))
}

// builtin returns the last part of a name that may be qualified by its system schema.
func (b *binder) builtin(at int32, name []*ast.Node, missing pgerr.Code, what string) string {
	parts := words(name)
	if n := len(parts); n > 1 && parts[n-2] != catalog.HomeOf(parts[n-1]) {
		if b.Catalog != nil && !b.Catalog.HasSchema(parts[n-2]) {
			b.fail(at, pgerr.InvalidSchemaName, "schema %q does not exist", parts[n-2])
		}
		b.fail(at, missing, "%s %s does not exist", what, strings.Join(parts, "."))
	}
	return parts[len(parts)-1]
}
