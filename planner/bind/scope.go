package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// scope is the names visible at some point. Inner scopes hide outer ones.
type scope struct {
	parent    *scope
	query     *query
	relations []*relation
	ctes      []*cte
}

// relation is something in FROM.
type relation struct {
	// name is empty for a join without an alias.
	name    string
	columns []namedValue
	// qualifiedOnly is set once a join stands for the relation's columns.
	qualifiedOnly bool
	// table is set for a table, and schema if it has no alias.
	table  *catalog.Table
	schema string
	// scalar says that the relation is a function's plain values, which its name also stands for.
	scalar bool
	// place is where the relation's rows enter a join, and padded says that an outer
	// join may put nulls in their stead. Present is then null only for those.
	place   *plan.Node
	padded  bool
	present *expr.Expr
}

type namedValue struct {
	name  string
	value *expr.Expr
}

func newRelation(name string, names []string, columns []plan.Column) *relation {
	r := &relation{name: name, columns: make([]namedValue, len(names))}
	for i, c := range columns[:len(names)] {
		r.columns[i] = namedValue{names[i], c.Expr()}
	}
	return r
}

// enter opens a scope in the current query, and returns the function that closes it.
func (b *binder) enter(relations ...*relation) func() {
	outer := b.scope
	b.scope = &scope{parent: outer, query: outer.query, relations: relations}
	return func() { b.scope = outer }
}

// find returns the relation's columns of a name.
func (r *relation) find(name string) (found []*expr.Expr) {
	for _, c := range r.columns {
		if c.name == name {
			found = append(found, c.value)
		}
	}
	return found
}

// find returns the columns that an unqualified name may mean in this scope alone.
func (s *scope) find(name string) (found []*expr.Expr) {
	for _, r := range s.relations {
		if !r.qualifiedOnly {
			found = append(found, r.find(name)...)
		}
	}
	return found
}

func (b *binder) columnRef(ref *ast.ColumnRef) *expr.Expr {
	parts := words(ref.Fields)
	qualifier, name := parts[:len(parts)-1], parts[len(parts)-1]
	if isStar(ref) {
		return b.wholeRow(b.qualifier(ref.Location, qualifier))
	}
	if len(qualifier) > 0 {
		r, s := b.qualifier(ref.Location, qualifier)
		found := r.find(name)
		if found == nil && name == "tableoid" {
			found = b.tableOID(r)
		}
		if found != nil {
			return b.mention(ref, s, found)
		}
		return b.noColumn(ref, r.name, name)
	}
	for s := b.scope; s != nil; s = s.parent {
		found := s.find(name)
		if found == nil && name == "tableoid" {
			found = b.tableOID(s.relations...)
		}
		if found != nil {
			return b.mention(ref, s, found)
		}
	}
	if r, s := b.findRelation("", name); r != nil {
		return b.wholeRow(r, s)
	}
	return b.noColumn(ref, "", name)
}

func isStar(ref *ast.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

func (b *binder) mention(ref *ast.ColumnRef, s *scope, found []*expr.Expr) *expr.Expr {
	if len(found) > 1 {
		return b.fail(ref.Location, pgerr.AmbiguousColumn, "column reference %q is ambiguous", strings.Join(words(ref.Fields), "."))
	}
	b.mentions = append(b.mentions, s.query)
	e := found[0].WithArgs(found[0].Args)
	b.written[e] = ref.Location
	return e
}

func (b *binder) findRelation(schema, name string) (*relation, *scope) {
	for s := b.scope; s != nil; s = s.parent {
		for _, r := range s.relations {
			if r.name == name && (schema == "" || schema == r.schema) {
				return r, s
			}
		}
	}
	return nil, nil
}

// qualifier resolves what stands before a column's name or a star.
func (b *binder) qualifier(at int32, parts []string) (*relation, *scope) {
	parts = append([]string{"", "", ""}, parts...)
	database, schema, name := parts[len(parts)-3], parts[len(parts)-2], parts[len(parts)-1]
	b.sameDatabase(at, database)
	if r, s := b.findRelation(schema, name); r != nil && name != "" {
		return r, s
	}
	b.noRelation(at, name)
	return &relation{}, b.scope
}

func (b *binder) sameDatabase(at int32, database string) {
	if database != "" && database != b.Env.Session.Database() {
		b.unsupported(at, "a reference to another database")
	}
}

// star returns the columns that * or name.* stands for.
func (b *binder) star(ref *ast.ColumnRef) (columns []namedValue) {
	if len(ref.Fields) > 1 {
		r, s := b.qualifier(ref.Location, words(ref.Fields[:len(ref.Fields)-1]))
		b.mentions = append(b.mentions, s.query)
		return r.columns
	}
	if len(b.scope.relations) == 0 {
		b.fail(ref.Location, pgerr.SyntaxError, "SELECT * with no tables specified is not valid")
	}
	return visibleColumns(b.scope.relations)
}

func visibleColumns(relations []*relation) (columns []namedValue) {
	for _, r := range relations {
		if !r.qualifiedOnly {
			columns = append(columns, r.columns...)
		}
	}
	return columns
}

// checkNames refuses two relations of one name, unless their schemas tell them apart.
func (b *binder) checkNames(earlier, added []*relation) {
	for _, r := range added {
		if r.name != "" && slices.ContainsFunc(earlier, func(e *relation) bool {
			return e.name == r.name && (e.schema == "" || r.schema == "" || e.schema == r.schema)
		}) {
			b.fail(nowhere, pgerr.DuplicateAlias, "table name %q specified more than once", r.name)
		}
	}
}
