package system

import (
	"fmt"
	"maps"
	"slices"

	"pghbase/catalog"
)

// standard declares a view of information_schema. Each shows a user only what they have some right to.
func standard(name string, oid uint32, columns string, rows func(*Context, Add) error) Relation {
	return Relation{Schema: catalog.InformationSchema, Name: name, OID: oid, Columns: columns, Rows: rows, Depends: OnViewer}
}

// named is the three columns by which the standard names something. The first takes no value.
func named(object string) string {
	return inCatalog(object) + fmt.Sprintf("%[1]s_schema %[1]s_name name, ", object)
}

func inCatalog(object string) string {
	return object + "_catalog name = " + catalog.DatabaseName + ", "
}

// unnamed is those columns where they are always null.
func unnamed(object string) string {
	return fmt.Sprintf("%[1]s_catalog %[1]s_schema %[1]s_name name = null, ", object)
}

// forSeen is forTables without the relations that the user has no privilege on.
func forSeen(test func(*catalog.Table) bool, rows func(*Context, *catalog.Table, Add)) func(*Context, Add) error {
	return forTables(test, func(c *Context, t *catalog.Table, add Add) {
		if !c.isOthers(t.Schema) && c.Rights().Sees(t.Guarded()) {
			rows(c, t, add)
		}
	})
}

// forOwned is forTables without the relations that the user does not own.
func forOwned(test func(*catalog.Table) bool, rows func(*Context, *catalog.Table, Add)) func(*Context, Add) error {
	return forSeen(test, func(c *Context, t *catalog.Table, add Add) {
		if c.Rights().Inherits(t.Owner) {
			rows(c, t, add)
		}
	})
}

// isStandard passes the kinds of table that the standard knows, which materialized views are not.
var isStandard = ofKind('r', 'v', 'f')

func init() {
	Register(
		standard("information_schema_catalog_name", 13227, "catalog_name name = "+catalog.DatabaseName, oneRow),
		standard("schemata", 13382, "catalog_name name = "+catalog.DatabaseName+", schema_name schema_owner name, "+
			unnamed("default_character_set")+"sql_path varchar = null", schemataRows),
		standard("tables", 13425, named("table")+"table_type varchar, self_referencing_column_name name = null, reference_generation varchar = null, "+
			unnamed("user_defined_type")+"is_insertable_into varchar, is_typed varchar = NO, commit_action varchar = null", forSeen(isStandard, addTable)),
		standard("views", 13483, named("table")+`view_definition varchar, check_option varchar = NONE,
			is_updatable is_insertable_into is_trigger_updatable is_trigger_deletable is_trigger_insertable_into varchar = NO`, forSeen(ofKind('v'), addView)),
		standard("view_table_usage", 13478, named("view")+named("table"), forUses(func(view, t *catalog.Table, _ []int, add Add) {
			add(view.Schema, view.Name, t.Schema, t.Name)
		})),
		standard("view_column_usage", 13468, named("view")+named("table")+"column_name name", forUses(func(view, t *catalog.Table, columns []int, add Add) {
			for _, id := range columns {
				add(view.Schema, view.Name, t.Schema, t.Name, t.Columns[t.Ordinal(id)].Name)
			}
		})),
		standard("sequences", 13386, named("sequence")+`data_type varchar, numeric_precision int4, numeric_precision_radix int4 = 2, numeric_scale int4 = 0,
			start_value minimum_value maximum_value increment cycle_option varchar`, forSeen(isSequence, addSequence)),
		standard("character_sets", 13250, `character_set_catalog character_set_schema name = null, character_set_name name = UTF8,
			character_repertoire name = UCS, form_of_use name = UTF8, `+inCatalog("default_collate")+
			"default_collate_schema name = pg_catalog, default_collate_name name = C", oneRow),
		standard("collations", 13265, named("collation")+"pad_attribute varchar = NO PAD", func(_ *Context, add Add) error {
			for _, name := range []string{"default", "C", "POSIX"} {
				add(catalog.PgCatalog, name)
			}
			return nil
		}),
	)
	registerForeign()
}

