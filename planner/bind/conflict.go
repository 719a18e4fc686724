package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (b *binder) newConflict(t *target) *plan.Conflict {
	c := &plan.Conflict{}
	for _, old := range t.node.Old {
		c.Excluded = append(c.Excluded, b.Column("excluded."+old.Name, old.Type))
	}
	return c
}

// upsertConflict updates the columns that an UPSERT names, and keeps the others.
func (b *binder) upsertConflict(t *target, ordinals []int) *plan.Conflict {
	if len(t.def.Key) == 0 {
		b.fail(nowhere, pgerr.InvalidColumnReference, "UPSERT needs a primary key, and %q has none", t.def.Name)
	}
	c := b.newConflict(t)
	c.Kind, c.Values, c.Blind, c.Upsert = plan.Update, make([]*expr.Expr, len(t.def.Columns)), true, true
	c.Arbiters = []string{t.def.KeyConstraint()}
	for _, i := range ordinals {
		if !slices.Contains(t.def.Key, i) {
			c.Values[i] = c.Excluded[i].Expr()
		}
	}
	return c
}

func (b *binder) onConflict(t *target, clause *ast.OnConflictClause) *plan.Conflict {
	c := b.newConflict(t)
	if clause.Infer != nil {
		c.Arbiters = b.arbiters(t, clause.Infer)
	}
	if clause.Action == ast.OnConflictAction_ONCONFLICT_NOTHING {
		return c
	}
	if clause.Infer == nil {
		b.report(clause.Location, pgerr.New(pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name)."))
	}
	excluded := &relation{name: "excluded"}
	for i, column := range t.def.Columns {
		excluded.columns = append(excluded.columns, namedValue{column.Name, c.Excluded[i].Expr()})
	}
	defer b.enter(t.relation, excluded)()
	c.Kind, c.Values, c.When = plan.Update, b.assignments(t, clause.TargetList), b.clause("WHERE", clause.WhereClause)
	c.Blind = c.When == nil
	for i, value := range c.Values {
		c.Blind = c.Blind && (value == nil || expr.Equal(value, c.Excluded[i].Expr()))
	}
	return c
}

// arbiters names the primary key and unique indexes that an ON CONFLICT clause means.
func (b *binder) arbiters(t *target, infer *ast.InferClause) (names []string) {
	if infer.Conname != "" {
		b.checkArbiterName(t.def, infer)
		return []string{infer.Conname}
	}
	var named []*expr.Expr
	for _, n := range infer.IndexElems {
		named = append(named, b.arbiterKey(t, n.GetIndexElem(), infer.Location))
	}
	given := expr.Conjuncts(b.clause("WHERE", infer.WhereClause))
	if b.failed() {
		return nil
	}
	var primary []*expr.Expr
	for _, ordinal := range t.def.Key {
		primary = append(primary, t.node.Old[ordinal].Expr())
	}
	if allAmong(primary, named) && allAmong(named, primary) {
		names = append(names, t.def.KeyConstraint())
	}
	for _, index := range t.def.Indexes {
		if index.Unique && index.State == catalog.Readable && b.infers(t, index, named, given) {
			names = append(names, index.Name)
		}
	}
	if names == nil {
		b.fail(nowhere, pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return names
}

func (b *binder) checkArbiterName(def *catalog.Table, infer *ast.InferClause) {
	switch name := infer.Conname; {
	case len(def.Key) > 0 && name == def.KeyConstraint():
	case slices.ContainsFunc(def.Indexes, func(ix *catalog.Index) bool { return ix.Constraint && ix.Name == name }):
	case slices.ContainsFunc(def.Checks, func(c catalog.Check) bool { return c.Name == name }):
		b.fail(nowhere, pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	default:
		b.fail(infer.Location, pgerr.UndefinedObject, "constraint %q for table %q does not exist", name, def.Name)
	}
}

func (b *binder) arbiterKey(t *target, elem *ast.IndexElem, at int32) *expr.Expr {
	b.refuse(at, feature{"a collation or operator class in ON CONFLICT", elem.Collation != nil || elem.Opclass != nil})
	if elem.Ordering != ast.SortByDir_SORTBY_DEFAULT {
		b.fail(at, pgerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause")
	} else if elem.NullsOrdering != ast.SortByNulls_SORTBY_NULLS_DEFAULT {
		b.fail(at, pgerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause")
	}
	if elem.Name == "" {
		return b.standalone("index expressions", elem.Expr, t.relation)
	}
	ordinal := slices.IndexFunc(t.def.Columns, func(c catalog.Column) bool { return c.Name == elem.Name })
	if ordinal < 0 {
		return b.fail(at, pgerr.UndefinedColumn, "column %q does not exist", elem.Name)
	}
	return t.node.Old[ordinal].Expr()
}

// infers reports whether an index has just the named keys, and a condition that follows from the given terms.
func (b *binder) infers(t *target, index *catalog.Index, named, given []*expr.Expr) bool {
	var keys []*expr.Expr
	for _, key := range index.Keys {
		keys = append(keys, b.stored(key.SQL, t.relation))
	}
	return allAmong(keys, named) && allAmong(named, keys) &&
		(index.Where == "" || allAmong(expr.Conjuncts(b.stored(index.Where, t.relation)), given))
}

func allAmong(some, all []*expr.Expr) bool {
	return !slices.ContainsFunc(some, func(e *expr.Expr) bool {
		return !slices.ContainsFunc(all, func(other *expr.Expr) bool { return expr.Equal(e, other) })
	})
}
