package system

import (
	"fmt"
	"strings"

	"pghbase/catalog"
)

func init() {
	Register(
		standard("table_constraints", 13411, named("constraint")+named("table")+
			"constraint_type varchar, is_deferrable initially_deferred varchar = NO, enforced varchar = YES, nulls_distinct varchar", forSeen(isStandard, addConstraints)),
		standard("key_column_usage", 13329, named("constraint")+named("table")+
			"column_name name, ordinal_position int4, position_in_unique_constraint int4 = null", forSeen(isStandard, addKeyColumns)),
		standard("constraint_column_usage", 13300, named("table")+"column_name name, "+named("constraint"), forOwned(isStandard, addConstraintColumns)),
		standard("constraint_table_usage", 13305, named("table")+named("constraint"), forOwned(isStandard, func(_ *Context, t *catalog.Table, add Add) {
			for _, k := range constraintsOf(t) {
				if k.index != nil {
					add(t.Schema, t.Name, t.Schema, k.name)
				}
			}
		})),
		standard("check_constraints", 13260, named("constraint")+"check_clause varchar", forOwned(isStandard, addChecks)),
		standard("referential_constraints", 13339, named("constraint")+named("unique_constraint")+"match_option update_rule delete_rule varchar", nil),
	)
}

// eachNotNull visits the columns that the standard counts as having a check, with that check's name.
func (c *Catalog) eachNotNull(t *catalog.Table, visit func(name string, column catalog.Column)) {
	for _, column := range t.Columns {
		if column.NotNull {
			visit(fmt.Sprintf("%d_%d_%d_not_null", c.SchemaOID(t.Schema), t.ID, column.ID), column)
		}
	}
}

// addConstraints, as in the standard, shows nothing to one who may only read the table.
func addConstraints(c *Context, t *catalog.Table, add Add) {
	if !c.Rights().Inherits(t.Owner) && !c.Rights().Has(t.Guarded(), catalog.Relations.All()&^catalog.Select) {
		return
	}
	for _, k := range constraintsOf(t) {
		add(t.Schema, k.name, t.Schema, t.Name, constraintKeywords[k.kind], map[byte]any{'u': true}[k.kind])
	}
	c.eachNotNull(t, func(name string, _ catalog.Column) { add(t.Schema, name, t.Schema, t.Name, "CHECK", nil) })
}

func addKeyColumns(_ *Context, t *catalog.Table, add Add) {
	for _, k := range constraintsOf(t) {
		if k.index != nil {
			for i, name := range k.columnNames() {
				add(t.Schema, k.name, t.Schema, t.Name, name, i+1)
			}
		}
	}
}

func addConstraintColumns(_ *Context, t *catalog.Table, add Add) {
	for _, k := range constraintsOf(t) {
		for _, name := range k.columnNames() {
			add(t.Schema, t.Name, name, t.Schema, k.name)
		}
	}
}

func addChecks(c *Context, t *catalog.Table, add Add) {
	for _, k := range constraintsOf(t) {
		if k.index == nil {
			add(t.Schema, k.name, strings.TrimPrefix(c.constraintDefinition(k, false), "CHECK "))
		}
	}
	c.eachNotNull(t, func(name string, column catalog.Column) { add(t.Schema, name, column.Name+" IS NOT NULL") })
}
