package system

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/types"
)

// Runs of columns that describe a type in several views.
const (
	lengthColumns    = "character_maximum_length character_octet_length int4"
	precisionColumns = "numeric_precision numeric_precision_radix numeric_scale datetime_precision int4"
	noMeasures       = lengthColumns + " = null, " +
		"character_set_catalog character_set_schema character_set_name collation_catalog collation_schema collation_name name = null, " +
		precisionColumns + " = null, interval_type varchar = null, interval_precision int4 = null, "
	scopeColumns = "scope_catalog scope_schema scope_name name = null, maximum_cardinality int4 = null, dtd_identifier name, "
)

func init() {
	Register(
		standard("columns", 13295, named("table")+"column_name name, ordinal_position int4, column_default is_nullable data_type varchar, "+
			lengthColumns+", "+precisionColumns+", interval_type varchar, interval_precision int4 = null, "+
			unnamed("character_set")+unnamed("collation")+unnamed("domain")+builtInType("udt")+scopeColumns+`is_self_referencing varchar = NO,
			is_identity identity_generation identity_start identity_increment identity_maximum identity_minimum identity_cycle varchar,
			is_generated varchar = NEVER, generation_expression varchar = null, is_updatable varchar`, forSeen(isStandard, addColumns)),
		standard("column_udt_usage", 13290, builtInType("udt")+named("table")+"column_name name", forOwned(isStandard, func(_ *Context, t *catalog.Table, add Add) {
			for _, column := range t.Columns {
				add(column.Type.OID.Name(), t.Schema, t.Name, column.Name)
			}
		})),
		standard("element_types", 13493, named("object")+"object_type varchar = TABLE, collection_type_identifier name, data_type varchar, "+
			noMeasures+"domain_default varchar = null, "+builtInType("udt")+scopeColumns, forSeen(isStandard, addElementTypes)),
	)
	for name, measure := range map[string]struct {
		of            func(types.Type) any
		example, want string
	}{
		"char_max_length": {maximumLength, "1043, 12", "8"}, "char_octet_length": {octetLength, "1043, 12", "32"},
		"numeric_precision": {numericPrecision, "23, -1", "32"}, "numeric_precision_radix": {numericRadix, "23, -1", "2"},
		"numeric_scale": {numericScale, "23, -1", "0"}, "datetime_precision": {datetimePrecision, "1114, 3", "3"},
	} {
		Define(Function{
			Signatures: "_pg_" + name + "(oid, int4) int4",
			Call: func(_ *Context, args Arguments) (any, error) {
				return measure.of(types.Type{OID: types.OID(args.OID(0)), Mod: int32(max(args.Values[1].Int, -1)) + 1}), nil
			},
			Doc:     "What information_schema.columns says of a type with a modifier.",
			Example: "information_schema._pg_" + name + "(" + measure.example + ")", Want: measure.want,
		})
	}
	function.Register(chapter, &function.Func{
		Name: "_pg_expandarray", Args: []types.OID{function.AnyArray}, Ret: types.Record, Set: function.Listing(numberElements),
		Columns: []function.Output{{Name: "x", Type: function.AnyElement}, {Name: "n", Type: types.Int4}},
		Doc:     "Each element of an array with its place, from 1.", Example: "SELECT * FROM information_schema._pg_expandarray('7 9'::int2vector)", Want: "7|1\n9|2",
	})
}

// builtInType is the three columns that name a type. Only the last takes a value.
func builtInType(prefix string) string {
	return inCatalog(prefix) + prefix + "_schema name = pg_catalog, " + prefix + "_name name, "
}

func numberElements(_ *function.Env, args []types.Datum) ([][]types.Datum, error) {
	list := types.Array(args[0].Bytes)
	rows := make([][]types.Datum, list.Len())
	for i := range rows {
		rows[i] = []types.Datum{list.At(i), {Int: int64(i + 1)}}
	}
	return rows, nil
}

func addColumns(c *Context, t *catalog.Table, add Add) {
	for _, column := range t.Columns {
		var value any
		if sql := defaultOf(column); sql != "" {
			value = c.style(false).Expressions(&catalog.Table{}, sql)
		}
		identity := []any{false, nil, nil, nil, nil, nil, false}
		if sequence := c.sequenceOf(t, column); column.Identity != "" && sequence != nil {
			n, when := sequence.Counter, map[catalog.Identity]string{catalog.Always: "ALWAYS", catalog.ByDefault: "BY DEFAULT"}[column.Identity]
			identity = []any{true, when, n.Start, n.Increment, n.Max, n.Min, n.Cycle}
		}
		of := column.Type
		add(slices.Concat([]any{
			t.Schema, t.Name, column.Name, column.ID, value, !column.NotNull, dataType(of.OID), maximumLength(of), octetLength(of),
			numericPrecision(of), numericRadix(of), numericScale(of), datetimePrecision(of), intervalFields(of), of.OID.Name(), column.ID,
		}, identity, []any{writable(t)})...)
	}
}

func addElementTypes(_ *Context, t *catalog.Table, add Add) {
	for _, column := range t.Columns {
		if element, isList := column.Type.Element(); isList {
			add(t.Schema, t.Name, column.ID, typeName(element.OID), element.OID.Name(), "a"+strconv.Itoa(column.ID))
		}
	}
}

func dataType(oid types.OID) string {
	if _, isList := oid.Type().Element(); isList {
		return "ARRAY"
	}
	return typeName(oid)
}

func maximumLength(t types.Type) any {
	if t.Mod == 0 || t.OID != types.Varchar && t.OID != types.Bpchar {
		return nil
	}
	return t.Length()
}

func octetLength(t types.Type) any {
	if length, limited := maximumLength(t).(int); limited {
		return utf8.UTFMax * length
	}
	if t.OID == types.Text || t.OID == types.Varchar || t.OID == types.Bpchar {
		return types.MaxValueSize + 1
	}
	return nil
}

var binaryPrecisions = map[types.OID]int{types.Int2: 16, types.Int4: 32, types.Int8: 64, types.Float4: 24, types.Float8: 53}

func numericPrecision(t types.Type) any {
	if precision, _ := t.PrecisionScale(); t.OID == types.Numeric && t.Mod != 0 {
		return precision
	}
	return NullIfZero(binaryPrecisions[t.OID])
}

func numericRadix(t types.Type) any {
	switch {
	case t.OID == types.Numeric:
		return 10
	case binaryPrecisions[t.OID] != 0:
		return 2
	}
	return nil
}

func numericScale(t types.Type) any {
	switch _, scale := t.PrecisionScale(); {
	case t.OID == types.Numeric && t.Mod != 0:
		return scale
	case binaryPrecisions[t.OID] != 0 && t.Kind() == types.KindInt:
		return 0
	}
	return nil
}

func datetimePrecision(t types.Type) any {
	const most = 6
	switch t.OID {
	case types.Date:
		return 0
	case types.Time, types.Timestamp, types.Timestamptz, types.Interval:
		return min(uint16(t.Mod-1), most)
	}
	return nil
}

// intervalFields is such as DAY TO SECOND(3), or nil.
func intervalFields(t types.Type) any {
	if fields, limited := strings.CutPrefix(t.String(), "interval "); limited && t.OID == types.Interval {
		return strings.ToUpper(fields)
	}
	return nil
}
