package types

import (
	"fmt"
	"slices"

	"pghbase/internal/pgerr"
)

// entry is what pg_type says of a type.
type entry struct {
	oid, array    OID
	name, sqlName string
	size          int16
}

const varying = -1

var entries = []entry{
	{Bool, 1000, "bool", "boolean", 1},
	{Bytea, 1001, "bytea", "bytea", varying},
	{Name, 1003, "name", "name", 64},
	{Int8, 1016, "int8", "bigint", 8},
	{Int2, 1005, "int2", "smallint", 2},
	{Int4, 1007, "int4", "integer", 4},
	{Text, 1009, "text", "text", varying},
	{JSON, 199, "json", "json", varying},
	{CIDR, 651, "cidr", "cidr", varying},
	{Float4, 1021, "float4", "real", 4},
	{Float8, 1022, "float8", "double precision", 8},
	{Unknown, 0, "unknown", "unknown", -2},
	{Inet, 1041, "inet", "inet", varying},
	{Bpchar, 1014, "bpchar", "character", varying},
	{Varchar, 1015, "varchar", "character varying", varying},
	{Date, 1182, "date", "date", 4},
	{Time, 1183, "time", "time without time zone", 8},
	{Timestamp, 1115, "timestamp", "timestamp without time zone", 8},
	{Timestamptz, 1185, "timestamptz", "timestamp with time zone", 8},
	{Interval, 1187, "interval", "interval", 16},
	{Numeric, 1231, "numeric", "numeric", varying},
	{Record, 2287, "record", "record", varying},
	{Void, 0, "void", "void", 4},
	{UUID, 2951, "uuid", "uuid", 16},
	{JSONB, 3807, "jsonb", "jsonb", varying},
	{Char, 1002, "char", `"char"`, 1},
	{Int2Vector, 1006, "int2vector", "int2vector", varying},
	{ObjectID, 1028, "oid", "oid", 4},
	{XID, 1011, "xid", "xid", 4},
	{OIDVector, 1013, "oidvector", "oidvector", varying},
	{NodeTree, 0, "pg_node_tree", "pg_node_tree", varying},
	{ACLItem, 1034, "aclitem", "aclitem", 12},
	{AnyArray, 0, "anyarray", "anyarray", varying},
	{Regproc, 1008, "regproc", "regproc", 4},
	{Regprocedure, 2207, "regprocedure", "regprocedure", 4},
	{Regclass, 2210, "regclass", "regclass", 4},
	{Regtype, 2211, "regtype", "regtype", 4},
	{Regnamespace, 4090, "regnamespace", "regnamespace", 4},
	{Regrole, 4097, "regrole", "regrole", 4},
}

// missing are types of PostgreSQL that we do not have.
var missing = []string{
	"bit", "box", "cid", "circle", "cstring", "datemultirange", "daterange",
	"int4multirange", "int4range", "int8multirange", "int8range", "jsonpath", "line", "lseg", "macaddr", "macaddr8",
	"money", "nummultirange", "numrange", "path", "pg_lsn", "pg_snapshot", "point", "polygon",
	"refcursor", "regcollation", "regconfig", "regdictionary", "regoper", "regoperator",
	"tid", "timetz", "tsmultirange", "tsquery", "tsrange",
	"tstzmultirange", "tstzrange", "tsvector", "txid_snapshot", "varbit", "xid8", "xml",
}

// positions holds, at the OID of each type and of its array, one more than its index in entries.
var positions = func() (p [4098]uint8) {
	for i, e := range entries {
		p[e.oid], p[e.array] = uint8(i+1), uint8(i+1)
	}
	p[0] = 0
	return p
}()

var noEntry = entry{name: "???", sqlName: "???", size: varying}

// entry returns the entry of the type, or of its element if it is an array.
func (o OID) entry() *entry {
	if !Known(o) {
		return &noEntry
	}
	return &entries[positions[o]-1]
}

// Known reports whether oid is a type that we have.
func Known(oid OID) bool { return int(oid) < len(positions) && positions[oid] != 0 }

// All lists the types that we have, with their arrays.
func All() (all []OID) {
	for oid := range OID(len(positions)) {
		if Known(oid) {
			all = append(all, oid)
		}
	}
	return all
}

func (o OID) isArray() bool { return o != 0 && o.entry().array == o }

// Lookup returns the type with an internal name, as the parser gives it (int4,
// bpchar, timestamptz, _text), and the numbers in its brackets. Errors: 42704,
// 0A000, 22023, 42601.
func Lookup(name string, modifiers []int32) (Type, error) {
	for _, e := range entries {
		isArray := e.array != 0 && len(name) > 0 && name[0] == '_' && name[1:] == e.name
		if name != e.name && !isArray {
			continue
		}
		t, err := modified(e.oid, modifiers)
		if isArray {
			t.OID = e.array
		}
		return t, err
	}
	if slices.Contains(missing, name) {
		return Type{}, pgerr.Unsupported("type %s", name)
	}
	return Type{}, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name)
}

// String is the name that format_type gives, such as "character varying(8)".
func (t Type) String() string {
	if element, ok := t.Element(); ok && !t.OID.IsVector() {
		return element.String() + "[]"
	}
	e := t.OID.entry()
	if t.Mod == 0 {
		return e.sqlName
	}
	switch t.OID {
	case Bpchar, Varchar:
		return fmt.Sprintf("%s(%d)", e.sqlName, t.Length())
	case Numeric:
		precision, scale := t.PrecisionScale()
		return fmt.Sprintf("numeric(%d,%d)", precision, scale)
	case Time:
		return fmt.Sprintf("time(%d) without time zone", t.Mod-1)
	case Timestamp:
		return fmt.Sprintf("timestamp(%d) without time zone", t.Mod-1)
	case Timestamptz:
		return fmt.Sprintf("timestamp(%d) with time zone", t.Mod-1)
	case Interval:
		return "interval" + t.intervalModifier().String()
	}
	return e.sqlName
}

// Name is the internal name, such as "int4".
func (o OID) Name() string {
	if o.isArray() {
		return "_" + o.entry().name
	}
	return o.entry().name
}

// Size is pg_type.typlen.
func (o OID) Size() int16 {
	if o.isArray() {
		return varying
	}
	return o.entry().size
}

// ArrayOf returns the array type of an element type, if it has one. The
// array's modifier is that of its elements.
func ArrayOf(element Type) (Type, bool) {
	e := element.OID.entry()
	if e.oid != element.OID || e.array == 0 {
		return Type{}, false
	}
	return Type{e.array, element.Mod}, true
}

// Element returns the element type of an array or a vector type.
func (t Type) Element() (Type, bool) {
	switch {
	case t.OID == Int2Vector:
		return Int2.Type(), true
	case t.OID == OIDVector:
		return ObjectID.Type(), true
	case !t.OID.isArray():
		return Type{}, false
	}
	return Type{t.OID.entry().oid, t.Mod}, true
}
