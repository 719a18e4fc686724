package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/planner/plan"
)

// A view that reads another twice doubles the work, so depth alone bounds nothing.
const (
	maxViewDepth = 100
	maxViewReads = 1000
	maxViewBytes = 4 << 20
)

// views is what a binder knows of stored queries.
type views struct {
	// open lists the views being expanded, outermost first.
	open []*catalog.Table
	// expansions and expandedBytes count those of the whole statement.
	expansions, expandedBytes int
	// storing is the query being defined, and scanned has the plan's columns for each of its Reads.
	storing *catalog.Query
	scanned [][]plan.Column
	// sequences has the IDs of those that the statement names.
	sequences []uint32
	// readsTemporary says that it names a temporary table, and unread that it will read no rows.
	readsTemporary, unread bool
}

// storeQuery binds the query of a new view, and keeps it in the definition.
func (b *binder) storeQuery(def *catalog.Table, n *ast.Node) *plan.Query {
	def.Query = &catalog.Query{}
	b.storing = def.Query
	q := b.topQuery(n)
	if b.writes {
		b.fail(nowhere, pgerr.FeatureNotSupported, "%ss must not contain data-modifying statements in WITH", def.Object())
	}
	if b.paramUses != nil {
		b.fail(nowhere, pgerr.FeatureNotSupported, "%ss may not be defined using bound parameters", def.Object())
	}
	if b.failed() {
		return q
	}
	used := plan.ColumnSet{}
	addUsed(used, q.Root, map[expr.Subplan]bool{})
	for i, columns := range b.scanned {
		for ordinal, c := range columns {
			def.Query.Reads[i].Columns[ordinal].Used = used.Has(c.ID)
		}
	}
	def.Query.SQL, def.Query.Sequences = b.deparse(n), b.sequences
	return q
}

// addUsed adds the columns that a tree and its subqueries read, rather than just pass on.
func addUsed(used plan.ColumnSet, root plan.Node, seen map[expr.Subplan]bool) {
	plan.Walk(root, func(n plan.Node) {
		for i, e := range n.Exprs() {
			if p, ok := n.(*plan.Project); ok && p.Cols[i].ID == (*e).Column {
				continue
			}
			used.AddUsed(*e)
			(*e).Walk(func(e *expr.Expr) {
				if e.Op == expr.Subquery && !seen[e.Plan] {
					seen[e.Plan] = true
					addUsed(used, e.Plan.(*plan.Subquery).Root, seen)
				}
			})
		}
	})
}

// read binds a table or a view that is named in FROM.
func (b *binder) read(v *ast.RangeVar) source {
	if len(b.open) > 0 {
		return b.readAsKnown(v, b.open[len(b.open)-1])
	}
	t := b.anyTable(v)
	if t == nil {
		return source{node: oneRow()}
	}
	s, def := b.rows(t, v.Alias), t.Def()
	if b.storing != nil && !b.failed() {
		read := catalog.Read{ID: def.ID, Schema: def.Schema, Name: def.Name, Qualified: v.Schemaname != ""}
		for _, c := range def.Columns {
			read.Columns = append(read.Columns, catalog.ReadColumn{ID: c.ID, Name: c.Name, Type: c.Type})
		}
		b.storing.Reads, b.scanned = append(b.storing.Reads, read), append(b.scanned, s.node.Columns()[:len(def.Columns)])
		b.readsTemporary = b.readsTemporary || def.Schema == b.TempSchema
	}
	return s
}

// rows reads a table of any kind.
func (b *binder) rows(t table.Source, alias *ast.Alias) source {
	switch def := t.Def(); {
	case def.Kind == catalog.Sequence:
		b.unsupported(nowhere, "reading a sequence as a table")
	case def.Kind == catalog.View:
		b.allowReading(def)
		return b.asTable(b.expand(def), def, alias)
	case def.Query != nil && def.Query.Unpopulated && !b.unread:
		b.report(nowhere, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "materialized view %q has not been populated", def.Name).
			WithHint("Use the REFRESH MATERIALIZED VIEW command."))
	}
	return b.scan(t, alias)
}

