package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// Style says how to print stored SQL. It comes out as PostgreSQL would show it, since
// tools parse that form: with its casts spelled out, and under the names of today.
type Style struct {
	Catalog Catalog
	Env     *function.Env
	// Pretty leaves out the brackets that precedence makes needless.
	Pretty bool
	// NameOf returns a table's name, with its schema if that is needed.
	NameOf func(*catalog.Table) string
}

// printer walks syntax that its binder has traced. What was not traced it prints as written.
type printer struct {
	*binder
	style Style
	// indent is where the lines of the expression in hand start.
	indent int
	// columns has the qualified name of each column of the FROM clauses so far.
	columns map[expr.ColumnID]columnLabel
	// taken has the relations' names in the queries that enclose this point.
	taken []string
	// joinedBy has the names in USING clauses, and natural says that any name may be joined by. Those must stay as they were.
	joinedBy []string
	natural  bool
}

type columnLabel struct{ relation, name string }

func (s Style) newPrinter() *printer {
	b := newBinder(&Context{Catalog: s.Catalog, Env: s.Env}, &plan.Namer{})
	b.trace, b.unread = newTrace(), true
	return &printer{binder: b, style: s, columns: map[expr.ColumnID]columnLabel{}}
}

// Expressions prints a list of expressions over a table's columns, or if they are not that table's, what is stored.
func (s Style) Expressions(def *catalog.Table, sql string) string {
	p := s.newPrinter()
	var texts []string
	for _, n := range p.parseStored("SELECT " + sql).GetSelectStmt().GetTargetList() {
		texts = append(texts, p.stored(def, n.GetResTarget().Val).text)
	}
	if p.failed() {
		return sql
	}
	return strings.Join(texts, ", ")
}

// IndexKey prints an expression as it stands in an index's list of keys.
func (s Style) IndexKey(def *catalog.Table, sql string) string {
	p := s.newPrinter()
	key := p.stored(def, p.parseExpr(sql))
	if key.form == callForm {
		return key.text
	}
	return "(" + key.text + ")"
}

func (p *printer) stored(def *catalog.Table, n *ast.Node) printed {
	if p.known(p.standalone("stored expressions", n, p.rowOf(def))); p.failed() {
		return printed{}
	}
	return p.value(n)
}

// View prints the query of a view or a materialized view, or if that no longer binds, what is stored.
func (s Style) View(view *catalog.Table) string {
	p := s.newPrinter()
	tree := p.parseStored(view.Query.SQL)
	p.open, p.TempSchema = []*catalog.Table{view}, view.Schema
	if p.project(p.query(tree.GetSelectStmt())); p.failed() {
		return " " + view.Query.SQL + ";"
	}
	eachNode(tree, func(n *ast.Node) {
		p.joinedBy, p.natural = append(p.joinedBy, words(n.GetJoinExpr().GetUsingClause())...), p.natural || n.GetJoinExpr().GetIsNatural()
	})
	names := make([]string, len(view.Columns))
	for i, c := range view.Columns {
		names[i] = c.Name
	}
	return p.statement(tree.GetSelectStmt(), heading{names: names, shown: true}) + ";"
}

// Inspection is what the catalogs say of an expression over a table's columns.
type Inspection struct {
	// Name is what a column that holds it is called.
	Name string
	Type types.Type
	// Columns has the IDs of those that it reads, in the order written.
	Columns []int
}

// Inspect describes an expression that the catalog keeps for a table.
func Inspect(def *catalog.Table, sql string) Inspection {
	b := newBinder(&Context{Env: &function.Env{}}, &plan.Namer{})
	n := b.parseExpr(sql)
	name, _ := figureName(n)
	e := b.known(b.standalone("stored expressions", n, b.rowOf(def)))
	found := Inspection{Name: cmp.Or(name, "expr"), Type: e.Type}
	e.Walk(func(e *expr.Expr) {
		if e.Op == expr.Column && !slices.Contains(found.Columns, def.Columns[e.Column-1].ID) {
			found.Columns = append(found.Columns, def.Columns[e.Column-1].ID)
		}
	})
	return found
}

var quoted = function.QuoteIdentifier

// glue joins pieces of text, and leaves no spaces before one that starts a line.
func glue(pieces ...string) string {
	var text []byte
	for _, piece := range pieces {
		for strings.HasPrefix(piece, "\n") && len(text) > 0 && text[len(text)-1] == ' ' {
			text = text[:len(text)-1]
		}
		text = append(text, piece...)
	}
	return string(text)
}

// joinWith is strings.Join by way of glue.
func joinWith(separator string, items []string) string {
	var pieces []string
	for i, item := range items {
		if i > 0 {
			pieces = append(pieces, separator)
		}
		pieces = append(pieces, item)
	}
	return glue(pieces...)
}

// deepestIndent keeps the text of a deeply nested query from growing with the square of its depth.
const deepestIndent = 80

func newLine(indent int) string {
	return "\n" + strings.Repeat(" ", min(max(indent, 0), deepestIndent))
}

func each[T any](items []T, print func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = print(item)
	}
	return texts
}

// only returns the text if a condition holds, and otherwise none.
func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
