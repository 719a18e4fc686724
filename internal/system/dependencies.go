package system

import (
	"slices"

	"pghbase/catalog"
	"pghbase/planner/bind"
)

func init() {
	Register(Relation{
		Name: "pg_depend", OID: 2608, Depends: OnCatalog,
		Columns: "classid objid oid, objsubid int4 = 0, refclassid refobjid oid, refobjsubid int4, deptype char",
		Rows:    forTables(notSystem, addDependencies),
	})
}

// The kinds of dependency: one that needs CASCADE, one that is dropped along, and a part of the other.
const normal, automatic, internal = 'n', 'a', 'i'

// onColumns adds a dependency on each of some columns of a table, or with none, on the table.
func (add Add) onColumns(class, oid, table uint32, columns []int, kind byte) {
	if columns == nil {
		columns = []int{0}
	}
	for _, column := range columns {
		add(class, oid, pgClass, table, column, kind)
	}
}

func addDependencies(c *Context, t *catalog.Table, add Add) {
	add(pgClass, t.ID, pgNamespace, c.SchemaOID(t.Schema), 0, normal)
	if t.Foreign() {
		add(pgClass, t.ID, pgForeignServer, serverOID(string(t.Kind)), 0, normal)
	}
	if n := t.Counter; n != nil && n.Identity {
		add(pgClass, t.ID, pgClass, n.Table, n.Column, internal)
	} else if n != nil && n.Table != 0 {
		add(pgClass, t.ID, pgClass, n.Table, n.Column, automatic)
	}
	for _, column := range t.Columns {
		if defaultOf(column) != "" {
			add(pgAttrdef, column.DefaultID, pgClass, t.ID, column.ID, automatic)
			for _, id := range column.Sequences {
				add(pgAttrdef, column.DefaultID, pgClass, id, 0, normal)
			}
		}
	}
	for _, k := range constraintsOf(t) {
		add.onColumns(pgConstraint, k.oid, t.ID, k.columns(), automatic)
		if k.index == nil {
			add.onColumns(pgConstraint, k.oid, t.ID, k.columns(), normal)
		}
	}
	for _, index := range indexesOf(t) {
		if index.Constraint {
			add(pgClass, index.ID, pgConstraint, index.ID+twinOffset, 0, internal)
		} else {
			add.onColumns(pgClass, index.ID, t.ID, indexedColumns(t, index), automatic)
		}
	}
	if hasQuery(t) {
		add(pgRewrite, t.ID+twinOffset, pgClass, t.ID, 0, internal)
		add(pgRewrite, t.ID+twinOffset, pgClass, t.ID, 0, normal)
		for _, use := range usesOf(t) {
			add.onColumns(pgRewrite, t.ID+twinOffset, use.table, use.columns, normal)
		}
	}
}

func indexedColumns(t *catalog.Table, index *catalog.Index) (ids []int) {
	for _, sql := range append(indexTerms(index), index.Where) {
		if sql != "" {
			ids = append(ids, bind.Inspect(t, sql).Columns...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// use is a relation that a view reads, with the IDs of the columns that it needs.
type use struct {
	table   uint32
	columns []int
}

func usesOf(view *catalog.Table) (uses []use) {
	at := func(table uint32) *use {
		i := slices.IndexFunc(uses, func(u use) bool { return u.table == table })
		if i < 0 {
			i, uses = len(uses), append(uses, use{table: table})
		}
		return &uses[i]
	}
	for _, read := range view.Query.Reads {
		u := at(read.ID)
		for _, column := range read.Columns {
			if column.Used && !slices.Contains(u.columns, column.ID) {
				u.columns = append(u.columns, column.ID)
			}
		}
	}
	for _, id := range view.Query.Sequences {
		at(id)
	}
	return uses
}