func schemataRows(c *Context, add Add) error {
	for _, name := range c.schemas() {
		if access := c.SchemaAccess(name); c.Rights().Sees(access) {
			add(name, c.ownerName(access.Owner))
		}
	}
	return nil
}

func addTable(_ *Context, t *catalog.Table, add Add) {
	kind := map[byte]string{'r': "BASE TABLE", 'v': "VIEW", 'f': "FOREIGN"}[kindOf(t)]
	if catalog.IsTemporary(t.Schema) {
		kind = "LOCAL TEMPORARY"
	}
	add(t.Schema, t.Name, kind, writable(t))
}

func addView(c *Context, t *catalog.Table, add Add) {
	var definition any
	if c.Rights().Inherits(t.Owner) {
		definition = c.viewDefinition(t, false)
	}
	add(t.Schema, t.Name, definition)
}

// forUses makes Rows from each use that a view makes of a table of the user's.
func forUses(rows func(view, t *catalog.Table, columns []int, add Add)) func(*Context, Add) error {
	return forTables(func(t *catalog.Table) bool { return t.Kind == catalog.View }, func(c *Context, view *catalog.Table, add Add) {
		for _, u := range usesOf(view) {
			if t := c.Class(u.table).Table; isStandard(t) && c.Rights().Inherits(t.Owner) {
				rows(view, t, u.columns, add)
			}
		}
	})
}

func addSequence(_ *Context, t *catalog.Table, add Add) {
	if n := t.Counter; !n.Identity {
		add(t.Schema, t.Name, typeName(n.Type), 8*n.Type.Size(), n.Start, n.Min, n.Max, n.Increment, n.Cycle)
	}
}

func registerForeign() {
	const option = "option_name name, option_value varchar"
	server, wrapper := inCatalog("foreign_server")+"foreign_server_name name, ", inCatalog("foreign_data_wrapper")+"foreign_data_wrapper_name name, "
	foreign := (*catalog.Table).Foreign
	usable := func(row func(name, owner string, add Add)) func(*Context, Add) error {
		return forServers(func(c *Context, s catalog.Guarded, add Add) {
			if c.Rights().Sees(s) {
				row(s.Name, c.ownerName(s.Owner), add)
			}
		})
	}
	Register(
		standard("foreign_tables", 13541, named("foreign_table")+server, forSeen(foreign, func(_ *Context, t *catalog.Table, add Add) {
			add(t.Schema, t.Name, t.Kind)
		})),
		standard("foreign_table_options", 13537, named("foreign_table")+option, forSeen(foreign, func(_ *Context, t *catalog.Table, add Add) {
			for _, name := range slices.Sorted(maps.Keys(t.Options)) {
				add(t.Schema, t.Name, name, t.Options[name])
			}
		})),
		standard("column_options", 13503, named("table")+"column_name name, "+option, forSeen(foreign, func(_ *Context, t *catalog.Table, add Add) {
			for _, column := range t.Columns {
				for _, name := range slices.Sorted(maps.Keys(column.Options)) {
					add(t.Schema, t.Name, column.Name, name, column.Options[name])
				}
			}
		})),
		standard("foreign_servers", 13528, server+wrapper+"foreign_server_type foreign_server_version varchar = null, authorization_identifier name",
			usable(func(name, owner string, add Add) { add(name, name, owner) })),
		standard("foreign_data_wrappers", 13515, wrapper+"authorization_identifier name, library_name varchar = null, foreign_data_wrapper_language varchar = c",
			usable(func(name, owner string, add Add) { add(name, owner) })),
		standard("foreign_server_options", 13524, server+option, nil),
		standard("foreign_data_wrapper_options", 13511, wrapper+option, nil),
		standard("user_mappings", 13555, "authorization_identifier name, "+server, nil),
		standard("user_mapping_options", 13550, "authorization_identifier name, "+server+option, nil),
	)
}
