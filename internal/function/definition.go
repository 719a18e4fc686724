package function

import "pghbase/internal/types"

// Definitions serves the functions that write DDL. It is safe for concurrent use.
type Definitions interface {
	// Table returns the statement that creates a table.
	Table(env *Env, name string) (string, error)
	// Import returns a name and a statement for each table of a remote schema, or for those listed.
	Import(env *Env, server, schema string, tables []string) ([][]types.Datum, error)
}

func init() {
	const doc = "The statements that IMPORT FOREIGN SCHEMA would run for a server and a remote schema, or for one table of it."
	columns := []Output{{"remote_name", tText}, {"ddl", tText}}
	register("Definitions",
		scalar("pghbase_table_ddl", sig(tText), tText, rowwise(tableDDL), "The statement that creates a table, view or sequence.",
			"left(pghbase_table_ddl('logs'), 32)", "CREATE FOREIGN TABLE public.logs").volatile(),
		setOf("pghbase_import_ddl", sig(tText, tText), types.Record, listing(importDDL), doc,
			"SELECT count(*) FROM pghbase_import_ddl('phoenix', 'SALES') LIMIT 0", "").volatile().columns(columns...),
		setOf("pghbase_import_ddl", sig(tText, tText, tText), types.Record, listing(importDDL), doc,
			"SELECT ddl FROM pghbase_import_ddl('phoenix', 'SALES', 'ORDERS') LIMIT 0", "").volatile().columns(columns...),
	)
}

func tableDDL(c *Call) rowFunc {
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		ddl, err := c.Env.Definitions.Table(c.Env, string(args[0].Bytes))
		return built(append(buf, ddl...), err)
	}
}

func importDDL(env *Env, args []types.Datum) ([][]types.Datum, error) {
	var tables []string
	for _, table := range args[2:] {
		tables = append(tables, string(table.Bytes))
	}
	return env.Definitions.Import(env, string(args[0].Bytes), string(args[1].Bytes), tables)
}
