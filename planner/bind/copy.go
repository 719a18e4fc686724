package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/format"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (b *binder) copy(s *ast.CopyStmt) *plan.Query {
	if s.Filename != "" {
		b.report(nowhere, pgerr.Unsupported("COPY with a file or program on the server").
			WithHint(`Use psql's \copy, or a foreign table on SERVER files.`))
	}
	if s.Query != nil {
		return b.copyQuery(s)
	}
	b.copyable(s)
	t := b.target(s.Relation)
	if b.failed() {
		return nil
	}
	ordinals := b.insertColumns(t.def, s.Attlist)
	if b.failed() {
		return nil
	}
	var columns []plan.Column
	var fields []plan.Field
	for _, i := range ordinals {
		column := t.scan.Cols[i]
		if s.IsFrom {
			column = b.Column(column.Name, column.Type)
		}
		columns, fields = append(columns, column), append(fields, plan.Field{Name: column.Name, Type: column.Type})
	}
	for _, option := range s.Options { // the FORCE options name columns
		b.insertColumns(t.def, option.GetDefElem().Arg.GetList().GetItems())
	}
	data := b.copyFormat(s, t.def.Name, fields)
	if !s.IsFrom {
		b.allowReading(t.def)
		return &plan.Query{Root: plan.Keep(t.scan, columns), CopyOut: data}
	}
	// WHERE sees the defaults too, so they are computed below it.
	action := b.insertAction(t.def, ordinals, plan.Refs(columns))
	rows := b.project(&result{input: &plan.CopyIn{Leaf: plan.Leaf{Cols: columns}, Format: data}, values: action.Values})
	action.Values = plan.Refs(rows.Cols)
	for i, value := range action.Values {
		t.relation.columns[i].value = value
	}
	defer b.enter(t.relation)()
	b.noSubqueries = "COPY FROM WHERE condition"
	t.node.Input, t.node.Actions = plan.Filtered(rows, b.clause("WHERE", s.WhereClause)), []*plan.Action{action}
	b.enforceChecks(t)
	b.allowChange(t.node, nil)
	return &plan.Query{Root: t.node, Writes: true, CopyIn: data}
}

// copyable refuses a view or a sequence.
func (b *binder) copyable(s *ast.CopyStmt) {
	switch t := b.lookup(s.Relation); {
	case t == nil || t.Def().Foreign() || t.Def().Object() == "table":
	case t.Def().Kind == catalog.Owned && Restoring(b.Env, b.Rights):
	case s.IsFrom:
		b.fail(nowhere, pgerr.WrongObjectType, "cannot copy to %s %q", t.Def().Object(), t.Def().Name)
	default:
		b.report(nowhere, pgerr.New(pgerr.WrongObjectType, "cannot copy from %s %q", t.Def().Object(), t.Def().Name).
			WithHint("Try the COPY (SELECT ...) TO variant."))
	}
}

func (b *binder) copyQuery(s *ast.CopyStmt) *plan.Query {
	if queryTag(s.Query) == "" {
		b.unsupported(nowhere, "COPY of %s", syntaxName(s.Query))
		return nil
	}
	q := b.topQuery(s.Query)
	if q.Fields == nil {
		b.fail(nowhere, pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	q.CopyOut, q.Fields = b.copyFormat(s, "", q.Fields), nil
	return q
}

func (b *binder) copyFormat(s *ast.CopyStmt, table string, fields []plan.Field) *format.Copy {
	if b.failed() {
		return nil
	}
	columns := make([]format.Column, len(fields))
	for i, field := range fields {
		columns[i] = format.Column{Name: field.Name, Type: field.Type}
	}
	options := make([]format.Option, len(s.Options))
	for i, n := range s.Options {
		option := n.GetDefElem()
		options[i] = format.Option{Name: option.Defname, Value: word(option.Arg)}
		if list := option.Arg.GetList(); list != nil {
			options[i].Columns = words(list.Items)
		}
	}
	data, err := format.NewCopy(table, columns, options, s.IsFrom)
	if err != nil {
		b.report(nowhere, err)
	}
	return data
}
