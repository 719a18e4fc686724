package system

import (
	"maps"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/types"
)

// The OIDs of the catalogs that other rows point into.
const (
	pgTablespace         = 1213
	pgType               = 1247
	pgProc               = 1255
	pgClass              = 1259
	pgAuthID             = 1260
	pgDatabase           = 1262
	pgForeignServer      = 1417
	pgForeignDataWrapper = 2328
	pgAttrdef            = 2604
	pgConstraint         = 2606
	pgNamespace          = 2615
	pgOperator           = 2617
	pgRewrite            = 2618
)

func init() {
	Register(Relation{
		Name: "pg_namespace", OID: pgNamespace, Depends: OnCatalog,
		Columns: "oid oid, nspname name, nspowner oid, nspacl aclitem[]",
		Rows: func(c *Context, add Add) error {
			for _, name := range c.schemas() {
				access := c.SchemaAccess(name)
				add(c.SchemaOID(name), name, access.Owner, c.ACLItems(access.ACL))
			}
			return nil
		},
	}, Relation{
		Name: "pg_class", OID: pgClass, Depends: OnCatalog, Rows: classRows,
		Columns: `oid oid, relname name, relnamespace oid, reltype reloftype oid = 0, relowner relam relfilenode oid, reltablespace oid = 0,
			relpages int4 = 0, reltuples float4, relallvisible int4 = 0, reltoastrelid oid = 0, relhasindex bool, relisshared bool = false,
			relpersistence relkind char, relnatts relchecks int2, relhasrules bool,
			relhastriggers relhassubclass relrowsecurity relforcerowsecurity bool = false, relispopulated bool, relreplident char,
			relispartition bool = false, relrewrite oid = 0, relfrozenxid relminmxid xid = 0, relacl aclitem[], reloptions text[],
			relpartbound pg_node_tree = null`,
	}, Relation{
		Name: "pg_sequence", OID: 2224, Depends: OnCatalog,
		Columns: "seqrelid seqtypid oid, seqstart seqincrement seqmax seqmin seqcache int8, seqcycle bool",
		Rows: forTables(isSequence, func(_ *Context, t *catalog.Table, add Add) {
			n := t.Counter
			add(t.ID, n.Type, n.Start, n.Increment, n.Max, n.Min, n.Cache, n.Cycle)
		}),
	}, Relation{
		Name: "pg_rewrite", OID: pgRewrite, Depends: OnCatalog,
		Columns: `oid oid, rulename name = _RETURN, ev_class oid, ev_type char = 1, ev_enabled char = O, is_instead bool = true,
			ev_qual ev_action pg_node_tree`,
		Rows: forTables(hasQuery, func(_ *Context, t *catalog.Table, add Add) { add(t.ID+twinOffset, t.ID, "<>", t.Query.SQL) }),
	})
}

// forTables makes Rows from what one relation adds, for those that pass a test.
func forTables(test func(*catalog.Table) bool, rows func(*Context, *catalog.Table, Add)) func(*Context, Add) error {
	return func(c *Context, add Add) error {
		for _, t := range c.Relations() {
			if test(t) {
				rows(c, t, add)
			}
		}
		return nil
	}
}

func anyTable(*catalog.Table) bool     { return true }
func notSystem(t *catalog.Table) bool  { return t.Kind != catalog.System }
func isSequence(t *catalog.Table) bool { return t.Kind == catalog.Sequence }
func hasQuery(t *catalog.Table) bool   { return t.Query != nil }

// ofKind passes the relations with any of some letters as their relkind.
func ofKind(letters ...byte) func(*catalog.Table) bool {
	return func(t *catalog.Table) bool { return slices.Contains(letters, kindOf(t)) }
}

func kindOf(t *catalog.Table) byte {
	switch {
	case t.Foreign():
		return 'f'
	case t.Kind == catalog.View, t.Kind == catalog.System && t.ID >= firstView:
		return 'v'
	case t.Kind == catalog.Sequence:
		return 'S'
	case t.Query != nil:
		return 'm'
	}
	return 'r'
}

// schemas lists their names in the order of their OIDs.
func (c *Catalog) schemas() []string {
	return each(slices.Sorted(maps.Keys(c.objects().schemaNames)), c.SchemaName)
}

// unknownRows is reltuples before the first ANALYZE.
const unknownRows = -1.0

func estimatedRows(t *catalog.Table) float64 {
	switch {
	case t.Kind == catalog.Sequence:
		return 1
	case t.Statistics == nil || t.Kind == catalog.System:
		return unknownRows
	}
	return t.Statistics.Rows
}

func classRows(c *Context, add Add) error {
	for _, k := range c.objects().classes {
		t, persistence := k.Table, 'p'
		if catalog.IsTemporary(t.Schema) {
			persistence = 't'
		}
		if index := k.Index; index != nil {
			add(k.OID, k.Name, c.SchemaOID(t.Schema), t.Owner, methodOf(index), index.Storage, max(estimatedRows(t), 0), false,
				persistence, 'i', len(index.Keys)+len(index.Include), 0, false, true, 'n', nil, optionList(indexOptions(index)))
			continue
		}
		kind, method, identity, options := kindOf(t), 0, 'n', optionList(t.Options)
		if t.Kind == catalog.Owned {
			method, identity = heapMethod, 'd'
		} else {
			options = nil // those of a foreign table are in pg_foreign_table
		}
		add(k.OID, k.Name, c.SchemaOID(t.Schema), t.Owner, method, t.Storage, estimatedRows(t), len(indexesOf(t)) > 0,
			persistence, kind, max(t.LastColumn, len(columnsOf(t))), len(t.Checks), hasQuery(t), t.Query == nil || !t.Query.Unpopulated,
			identity, c.ACLItems(t.ACL), options)
	}
	return nil
}

// optionList spells options as name=value, in the order of their names.
func optionList(options map[string]string) []string {
	return each(slices.Sorted(maps.Keys(options)), func(name string) string { return name + "=" + options[name] })
}

var sequenceColumns = []catalog.Column{
	{ID: 1, Name: "last_value", Type: types.Int8.Type(), NotNull: true},
	{ID: 2, Name: "log_cnt", Type: types.Int8.Type(), NotNull: true},
	{ID: 3, Name: "is_called", Type: types.Bool.Type(), NotNull: true},
}

func columnsOf(t *catalog.Table) []catalog.Column {
	if isSequence(t) {
		return sequenceColumns
	}
	return t.Columns
}
