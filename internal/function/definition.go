package function

import (
	"math"

	"pghbase/internal/types"
)

// Definitions serves the functions that write DDL or look into HBase. It is safe for concurrent use.
type Definitions interface {
	// Table returns the statement that creates a table.
	Table(env *Env, name string) (string, error)
	// Import returns a name and a statement for each table of a remote schema, or for those listed.
	Import(env *Env, server, schema string, tables []string) ([][]types.Datum, error)
	// Cells returns a function that fills in the rows of hbase_cells, one a call, and reports false at their end.
	Cells(env *Env, table string, versions int, start, stop []byte) (func(row []types.Datum) (bool, error), error)
}

func init() {
	const doc = "The statements that IMPORT FOREIGN SCHEMA would run for a server and a remote schema, or for one table of it."
	columns := []Output{{"remote_name", tText}, {"ddl", tText}}
	register("Definitions",
		scalar("pghbase_table_ddl", sig(tText), tText, rowwise(tableDDL), "The statement that creates a table, view or sequence.",
			"left(pghbase_table_ddl('logs'), 32)", "CREATE FOREIGN TABLE public.logs").volatile(),
		setOf("pghbase_import_ddl", sig(tText, tText), types.Record, listing(importDDL), doc,
			"SELECT remote_name FROM pghbase_import_ddl('hbase', 'default')", "logs").volatile().columns(columns...),
		setOf("pghbase_import_ddl", sig(tText, tText, tText), types.Record, listing(importDDL), doc,
			"SELECT ddl LIKE '%rowkey text%' FROM pghbase_import_ddl('hbase', 'default', 'logs')", "t").volatile().columns(columns...),
		cellsOf(sig(tText), "'logs'"), cellsOf(sig(tText, tInt4), "'logs', 1"), cellsOf(sig(tText, tInt4, tBytea, tBytea), "'logs', 1, 'a', 'z'"),
	)
}

func cellsOf(args []types.OID, example string) *Func {
	return setOf("hbase_cells", args, types.Record, generate(hbaseCells),
		"The cells of an HBase table: all versions or the newest few, of all rows or of those from one key to before another.",
		"SELECT count(*) > 0 FROM hbase_cells("+example+")", "t").volatile().columns(
		Output{"rowkey", tText}, Output{"family", tText}, Output{"qualifier", tText}, Output{"written", types.Timestamptz}, Output{"value", tText},
		Output{"rowkey_bytes", tBytea}, Output{"qualifier_bytes", tBytea}, Output{"version", types.Int8}, Output{"value_bytes", tBytea})
}

func hbaseCells(c *Call, args []types.Datum) (nextRow, error) {
	all := []types.Datum{{}, {Int: math.MaxInt32}, {}, {}}
	copy(all, args)
	return c.Env.Definitions.Cells(c.Env, string(all[0].Bytes), int(all[1].Int), all[2].Bytes, all[3].Bytes)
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
