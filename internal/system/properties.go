package system

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/types"
)

func init() {
	const visibleDoc = "Whether the search path finds an object by its name alone."
	visible := func(name, example string, found func(c *Context, oid uint32) (exists, isVisible bool)) Function {
		return Function{
			Signatures: name + "(oid) bool", Doc: visibleDoc, Example: name + "(" + example + ")", Want: "t",
			Call: func(c *Context, args Arguments) (any, error) {
				if exists, isVisible := found(c, args.OID(0)); exists {
					return isVisible, nil
				}
				return nil, nil
			},
		}
	}
	Define(visible("pg_table_is_visible", "'pg_class'::regclass", func(c *Context, oid uint32) (bool, bool) {
		k := c.Class(oid)
		return k != nil, k != nil && c.unqualified(k.Name) == k
	}), visible("pg_type_is_visible", "'text'::regtype", func(_ *Context, oid uint32) (bool, bool) {
		return typeName(types.OID(oid)) != "", true
	}), visible("pg_function_is_visible", "'now'::regproc", routineVisible),
		visible("pg_operator_is_visible", "(SELECT min(oid) FROM pg_operator)", routineVisible),
		visible("pg_collation_is_visible", "100", func(_ *Context, oid uint32) (bool, bool) {
			return slices.Contains([]uint32{defaultCollation, cCollation, posixCollation}, oid), true
		}), visible("pg_opclass_is_visible", "1978", func(_ *Context, oid uint32) (bool, bool) {
			return slices.ContainsFunc(operatorClasses, func(o operatorClass) bool { return o.oid == oid }), true
		}), Function{
			Signatures: "pg_statistics_obj_is_visible(oid) bool; pg_conversion_is_visible(oid) bool; pg_opfamily_is_visible(oid) bool", Call: always(nil),
			Doc: "Null, as there are no such objects.", Example: "pg_statistics_obj_is_visible(0)", Want: "NULL",
		}, Function{
			Signatures: `pg_relation_size(regclass) int8; pg_relation_size(regclass, text) int8; pg_table_size(regclass) int8;
				pg_indexes_size(regclass) int8; pg_total_relation_size(regclass) int8`,
			Call: ofClass(sizeOf), Doc: "0 for what has no rows of its own, and otherwise null.", Example: "pg_table_size('pg_tables')", Want: "0",
		}, Function{
			Signatures: "pg_database_size(oid) int8; pg_database_size(name) int8; pg_tablespace_size(oid) int8; pg_tablespace_size(name) int8",
			Call:       always(nil), Doc: "Null, as the size is not known.", Example: "pg_database_size(NULL::oid)", Want: "NULL",
		}, Function{
			Signatures: "pg_stat_get_numscans(oid) int8", Call: always(nil),
			Doc: "Null, as scans are not counted.", Example: "pg_stat_get_numscans(NULL)", Want: "NULL",
		}, Function{
			Signatures: "pg_relation_is_publishable(regclass) bool", Call: ofClass(func(*Class) any { return false }),
			Doc: "False, as there is no logical replication.", Example: "pg_relation_is_publishable('pg_class')", Want: "f",
		}, Function{
			Signatures: "pg_relation_is_updatable(regclass, bool) int4", Call: ofClass(updatableEvents),
			Doc: "28 if a relation takes INSERT, UPDATE and DELETE, and otherwise 0.", Example: "pg_relation_is_updatable('pg_tables', false)", Want: "0",
		}, Function{
			Signatures: "pg_column_is_updatable(regclass, int2, bool) bool", Call: ofClass(func(k *Class) any { return k.Index == nil && writable(k.Table) }),
			Doc: "Whether a column's relation takes writes.", Example: "pg_column_is_updatable('pg_tables', 1::int2, false)", Want: "f",
		})
}

func routineVisible(c *Context, oid uint32) (exists, isVisible bool) {
	r := routines().byOID[oid]
	return r != nil, r != nil && slices.Contains(c.lookupOrder(), catalog.HomeOf(r.Name))
}

// ofClass makes the Call of a function that describes the relation or index with an OID.
func ofClass(describe func(*Class) any) func(*Context, Arguments) (any, error) {
	return func(c *Context, args Arguments) (any, error) {
		if k := c.Class(args.OID(0)); k != nil {
			return describe(k), nil
		}
		return nil, nil
	}
}

// sizeOf does not guess: HBase tells a client nothing of the bytes of rows, only of whole regions' files.
func sizeOf(k *Class) any {
	if k.Index != nil && !k.primary() || k.Index == nil && k.Table.Kind == catalog.Owned {
		return nil
	}
	return 0
}

func writable(t *catalog.Table) bool {
	return t.Kind == catalog.Mapped || t.Kind == catalog.Owned && !hasQuery(t)
}

func updatableEvents(k *Class) any {
	const insertUpdateDelete = 28
	if k.Index == nil && writable(k.Table) {
		return insertUpdateDelete
	}
	return 0
}
