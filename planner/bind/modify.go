package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// target is the table that a statement changes.
type target struct {
	def      *catalog.Table
	relation *relation
	scan     *plan.Scan
	node     *plan.Modify
}

// modification binds INSERT, UPDATE, DELETE or MERGE. Its values are those of RETURNING.
func (b *binder) modification(n *ast.Node) *result {
	defer b.enterQuery()()
	b.writes = true
	switch s := n.Node.(type) {
	case *ast.Node_InsertStmt:
		return b.modify(s.InsertStmt, func(t *target) { b.insert(t, s.InsertStmt) })
	case *ast.Node_UpdateStmt:
		return b.modify(s.UpdateStmt, func(t *target) {
			b.findRows(t, s.UpdateStmt.FromClause, s.UpdateStmt.WhereClause)
			t.node.Actions = []*plan.Action{{Kind: plan.Update, Values: b.assignments(t, s.UpdateStmt.TargetList)}}
		})
	case *ast.Node_DeleteStmt:
		return b.modify(s.DeleteStmt, func(t *target) {
			b.findRows(t, s.DeleteStmt.UsingClause, s.DeleteStmt.WhereClause)
			t.node.Actions = []*plan.Action{{Kind: plan.Delete}}
		})
	}
	return b.modify(n.GetMergeStmt(), func(t *target) { b.merge(t, n.GetMergeStmt()) })
}

// modifying is what the four statements have in common.
type modifying interface {
	GetRelation() *ast.RangeVar
	GetWithClause() *ast.WithClause
	GetReturningClause() *ast.ReturningClause
}

func (b *binder) modify(s modifying, body func(*target)) *result {
	return b.with(s.GetWithClause(), func() *result {
		defer b.enter()()
		t := b.target(s.GetRelation())
		if t != nil {
			body(t)
		}
		if b.failed() {
			return &result{input: oneRow()}
		}
		b.enforceChecks(t)
		r := b.returning(t, s.GetReturningClause())
		b.allowChange(t.node, r.values)
		return r
	})
}

// target returns nil if there is no such table. The caller checks the privileges on it.
func (b *binder) target(v *ast.RangeVar) *target {
	source := b.userTable(v)
	if source == nil {
		return nil
	}
	b.writable(source.Def())
	s := b.uncheckedScan(source, v.Alias)
	scan := s.node.(*plan.Scan)
	return &target{def: source.Def(), relation: s.relations[0], scan: scan, node: &plan.Modify{Table: source, Old: slices.Clone(scan.Cols)}}
}

// scanTokens makes the target's scan say which row each is.
func (b *binder) scanTokens(t *target) {
	token := b.Column("token", types.Bytea.Type())
	t.scan.Cols, t.scan.Ordinals = append(t.scan.Cols, token), append(t.scan.Ordinals, table.Token)
	t.node.Token = token.Expr()
}

// findRows binds the rows that an UPDATE or DELETE is about.
func (b *binder) findRows(t *target, from []*ast.Node, where *ast.Node) {
	b.scanTokens(t)
	b.scope.relations = []*relation{t.relation}
	input := b.from(from, t.scan)
	t.node.Recheck = b.clause("WHERE", where)
	t.node.Input = plan.Filtered(input, t.node.Recheck)
}

func (b *binder) returning(t *target, clause *ast.ReturningClause) *result {
	if clause == nil {
		return &result{input: t.node}
	}
	b.refuse(nowhere, feature{"RETURNING WITH", clause.Options != nil})
	for i, old := range t.node.Old {
		t.node.New = append(t.node.New, b.copyOf(old.Expr()))
		t.relation.columns[i].value = t.node.New[i].Expr()
	}
	defer b.forbid(limits{forbids: "RETURNING"})()
	list := b.selectList(clause.Exprs)
	return &result{input: t.node, values: list.values, names: list.names}
}

// ordinal finds the column that a statement writes, or reports that there is
// none and returns -1.
func (b *binder) ordinal(def *catalog.Table, name string, at int32) int {
	i := def.Named(name)
	if i < 0 {
		b.fail(at, pgerr.UndefinedColumn, "column %q of relation %q does not exist", name, def.Name)
	}
	return i
}

// assignments binds a SET list as a value, or nil, for each column.
func (b *binder) assignments(t *target, list []*ast.Node) []*expr.Expr {
	defer b.forbid(limits{forbids: "UPDATE"})()
	values := make([]*expr.Expr, len(t.def.Columns))
	var row []*expr.Expr
	for _, n := range list {
		item := n.GetResTarget()
		i := b.ordinal(t.def, item.Name, item.Location)
		b.refuse(item.Location, feature{"assigning to part of a column", item.Indirection != nil})
		if b.failed() {
			break
		}
		if values[i] != nil {
			b.fail(item.Location, pgerr.SyntaxError, "multiple assignments to same column %q", item.Name)
		}
		value := item.Val
		if multi := value.GetMultiAssignRef(); multi != nil {
			if multi.Colno == 1 {
				row = b.assignedRow(multi)
			}
			if b.failed() {
				break
			}
			values[i] = b.updated(t.def, i, value, row[multi.Colno-1])
		} else {
			values[i] = b.updated(t.def, i, value, b.valueOrDefault(value))
		}
	}
	return values
}

// assignedRow binds the right side of SET (a, b) = ...
func (b *binder) assignedRow(multi *ast.MultiAssignRef) (row []*expr.Expr) {
	switch source := multi.Source; {
	case isRow(source):
		for _, field := range source.GetRowExpr().Args {
			row = append(row, b.valueOrDefault(field))
		}
	case source.GetSubLink().GetSubLinkType() == ast.SubLinkType_EXPR_SUBLINK:
		row = b.rowSubquery(source.GetSubLink())
	default:
		b.fail(location(source), pgerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	if len(row) != int(multi.Ncolumns) {
		b.fail(location(multi.Source), pgerr.SyntaxError, "number of columns does not match number of values")
	}
	return row
}

// valueOrDefault returns nil for DEFAULT.
func (b *binder) valueOrDefault(n *ast.Node) *expr.Expr {
	if n.GetSetToDefault() != nil {
		return nil
	}
	return b.expr(n)
}

// assign converts a value for a column. Nil stands for the column's default.
func (b *binder) assign(def *catalog.Table, ordinal int, n *ast.Node, value *expr.Expr) *expr.Expr {
	column := def.Columns[ordinal]
	if value == nil {
		if column.Default == "" {
			return null(column.Type)
		}
		value = b.stored(column.Default)
	}
	if converted, ok := b.tryCoerce(nowhere, value, column.Type, function.Assignment); ok {
		return converted
	}
	return b.report(location(n), mismatch(column, "expression", value))
}

func mismatch(column catalog.Column, what string, value *expr.Expr) error {
	return pgerr.New(pgerr.DatatypeMismatch, "column %q is of type %s but %s is of type %s",
		column.Name, column.Type.OID.Type(), what, value.Type.OID.Type()).WithHint("You will need to rewrite or cast the expression.")
}
