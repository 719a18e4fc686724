package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/store"
	"pghbase/internal/table/mapped"
	"pghbase/internal/types"
)

// phoenixType is one of Phoenix's scalar types, and the type that holds its values here.
type phoenixType struct {
	name string
	oid  types.OID
	// usual says that the encoding picks it for that type unasked.
	usual bool
	// reordered says that old releases wrote it another way in a descending key.
	reordered bool
}

// phoenixTypes are by DATA_TYPE.
var phoenixTypes = map[int]phoenixType{
	-6: {"tinyint", types.Int2, false, false}, 11: {"unsigned_tinyint", types.Int2, false, false},
	5: {"smallint", types.Int2, true, false}, 13: {"unsigned_smallint", types.Int2, false, false},
	4: {"integer", types.Int4, true, false}, 9: {"unsigned_int", types.Int4, false, false},
	-5: {"bigint", types.Int8, true, false}, 10: {"unsigned_long", types.Int8, false, false},
	6: {"float", types.Float4, true, true}, 14: {"unsigned_float", types.Float4, false, false},
	8: {"double", types.Float8, true, true}, 15: {"unsigned_double", types.Float8, false, false},
	91: {"date", types.Timestamptz, false, false}, 19: {"unsigned_date", types.Timestamptz, false, false},
	92: {"time", types.Timestamptz, false, false}, 18: {"unsigned_time", types.Timestamptz, false, false},
	93: {"timestamp", types.Timestamptz, true, false}, 20: {"unsigned_timestamp", types.Timestamptz, false, false},
	3: {"decimal", types.Numeric, true, true}, 16: {"boolean", types.Bool, true, false},
	1: {"char", types.Varchar, false, true}, 12: {"varchar", types.Text, true, true},
	-2: {"binary", types.Bytea, true, false}, -3: {"varbinary", types.Bytea, true, true},
}

// foreignType describes a type that is not in phoenixTypes.
func (c phoenixColumn) foreignType() string {
	const arrays = 3000 // plus the element's
	id := c.number("DATA_TYPE")
	if _, isArray := phoenixTypes[id-arrays]; isArray {
		return "an array"
	}
	return "of the type " + cmp.Or(map[int]string{5000: "JSON", 7000: "BSON", 9000: "VARBINARY_ENCODED"}[id], strconv.Itoa(id))
}

func (c phoenixColumn) descending() bool { return c.number("SORT_ORDER") == 1 }

func (c phoenixColumn) nullable() bool { return c.number("NULLABLE") != 0 }

func (c phoenixColumn) hasDefault() bool { return c.facts["COLUMN_DEF"] != "" }

func (c phoenixColumn) fixedWidth() bool {
	return !slices.Contains([]string{"varchar", "decimal", "varbinary"}, phoenixTypes[c.number("DATA_TYPE")].name)
}

// arrayQualifier is that of a family's one cell in single-cell storage.
const arrayQualifier = "1"

// addColumns gives a proposal its columns and its key, and returns those that it leaves out.
func (t *phoenixTable) addColumns(p *Proposal) (left []phoenixColumn) {
	choices := make([][]string, len(t.columns))
	for i, c := range t.columns {
		if choices[i] = []string{c.name}; c.family != "" {
			choices[i] = append(choices[i], c.family+"_"+c.name)
		}
	}
	for i, name := range localNames(choices...) {
		c := t.columns[i]
		column, problem := t.column(c, name)
		switch {
		case problem == "":
		case c.family == "":
			p.Notes = append(p.Notes, fmt.Sprintf("Column %q has no default here, since %s.", c.name, problem))
		default:
			left, p.Notes = append(left, c), append(p.Notes, fmt.Sprintf("Column %q is left out, since %s.", c.name, problem))
			continue
		}
		if c.family == "" {
			p.Table.Key = append(p.Table.Key, len(p.Table.Columns))
			column.NotNull = !t.nullInKey(i)
		}
		p.Table.Columns = append(p.Table.Columns, column)
	}
	return left
}

// nullInKey reports whether a key column can be NULL, which takes more than being declared so.
// One of fixed width has no bytes for it, and so must come after another NULL at the key's end.
func (t *phoenixTable) nullInKey(at int) bool {
	isKey := func(c phoenixColumn) bool { return c.family == "" }
	before, after := t.columns[:at], t.columns[at+1:]
	switch c := t.columns[at]; {
	case !c.nullable() || !slices.ContainsFunc(before, isKey) && !slices.ContainsFunc(after, isKey):
		return false
	case !c.fixedWidth():
		return true
	}
	return slices.ContainsFunc(before, func(c phoenixColumn) bool { return isKey(c) && c.nullable() && !c.fixedWidth() }) &&
		!slices.ContainsFunc(after, func(c phoenixColumn) bool { return isKey(c) && !c.nullable() })
}

