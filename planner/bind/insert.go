package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (b *binder) insert(t *target, s *ast.InsertStmt) {
	ordinals := b.insertColumns(t.def, s.Cols)
	if b.failed() {
		return
	}
	source := &result{input: oneRow()}
	var rows [][]*ast.Node
	switch q := s.SelectStmt.GetSelectStmt(); {
	case q == nil:
	case q.ValuesLists != nil && q.SortClause == nil && q.LimitCount == nil && q.LimitOffset == nil && q.WithClause == nil:
		source = b.insertValues(t.def, ordinals, s.Cols != nil, q.ValuesLists)
		for _, list := range q.ValuesLists {
			rows = append(rows, list.GetList().GetItems())
		}
	default:
		source = b.query(q)
		b.checkWidth(len(source.values), ordinals, s.Cols != nil)
	}
	if b.failed() {
		return
	}
	b.warnOfOrder(t.def, ordinals, source)
	ordinals = ordinals[:len(source.values)]
	b.overriding(t.def, ordinals, source.values, rows, s.Override)
	t.node.Input, t.node.Actions = source.input, []*plan.Action{b.insertAction(t.def, ordinals, source.values)}
	b.scope.relations = []*relation{t.relation}
	switch {
	case b.upsert && s.OnConflictClause != nil:
		b.fail(s.OnConflictClause.Location, pgerr.SyntaxError, "UPSERT cannot have an ON CONFLICT clause")
	case b.upsert:
		t.node.Conflict = b.upsertConflict(t, ordinals)
	case s.OnConflictClause != nil:
		t.node.Conflict = b.onConflict(t, s.OnConflictClause)
	}
}

// insertColumns returns the ordinals that a column list names, or all for none.
func (b *binder) insertColumns(def *catalog.Table, list []*ast.Node) (ordinals []int) {
	for _, n := range list {
		name, at := n.GetString_().GetSval(), int32(nowhere)
		if item := n.GetResTarget(); item != nil {
			name, at = item.Name, item.Location
			b.refuse(at, feature{"assigning to part of a column", item.Indirection != nil})
		}
		i := b.ordinal(def, name, at)
		if slices.Contains(ordinals, i) {
			b.fail(at, pgerr.DuplicateColumn, "column %q specified more than once", name)
		}
		ordinals = append(ordinals, i)
	}
	if list == nil {
		for i := range def.Columns {
			ordinals = append(ordinals, i)
		}
	}
	return ordinals
}

func (b *binder) checkWidth(values int, ordinals []int, listed bool) {
	if values > len(ordinals) {
		b.fail(nowhere, pgerr.SyntaxError, "INSERT has more expressions than target columns")
	} else if listed && values < len(ordinals) {
		b.fail(nowhere, pgerr.SyntaxError, "INSERT has more target columns than expressions")
	}
}

// insertRow binds a row of VALUES, each as the type of its own column.
func (b *binder) insertRow(def *catalog.Table, ordinals []int, listed bool, items []*ast.Node) []*expr.Expr {
	if b.checkWidth(len(items), ordinals, listed); b.failed() {
		return nil
	}
	row := make([]*expr.Expr, len(items))
	for i, item := range items {
		row[i] = b.assign(def, ordinals[i], item, b.valueOrDefault(item))
	}
	return row
}

func (b *binder) insertValues(def *catalog.Table, ordinals []int, listed bool, lists []*ast.Node) *result {
	if len(lists) == 1 { // a single row is a select list, and may make rows
		defer b.forbid(limits{forbids: "VALUES", allowsSets: true})()
		row := b.insertRow(def, ordinals, listed, lists[0].GetList().GetItems())
		return &result{input: b.expandSets(oneRow(), row), values: row}
	}
	node := &plan.Values{Rows: b.valueRows(lists, func(items []*ast.Node) []*expr.Expr { return b.insertRow(def, ordinals, listed, items) })}
	for _, ordinal := range ordinals[:len(node.Rows[0])] {
		node.Cols = append(node.Cols, b.Column(def.Columns[ordinal].Name, def.Columns[ordinal].Type))
	}
	return resultOf(node, nil)
}

// insertAction puts the values in their columns, and defaults in the others.
func (b *binder) insertAction(def *catalog.Table, ordinals []int, values []*expr.Expr) *plan.Action {
	action := &plan.Action{Kind: plan.Insert, Values: make([]*expr.Expr, len(def.Columns))}
	for i, value := range values {
		action.Values[ordinals[i]] = value
	}
	for ordinal, value := range action.Values {
		action.Values[ordinal] = b.assign(def, ordinal, nil, value)
	}
	return action
}

// warnOfOrder warns when a query's names suggest other columns than its values
// go to. Plain column names count only when they trade places.
func (b *binder) warnOfOrder(def *catalog.Table, ordinals []int, source *result) {
	misplaced := func(i int) int {
		if i >= len(source.names) || strings.EqualFold(source.names[i], def.Columns[ordinals[i]].Name) {
			return -1
		}
		return slices.IndexFunc(ordinals, func(ordinal int) bool { return strings.EqualFold(source.names[i], def.Columns[ordinal].Name) })
	}
	var moves []string
	for i, aliased := range source.aliased {
		if j := misplaced(i); j >= 0 && (aliased || misplaced(j) >= 0) {
			moves = append(moves, fmt.Sprintf("%q goes into column %q", source.names[i], def.Columns[ordinals[i]].Name))
		}
	}
	if moves != nil {
		b.notices = append(b.notices, pgerr.Warning(
			pgerr.New(pgerr.GeneralWarning, "the select list names columns of %q in a different order, and INSERT goes by position", def.Name).
				WithDetail("%s.", strings.Join(moves, ", ")).
				WithHint("List the target columns after the table's name, in the order of the select list.")))
	}
}
