package system

import (
	"math"

	"pghbase/catalog"
)

// What the gateways do not count is null in these views, rather than a zero that would mislead.
func init() {
	for oid, name := range map[uint32]string{12142: "pg_stat_all_tables", 12161: "pg_stat_user_tables"} {
		Register(Relation{
			Name: name, OID: oid, Depends: OnCatalog, Rows: forTables(isOwned, addTableStatistics),
			Columns: `relid oid, schemaname relname name,
				seq_scan seq_tup_read idx_scan idx_tup_fetch n_tup_ins n_tup_upd n_tup_del n_tup_hot_upd int8 = null, n_live_tup int8,
				n_dead_tup n_mod_since_analyze n_ins_since_vacuum int8 = null, last_vacuum last_autovacuum timestamptz = null,
				last_analyze timestamptz, last_autoanalyze timestamptz = null,
				vacuum_count autovacuum_count analyze_count autoanalyze_count int8 = null`,
		})
	}
	for oid, name := range map[uint32]string{12183: "pg_stat_all_indexes", 12192: "pg_stat_user_indexes"} {
		Register(Relation{
			Name: name, OID: oid, Depends: OnCatalog,
			Columns: "relid indexrelid oid, schemaname relname indexrelname name, idx_scan idx_tup_read idx_tup_fetch int8 = null",
			Rows:    forIndexes(func(_ *Context, k *Class, add Add) { add(k.Table.ID, k.OID, k.Table.Schema, k.Table.Name, k.Name) }),
		})
	}
	for oid, name := range map[uint32]string{12170: "pg_statio_all_tables", 12179: "pg_statio_user_tables"} {
		Register(Relation{
			Name: name, OID: oid, Depends: OnCatalog,
			Columns: `relid oid, schemaname relname name,
				heap_blks_read heap_blks_hit idx_blks_read idx_blks_hit toast_blks_read toast_blks_hit tidx_blks_read tidx_blks_hit int8 = null`,
			Rows: forTables(isOwned, func(_ *Context, t *catalog.Table, add Add) { add(t.ID, t.Schema, t.Name) }),
		})
	}
	Register(Relation{
		Name: "pg_stats", OID: 12053, Depends: OnViewer, Rows: forTables(notSystem, addDistributions),
		Columns: `schemaname tablename attname name, inherited bool = false, null_frac float4, avg_width int4, n_distinct float4,
			most_common_vals anyarray, most_common_freqs float4[], histogram_bounds anyarray, correlation float4 = null,
			most_common_elems anyarray = null, most_common_elem_freqs elem_count_histogram float4[] = null`,
	})
}

// isOwned leaves out foreign tables, as PostgreSQL does. Metabase would sample one whose size it knew by reading all of it.
func isOwned(t *catalog.Table) bool { return t.Kind == catalog.Owned }

func addTableStatistics(_ *Context, t *catalog.Table, add Add) {
	if s := t.Statistics; s != nil {
		add(t.ID, t.Schema, t.Name, int64(math.Round(s.Rows)), s.Taken)
	} else {
		add(t.ID, t.Schema, t.Name, nil, nil)
	}
}

// addDistributions shows a table's values, so only to those who may read it.
func addDistributions(c *Context, t *catalog.Table, add Add) {
	if c.isOthers(t.Schema) || !c.Rights().Has(t.Guarded(), catalog.Select) || c.Rights().NeedSchema(t.Schema, catalog.Usage) != nil {
		return
	}
	for ordinal, column := range t.Columns {
		d := t.Distribution(ordinal)
		if d == nil {
			continue
		}
		// A count that would grow with the table is given as a share of its rows, with a minus.
		distinct := float64(d.Distinct)
		if rows := t.Statistics.Rows; distinct > rows/10 {
			distinct = -min(distinct/rows, 1)
		}
		add(t.Schema, t.Name, column.Name, d.Nulls, NullIfZero(max(column.Type.OID.Size(), 0)), distinct,
			arrayText(column.Type, d.Common, &c.Env.Context), d.Shares, arrayText(column.Type, d.Bounds, &c.Env.Context))
	}
}
