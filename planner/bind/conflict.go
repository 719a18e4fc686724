package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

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
		b.arbiter(t, clause.Infer)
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

// arbiter checks that ON CONFLICT names the primary key.
func (b *binder) arbiter(t *target, infer *ast.InferClause) {
	if infer.Conname != "" {
		if infer.Conname != t.def.Name+"_pkey" || len(t.def.Key) == 0 {
			b.fail(infer.Location, pgerr.UndefinedObject, "constraint %q for table %q does not exist", infer.Conname, t.def.Name)
		}
		return
	}
	var named []int
	for _, n := range infer.IndexElems {
		if name := n.GetIndexElem().Name; name != "" {
			named = append(named, b.ordinal(t.def, name, infer.Location))
		} else {
			named = append(named, -1)
		}
	}
	b.clause("WHERE", infer.WhereClause)
	slices.Sort(named)
	if !slices.Equal(slices.Compact(named), slices.Sorted(slices.Values(t.def.Key))) {
		b.fail(nowhere, pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
}