// readAsKnown reads a table under the names, and with the columns, that it had when a view was made.
func (b *binder) readAsKnown(v *ast.RangeVar, view *catalog.Table) source {
	schema := b.schema(nowhere, v.Schemaname)
	i := slices.IndexFunc(view.Query.Reads, func(r catalog.Read) bool {
		return r.Name == v.Relname && (r.Qualified && r.Schema == schema || !r.Qualified && schema == "")
	})
	var t table.Source
	var err error
	if i >= 0 {
		t, err = b.Catalog.TableByID(view.Query.Reads[i].ID)
	}
	if t == nil && err == nil {
		err = pgerr.New(pgerr.DataCorrupted, "the catalog lacks %q, which view %q reads", v.Relname, view.Name)
	}
	if err != nil {
		b.report(nowhere, err)
		return source{node: oneRow()}
	}
	s, def, read := b.rows(t, nil), t.Def(), view.Query.Reads[i]
	if b.failed() {
		return s
	}
	b.trace.table(v, def)
	then := &relation{name: read.Name, schema: read.Schema, table: &catalog.Table{ID: def.ID, Kind: def.Kind}}
	for _, c := range read.Columns {
		value, ordinal := null(c.Type), def.Ordinal(c.ID)
		if ordinal >= 0 {
			value = s.relations[0].columns[ordinal].value
		}
		if slices.Contains(def.Key, ordinal) {
			then.table.Key = append(then.table.Key, len(then.columns))
		}
		then.columns = append(then.columns, namedValue{c.Name, value})
		then.table.Columns = append(then.table.Columns, catalog.Column{Name: c.Name, NotNull: ordinal >= 0 && def.Columns[ordinal].NotNull})
	}
	if v.Alias != nil {
		then.schema = ""
		b.rename(then, v.Alias)
	}
	return source{s.node, []*relation{then}}
}

// expand binds a view's query, which sees nothing of the statement around it.
func (b *binder) expand(view *catalog.Table) plan.Node {
	b.expansions, b.expandedBytes = b.expansions+1, b.expandedBytes+len(view.Query.SQL)
	switch {
	case slices.Contains(b.open, view):
		b.fail(nowhere, pgerr.InvalidObjectDefinition, "infinite recursion detected in rules for relation %q", view.Name)
	case len(b.open) == maxViewDepth || b.expansions > maxViewReads || b.expandedBytes > maxViewBytes:
		b.report(nowhere, tooComplex("Views may nest %d deep, and a statement may read %d, of %d bytes together.", maxViewDepth, maxViewReads, maxViewBytes))
	}
	if b.failed() {
		return oneRow()
	}
	outer, frozen, mentions := b.scope, b.frozen, b.mentions
	b.scope, b.frozen, b.open = &scope{query: &query{depth: outer.query.depth}}, nil, append(b.open, view)
	defer func() { b.scope, b.frozen, b.mentions, b.open = outer, frozen, mentions, b.open[:len(b.open)-1] }()
	tree := b.parseStored(view.Query.SQL)
	node := b.project(b.query(tree.GetSelectStmt()))
	if b.failed() {
		b.err = placeless(b.err)
		return oneRow()
	}
	return node
}

// writable refuses to change what is not a table.
func (b *binder) writable(def *catalog.Table) {
	switch {
	case def.Kind == catalog.View:
		b.report(nowhere, pgerr.Unsupported("writing to view %q", def.Name).WithHint("Write to the tables that it reads."))
	case def.Kind == catalog.Sequence, def.Query != nil && !b.Refreshing && !Restoring(b.Env, b.Rights):
		b.fail(nowhere, pgerr.WrongObjectType, "cannot change %s %q", def.Object(), def.Name)
	}
}
