package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// selectInto returns SELECT INTO as the CREATE TABLE AS that it is, or nil for another statement.
func selectInto(n *ast.Node) *ast.CreateTableAsStmt {
	if leftmost(n.GetSelectStmt()).GetIntoClause() == nil {
		return nil
	}
	s := &ast.CreateTableAsStmt{Query: proto.CloneOf(n), Objtype: ast.ObjectType_OBJECT_TABLE}
	first := leftmost(s.Query.GetSelectStmt())
	s.Into, first.IntoClause = first.IntoClause, nil
	return s
}

func leftmost(s *ast.SelectStmt) *ast.SelectStmt {
	for s.GetLarg() != nil {
		s = s.Larg
	}
	return s
}

// createAs binds CREATE TABLE AS and CREATE MATERIALIZED VIEW.
func (b *binder) createAs(s *ast.CreateTableAsStmt) (*plan.CreateTable, string) {
	c, tag := b.newTable(s.Into, catalog.Owned, s.IfNotExists), "CREATE TABLE AS"
	query := b.inline(s.Query)
	if query.GetSelectStmt() == nil {
		b.fail(nowhere, pgerr.WrongObjectType, "prepared statement is not a SELECT")
		return c, tag
	}
	// A dump has a materialized view's rows, which its query might no longer give.
	b.unread = s.Into.SkipData || s.Objtype != ast.ObjectType_OBJECT_TABLE && Restoring(b.Env, b.Rights)
	if s.Objtype == ast.ObjectType_OBJECT_TABLE {
		c.Fill = b.topQuery(query)
	} else {
		c.Fill, tag = b.storeQuery(c.Table, s.Query), "CREATE MATERIALIZED VIEW"
		c.Table.Query.Unpopulated = s.Into.SkipData
		if b.readsTemporary {
			b.fail(nowhere, pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
		}
	}
	b.resultColumns(c.Table, c.Fill, s.Into.ColNames, "too many column names were specified")
	if b.unread {
		c.Fill = nil
	}
	return c, tag
}

// resultColumns gives a new table the columns of a query, the first of them under other names.
func (b *binder) resultColumns(def *catalog.Table, q *plan.Query, names []*ast.Node, tooMany string) {
	if len(names) > len(q.Fields) {
		b.fail(nowhere, pgerr.SyntaxError, "%s", tooMany)
	}
	for i, field := range q.Fields {
		if i < len(names) {
			field.Name = word(names[i])
		}
		b.appendColumn(def, nowhere, catalog.Column{Name: field.Name, Type: field.Type})
	}
}

func (b *binder) createView(s *ast.ViewStmt) *plan.CreateTable {
	b.refuse(nowhere, feature{"WITH CHECK OPTION", s.WithCheckOption > ast.ViewCheckOption_NO_CHECK_OPTION}, feature{"a view's WITH options", s.Options != nil})
	def := &catalog.Table{Kind: catalog.View}
	b.unread = true
	b.resultColumns(def, b.storeQuery(def, s.Query), s.Aliases, "CREATE VIEW specifies more column names than columns")
	v := proto.CloneOf(s.View)
	if b.readsTemporary && v.Relpersistence != "t" {
		v.Relpersistence = "t"
		b.notices = append(b.notices, pgerr.Note(pgerr.New(pgerr.SuccessfulCompletion, "view %q will be a temporary view", v.Relname)))
	}
	name := b.newName(v)
	def.Schema, def.Name = name.Schema, name.Name
	return &plan.CreateTable{Definition: plan.Definition{Table: def}, Replace: s.Replace}
}

func (b *binder) refresh(s *ast.RefreshMatViewStmt) *plan.Refresh {
	t := b.table(s.Relation)
	if t == nil {
		return nil
	}
	def := t.Def()
	switch {
	case def.Object() != "materialized view":
		b.fail(nowhere, pgerr.FeatureNotSupported, "%q is not a materialized view", def.Name)
	case !s.Concurrent:
	case def.Query.Unpopulated:
		b.fail(nowhere, pgerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case s.SkipData:
		b.fail(nowhere, pgerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	case !slices.ContainsFunc(def.Indexes, func(index *catalog.Index) bool { return index.Unique && index.Where == "" }):
		b.report(nowhere, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot refresh materialized view %q concurrently", def.Schema+"."+def.Name).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view."))
	}
	if s.SkipData || b.failed() {
		return &plan.Refresh{View: def}
	}
	return &plan.Refresh{View: def, Fill: &plan.Query{Root: b.expand(def)}}
}
