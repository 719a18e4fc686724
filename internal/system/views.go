package system

import (
	"time"

	"pghbase/catalog"
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
)

func init() {
	Register(Relation{
		Name: "pg_tables", OID: 12033, Depends: OnCatalog,
		Columns: "schemaname tablename tableowner name, tablespace name = null, hasindexes bool, hasrules hastriggers rowsecurity bool = false",
		Rows: forTables(ofKind('r'), func(c *Context, t *catalog.Table, add Add) {
			add(t.Schema, t.Name, c.ownerName(t.Owner), indexesOf(t) != nil)
		}),
	}, Relation{
		Name: "pg_views", OID: 12028, Depends: OnViewer, Columns: "schemaname viewname viewowner name, definition text",
		Rows: forTables(ofKind('v'), func(c *Context, t *catalog.Table, add Add) {
			add(t.Schema, t.Name, c.ownerName(t.Owner), c.viewDefinition(t, false))
		}),
	}, Relation{
		Name: "pg_matviews", OID: 12038, Depends: OnViewer,
		Columns: "schemaname matviewname matviewowner name, tablespace name = null, hasindexes ispopulated bool, definition text",
		Rows: forTables(ofKind('m'), func(c *Context, t *catalog.Table, add Add) {
			add(t.Schema, t.Name, c.ownerName(t.Owner), indexesOf(t) != nil, !t.Query.Unpopulated, c.viewDefinition(t, false))
		}),
	}, Relation{
		Name: "pg_indexes", OID: 12043, Depends: OnViewer,
		Columns: "schemaname tablename indexname name, tablespace name = null, indexdef text",
		Rows: forIndexes(func(c *Context, k *Class, add Add) {
			add(k.Table.Schema, k.Table.Name, k.Name, c.indexDefinition(k, false))
		}),
	}, Relation{
		Name: "pg_sequences", OID: 12048, Rows: sequenceViewRows,
		Columns: `schemaname sequencename sequenceowner name, data_type regtype, start_value min_value max_value increment_by int8,
			cycle bool, cache_size last_value int8`,
	}, Relation{
		Name: "pg_timezone_names", OID: 12126, Columns: zoneColumns, Rows: zoneRows,
	}, Relation{
		Name: "pg_timezone_abbrevs", OID: 12122, Columns: "abbrev text, utc_offset interval, is_dst bool",
		Rows: func(c *Context, add Add) error {
			datetime.EachAbbreviation(func(name string, zone datetime.Zone, summer bool) {
				add(name, interval(time.Duration(zone.Offset(c.Env.Now))*time.Second), summer)
			})
			return nil
		},
	})
	Define(Function{
		Signatures: "pg_timezone_names() record", Columns: zoneColumns,
		Rows: func(c *Context, _ Arguments, add Add) error { return zoneRows(c, add) },
		Doc:  "The time zones, with their present offsets.", Example: "SELECT utc_offset FROM pg_timezone_names() WHERE name = 'Asia/Tokyo'", Want: "09:00:00",
	}, Function{
		Signatures: "pg_sequence_last_value(regclass) int8",
		Call: func(c *Context, args Arguments) (any, error) {
			return c.Env.Sequences.Latest(c.Env.Ctx, args.Values[0].Int)
		},
		Doc: "The value that a sequence last gave to any session, or null.", Example: "pg_sequence_last_value(NULL)", Want: "NULL",
	})
}

const zoneColumns = "name abbrev text, utc_offset interval, is_dst bool"

func zoneRows(_ *Context, add Add) error {
	for _, location := range datetime.Locations() {
		now := time.Now().In(location)
		abbreviation, offset := now.Zone()
		add(location.String(), abbreviation, interval(time.Duration(offset)*time.Second), now.IsDST())
	}
	return nil
}

func interval(d time.Duration) types.Datum {
	return types.Datum{Bytes: datetime.Interval{Micros: d.Microseconds()}.Append(nil)}
}

func sequenceViewRows(c *Context, add Add) (err error) {
	for _, t := range c.Relations() {
		if !isSequence(t) || c.isOthers(t.Schema) {
			continue
		}
		n, latest := t.Counter, types.Null
		if c.Wants("last_value") && c.Rights().Has(t.Guarded(), catalog.Select|catalog.Usage) {
			if latest, err = c.Env.Sequences.Latest(c.Env.Ctx, int64(t.ID)); err != nil {
				return err
			}
		}
		add(t.Schema, t.Name, c.ownerName(t.Owner), n.Type, n.Start, n.Min, n.Max, n.Increment, n.Cycle, n.Cache, latest)
	}
	return nil
}
