package system

import (
	"slices"
	"strconv"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/types"
	"pghbase/planner/bind"
)

// The access methods. Tools know the first two by name, so ordered indexes and owned tables have those.
const heapMethod, btreeMethod, columnarMethod = 2, 403, 14001

var methodNames = map[int]string{heapMethod: "heap", btreeMethod: "btree", columnarMethod: "columnar"}

// operatorClass is how an index orders a type. The numbers are PostgreSQL's.
type operatorClass struct {
	oid, family uint32
	of          types.OID
}

var operatorClasses = []operatorClass{
	{1978, 1976, types.Int4}, {1979, 1976, types.Int2}, {1981, 1989, types.ObjectID}, {3122, 434, types.Date},
	{3123, 1970, types.Float8}, {3124, 1976, types.Int8}, {3125, 1988, types.Numeric}, {3126, 1994, types.Text},
	{3127, 434, types.Timestamptz}, {3128, 434, types.Timestamp}, {10000, 397, types.AnyArray}, {10003, 424, types.Bool},
	{10004, 426, types.Bpchar}, {10006, 428, types.Bytea}, {10007, 429, types.Char}, {10012, 1970, types.Float4},
	{10015, 1974, types.Inet}, {10022, 1982, types.Interval}, {10028, 1994, types.Name}, {10038, 1996, types.Time},
	{10065, 2968, types.UUID}, {10088, 4033, types.JSONB},
}

func (o operatorClass) name() string { return strings.TrimPrefix(o.of.Name(), "any") + "_ops" }

func operatorClassOf(oid types.OID) uint32 {
	switch _, isList := oid.Type().Element(); {
	case isList:
		oid = types.AnyArray
	case oid == types.Varchar:
		oid = types.Text
	case oid == types.CIDR:
		oid = types.Inet
	case oid.IsAlias():
		oid = types.ObjectID
	}
	if i := slices.IndexFunc(operatorClasses, func(o operatorClass) bool { return o.of == oid }); i >= 0 {
		return operatorClasses[i].oid
	}
	return 0
}

func init() {
	Register(Relation{
		Name: "pg_index", OID: 2610, Depends: OnCatalog, Rows: forIndexes(addIndex),
		Columns: `indexrelid indrelid oid, indnatts indnkeyatts int2, indisunique bool, indnullsnotdistinct bool = false, indisprimary bool,
			indisexclusion bool = false, indimmediate bool = true, indisclustered bool = false, indisvalid bool, indcheckxmin bool = false,
			indisready bool, indislive bool = true, indisreplident bool = false, indkey int2vector, indcollation indclass oidvector,
			indoption int2vector, indexprs indpred pg_node_tree`,
	}, Relation{
		Name: "pg_am", OID: 2601, Columns: "oid oid, amname name, amhandler regproc = 0, amtype char",
		Rows: func(_ *Context, add Add) error {
			add(heapMethod, methodNames[heapMethod], 't')
			add(btreeMethod, methodNames[btreeMethod], 'i')
			add(columnarMethod, methodNames[columnarMethod], 'i')
			return nil
		},
	}, Relation{
		Name: "pg_opclass", OID: 2616,
		Columns: `oid oid, opcmethod oid = 403, opcname name, opcnamespace oid = 11, opcowner oid = 10, opcfamily opcintype oid,
			opcdefault bool = true, opckeytype oid = 0`,
		Rows: func(_ *Context, add Add) error {
			for _, class := range operatorClasses {
				add(class.oid, class.name(), class.family, class.of)
			}
			return nil
		},
	})
}

// forIndexes makes Rows from what one index adds.
func forIndexes(rows func(*Context, *Class, Add)) func(*Context, Add) error {
	return func(c *Context, add Add) error {
		for _, k := range c.objects().classes {
			if k.Index != nil {
				rows(c, k, add)
			}
		}
		return nil
	}
}

func methodOf(index *catalog.Index) int {
	if index.Columnar {
		return columnarMethod
	}
	return btreeMethod
}

func indexOptions(index *catalog.Index) map[string]string {
	if index.Lag == 0 {
		return nil
	}
	return map[string]string{"lag": strconv.Itoa(index.Lag)}
}

// keyColumn returns the column that a key of an index is, or nil for an expression.
func keyColumn(t *catalog.Table, sql string) *catalog.Column {
	schema, name, _ := catalog.SplitName(sql)
	if i := t.Named(name); i >= 0 && schema == "" && (sql[0] == '"' || sql == quote(name)) {
		return &t.Columns[i]
	}
	return nil
}

// indexTerms lists the SQL of an index's keys, and then of the columns that it includes.
func indexTerms(index *catalog.Index) []string {
	return append(each(index.Keys, func(key catalog.IndexKey) string { return key.SQL }), each(index.Include, quote)...)
}

// indexColumns describes an index as a relation of its own.
func indexColumns(k *Class) (columns []catalog.Column) {
	var names []string
	for i, sql := range indexTerms(k.Index) {
		var term bind.Inspection
		if column := keyColumn(k.Table, sql); column != nil {
			term.Name, term.Type = column.Name, column.Type
		} else {
			term = bind.Inspect(k.Table, sql)
		}
		names = bind.WithDistinctName(names, term.Name)
		columns = append(columns, catalog.Column{ID: i + 1, Name: names[i], Type: term.Type})
	}
	return columns
}

// columnNumbers has 0 for each term that is an expression.
func columnNumbers(t *catalog.Table, terms []string) []int {
	return each(terms, func(sql string) int {
		if column := keyColumn(t, sql); column != nil {
			return column.ID
		}
		return 0
	})
}

func addIndex(_ *Context, k *Class, add Add) {
	const descending, nullsFirst = 1, 2
	index, columns, numbers := k.Index, indexColumns(k), columnNumbers(k.Table, indexTerms(k.Index))
	var collations, classes, options []uint32
	var expressions []string
	for i, key := range index.Keys {
		var option uint32
		if key.Desc {
			option |= descending
		}
		if key.NullsFirst {
			option |= nullsFirst
		}
		if numbers[i] == 0 {
			expressions = append(expressions, key.SQL)
		}
		oid := columns[i].Type.OID
		collations, classes, options = append(collations, collationOf(oid)), append(classes, operatorClassOf(oid)), append(options, option)
	}
	add(k.OID, k.Table.ID, len(columns), len(index.Keys), index.Unique, k.primary(), index.State == catalog.Readable, index.State != catalog.DeleteOnly,
		numbers, collations, classes, options, NullIfZero(strings.Join(expressions, ", ")), NullIfZero(index.Where))
}
