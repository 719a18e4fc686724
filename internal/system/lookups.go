package system

import (
	"fmt"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/bind"
)

func init() {
	for alias, example := range map[types.OID]string{
		types.Regclass: "pg_class", types.Regtype: "bigint[]", types.Regproc: "now", types.Regprocedure: "sqrt(numeric)",
		types.Regnamespace: "pg_catalog", types.Regrole: "pg_read_all_data",
	} {
		name := "to_" + alias.Name()
		Define(Function{
			Signatures: name + "(text) " + alias.Name(), Call: toAlias(alias),
			Doc: "The object that a text names, or null if there is none.", Example: name + "('" + example + "')", Want: example,
		})
	}
	Define(Function{
		Signatures: "format_type(oid, int4) text", Call: formatType, CalledOnNull: true,
		Doc: "A type's name in SQL, with its modifier.", Example: "format_type(1043, 12)", Want: "character varying(8)",
	}, Function{
		Signatures: "oidvectortypes(oidvector) text", Call: typeNames,
		Doc: "The names of a list of types.", Example: "oidvectortypes('23 25')", Want: "integer, text",
	}, Function{
		Signatures: "pg_get_userbyid(oid) name",
		Call:       func(c *Context, args Arguments) (any, error) { return c.ownerName(args.OID(0)), nil },
		Doc:        "A role's name.", Example: "pg_get_userbyid(6181)", Want: "pg_read_all_data",
	}, Function{
		Signatures: "pg_get_serial_sequence(text, text) text", Call: serialSequence,
		Doc: "The sequence that a table's column owns.", Example: "pg_get_serial_sequence('pg_class', 'oid')", Want: "NULL",
	}, Function{
		Signatures: "pg_my_temp_schema() oid",
		Call:       func(c *Context, _ Arguments) (any, error) { return c.SchemaOID(c.TempSchema), nil },
		Doc:        "The schema of the session's temporary tables, or 0.", Example: "pg_my_temp_schema()", Want: "0",
	}, Function{
		Signatures: "pg_is_other_temp_schema(oid) bool",
		Call:       func(c *Context, args Arguments) (any, error) { return c.isOthers(c.SchemaName(args.OID(0))), nil },
		Doc:        "Whether a schema holds another session's temporary tables.", Example: "pg_is_other_temp_schema(11)", Want: "f",
	}, Function{
		Signatures: "pg_options_to_table(text[]) record", Columns: "option_name option_value text", Rows: splitOptions,
		Doc: "A row for each of a list of options.", Example: "SELECT * FROM pg_options_to_table('{family=f}')", Want: "family|f",
	}, Function{
		Signatures: "pg_get_keywords() record", Columns: "word text, catcode char, barelabel bool, catdesc baredesc text", Rows: listKeywords,
		Doc: "The keywords of the grammar.", Example: "SELECT catdesc FROM pg_get_keywords() WHERE word = 'select'", Want: "reserved",
	}, Function{
		Signatures: "pg_partition_ancestors(regclass) regclass", Columns: "relid regclass", Rows: func(*Context, Arguments, Add) error { return nil },
		Doc: "No rows, as no table is a partition.", Example: "SELECT count(*) FROM pg_partition_ancestors('pg_class')", Want: "0",
	})
}

func toAlias(alias types.OID) func(*Context, Arguments) (any, error) {
	missing := []pgerr.Code{
		pgerr.UndefinedTable, pgerr.InvalidSchemaName, pgerr.UndefinedObject, pgerr.UndefinedFunction, pgerr.AmbiguousFunction, pgerr.FeatureNotSupported,
	}
	return func(c *Context, args Arguments) (any, error) {
		oid, err := c.Find(alias, args.Text(0))
		if err != nil && slices.Contains(missing, pgerr.From(err).Code) {
			return nil, nil
		}
		return oid, err
	}
}

func formatType(_ *Context, args Arguments) (any, error) {
	t, modifier := types.OID(args.OID(0)).Type(), args.Values[1]
	switch {
	case args.Values[0].Null:
		return nil, nil
	case t.OID == 0:
		return "-", nil
	case typeName(t.OID) == "":
		return "???", nil
	case !modifier.Null && modifier.Int < 0 && scalarOf(t.OID) == types.Bpchar: // "character" would mean character(1)
		return strings.Replace(t.String(), "character", "bpchar", 1), nil
	case modifier.Null || modifier.Int < 0 || !types.Known(t.OID):
		return typeName(t.OID), nil
	}
	t.Mod = int32(modifier.Int) + 1
	return t.String(), nil
}

func typeNames(_ *Context, args Arguments) (any, error) {
	list := types.Array(args.Values[0].Bytes)
	names := make([]string, list.Len())
	for i := range names {
		names[i] = typeName(types.OID(list.At(i).Int))
	}
	return strings.Join(names, ", "), nil
}

func (c *Catalog) ownerName(oid uint32) string {
	if name := c.RoleName(oid); name != "" {
		return name
	}
	return fmt.Sprintf("unknown (OID=%d)", oid)
}

// isOthers reports whether a schema has another session's temporary tables.
func (c *Context) isOthers(schema string) bool {
	return catalog.IsTemporary(schema) && schema != c.TempSchema
}

func serialSequence(c *Context, args Arguments) (any, error) {
	k, err := c.FindClass(args.Text(0))
	if err != nil {
		return nil, err
	}
	ordinal := k.Table.Named(args.Text(1))
	if ordinal < 0 {
		return nil, pgerr.New(pgerr.UndefinedColumn, "column %q of relation %q does not exist", args.Text(1), k.Name)
	}
	if sequence := c.sequenceOf(k.Table, k.Table.Columns[ordinal]); sequence != nil && k.Index == nil {
		return quote(sequence.Schema) + "." + quote(sequence.Name), nil
	}
	return nil, nil
}

// sequenceOf returns the one that a column owns, or nil.
func (c *Catalog) sequenceOf(t *catalog.Table, column catalog.Column) *catalog.Table {
	return c.objects().sequences[described{t.ID, pgClass, column.ID}]
}

func splitOptions(_ *Context, args Arguments, add Add) error {
	list := types.Array(args.Values[0].Bytes)
	for i := range list.Len() {
		if name, value, hasValue := strings.Cut(string(list.At(i).Bytes), "="); hasValue {
			add(name, value)
		} else {
			add(name, nil)
		}
	}
	return nil
}

func listKeywords(_ *Context, _ Arguments, add Add) error {
	categories := map[byte]string{
		'U': "unreserved", 'C': "unreserved (cannot be function or type name)", 'T': "reserved (can be function or type name)", 'R': "reserved",
	}
	for _, k := range bind.Keywords() {
		add(k.Word, k.Category, k.BareLabel, categories[k.Category], map[bool]string{true: "can be bare label", false: "requires AS"}[k.BareLabel])
	}
	return nil
}