// column returns a column's definition, and what it fails to say, if anything.
func (t *phoenixTable) column(c phoenixColumn, name string) (_ catalog.Column, problem string) {
	kind, known := phoenixTypes[c.number("DATA_TYPE")]
	if !known {
		return catalog.Column{}, "it is " + c.foreignType()
	}
	column := catalog.Column{Name: name, Type: c.localType(kind, !t.isView()), NotNull: !c.nullable(), Options: map[string]string{}}
	if !kind.usual {
		column.Options["stored_as"] = kind.name
	}
	if size := c.number("COLUMN_SIZE"); kind.name == "binary" && size > 0 {
		column.Options["width"] = strconv.Itoa(size)
	}
	if c.descending() {
		column.Options["order"] = "desc"
	}
	if c.family != "" {
		t.locate(c, column.Options)
	}
	if sql := strings.TrimSpace(c.facts["COLUMN_DEF"]); c.hasDefault() && !strings.EqualFold(sql, "null") && sql != "''" {
		value, ok := constantOf(sql, kind.oid)
		if !ok {
			return column, "its DEFAULT, " + sql + ", is more than a plain number, string or boolean"
		}
		if column.Default = literal(value); c.family != "" {
			column.Options["missing"] = value
		}
	}
	return column, ""
}

// localType keeps a declared limit only if Phoenix has enforced it.
func (c phoenixColumn) localType(kind phoenixType, enforced bool) types.Type {
	size := int32(c.number("COLUMN_SIZE"))
	name, modifiers := kind.oid.Name(), []int32(nil)
	switch {
	case kind.oid == types.Timestamptz && !strings.HasSuffix(kind.name, "timestamp"):
		modifiers = []int32{3}
	case kind.name == "char", kind.name == "varchar" && size > 0 && enforced:
		name, modifiers = "varchar", []int32{size}
	case kind.name == "decimal" && size > 0 && enforced && c.facts["DECIMAL_DIGITS"] != "":
		modifiers = []int32{size, int32(c.number("DECIMAL_DIGITS"))}
	}
	if t, err := types.Lookup(name, modifiers); err == nil {
		return t
	}
	return kind.oid.Type() // the limit is beyond any of PostgreSQL's
}

// locate adds the options that say where a column outside the key is stored.
func (t *phoenixTable) locate(c phoenixColumn, options map[string]string) {
	cell := store.Column{Family: c.family, Qualifier: cmp.Or(c.facts["COLUMN_QUALIFIER"], c.name)}
	if t.singleCell() {
		// Columns are numbered from 11, and the shorter qualifiers have their top bit flipped.
		const reserved = 10
		number := 0
		for _, b := range []byte(cell.Qualifier) {
			number = number<<8 | int(b)
		}
		if size := len(cell.Qualifier); size <= 2 {
			number ^= 0x80 << (8 * (size - 1))
		}
		cell.Qualifier, options["element"] = arrayQualifier, strconv.Itoa(number-reserved)
	}
	options["cell"] = mapped.CellName(cell)
}

var (
	plainString = regexp.MustCompile(`^'([^'\\]+)'$`)
	plainNumber = regexp.MustCompile(`^(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)$`)
	plainBool   = regexp.MustCompile(`^(?i)(true|false)$`)

	constants = map[types.OID]*regexp.Regexp{
		types.Text: plainString, types.Varchar: plainString, types.Bool: plainBool, types.Numeric: plainNumber,
		types.Int2: plainNumber, types.Int4: plainNumber, types.Int8: plainNumber, types.Float4: plainNumber, types.Float8: plainNumber,
	}
)

// constantOf returns the text of a literal that means the same to Phoenix and to a type here.
func constantOf(sql string, oid types.OID) (text string, ok bool) {
	// The catalog has -5 as (5 * -1).
	if number, negative := strings.CutSuffix(sql, " * -1)"); negative {
		sql = "-" + strings.TrimPrefix(number, "(")
	}
	if pattern := constants[oid]; pattern != nil && pattern.MatchString(sql) {
		return pattern.FindStringSubmatch(sql)[1], true
	}
	return "", false
}
