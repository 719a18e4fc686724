package system

import (
	"pghbase/catalog"
	"pghbase/planner/bind"
)

// constraint is a primary key, a unique constraint or a check.
type constraint struct {
	oid           uint32
	name, comment string
	kind          byte
	table         *catalog.Table
	index         *catalog.Index
	// sql is a check's condition.
	sql string
}

func constraintsOf(t *catalog.Table) (all []*constraint) {
	for _, index := range indexesOf(t) {
		if index.Constraint {
			kind := byte('u')
			if index.ID == t.KeyID {
				kind = 'p'
			}
			all = append(all, &constraint{oid: index.ID + twinOffset, name: index.Name, comment: index.ConstraintComment, kind: kind, table: t, index: index})
		}
	}
	for _, check := range t.Checks {
		all = append(all, &constraint{oid: check.ID, name: check.Name, comment: check.Comment, kind: 'c', table: t, sql: check.SQL})
	}
	return all
}

// columns returns the IDs of those that are constrained.
func (k *constraint) columns() []int {
	if k.index == nil {
		return bind.Inspect(k.table, k.sql).Columns
	}
	return columnNumbers(k.table, indexTerms(k.index)[:len(k.index.Keys)])
}

func (k *constraint) columnNames() []string {
	return each(k.columns(), func(id int) string { return k.table.Columns[k.table.Ordinal(id)].Name })
}

func init() {
	Register(Relation{
		Name: "pg_constraint", OID: pgConstraint, Depends: OnCatalog,
		Columns: `oid oid, conname name, connamespace oid, contype char, condeferrable condeferred bool = false, convalidated bool = true,
			conrelid oid, contypid oid = 0, conindid oid, conparentid confrelid oid = 0, confupdtype confdeltype confmatchtype char = ' ',
			conislocal bool = true, coninhcount int4 = 0, connoinherit bool, conkey int2[], confkey int2[] = null,
			conpfeqop conppeqop conffeqop oid[] = null, confdelsetcols int2[] = null, conexclop oid[] = null, conbin pg_node_tree`,
		Rows: forTables(anyTable, func(c *Context, t *catalog.Table, add Add) {
			for _, k := range constraintsOf(t) {
				var index uint32
				if k.index != nil {
					index = k.index.ID
				}
				add(k.oid, k.name, c.SchemaOID(t.Schema), k.kind, t.ID, index, k.index != nil, k.columns(), NullIfZero(k.sql))
			}
		}),
	})
}
