package system

import (
	"maps"
	"slices"

	"pghbase/internal/function"
	"pghbase/internal/types"
)

const defaultCollation, cCollation, posixCollation = 100, 950, 951

func init() {
	Register(Relation{
		Name: "pg_type", OID: pgType, Depends: OnCatalog, Rows: typeRows,
		Columns: `oid oid, typname name, typnamespace oid = 11, typowner oid = 10, typlen int2, typbyval bool, typtype typcategory char,
			typispreferred bool, typisdefined bool = true, typdelim char, typrelid oid = 0, typsubscript regproc = 0, typelem typarray oid,
			typinput typoutput typreceive typsend regproc, typmodin typmodout typanalyze regproc = 0, typalign typstorage char,
			typnotnull bool = false, typbasetype oid = 0, typtypmod int4 = -1, typndims int4 = 0, typcollation oid,
			typdefaultbin pg_node_tree = null, typdefault text = null, typacl aclitem[] = null`,
	}, Relation{
		Name: "pg_collation", OID: 3456,
		Columns: `oid oid, collname name, collnamespace oid = 11, collowner oid = 10, collprovider char, collisdeterministic bool = true,
			collencoding int4 = -1, collcollate collctype text, colliculocale collversion text = null`,
		Rows: func(_ *Context, add Add) error {
			add(defaultCollation, "default", 'd', nil, nil)
			add(cCollation, "C", 'c', "C", "C")
			add(posixCollation, "POSIX", 'c', "POSIX", "POSIX")
			return nil
		},
	}, Relation{
		Name: "pg_cast", OID: 2605, Depends: OnCatalog,
		Columns: "oid castsource casttarget oid, castfunc oid = 0, castcontext castmethod char",
		Rows: func(_ *Context, add Add) error {
			for _, cast := range function.Casts() {
				method := 'b'
				if cast.Converts {
					method = 'f'
				}
				add(derivedOID(cast.From.Name()+" as "+cast.To.Name()), cast.From, cast.To, "iae"[cast.How], method)
			}
			return nil
		},
	})
}

func typeRows(_ *Context, add Add) error {
	for _, oid := range types.All() {
		category, preferred := function.Category(oid)
		element, _ := oid.Type().Element()
		array, _ := types.ArrayOf(oid.Type())
		kind := 'b'
		if oid == types.Name {
			element.OID = types.Char
		} else if element.OID == types.Record {
			category = 'P'
		}
		if category == 'P' || category == 'X' {
			kind = 'p'
		}
		conversion := func(suffix string) uint32 { return routines().byName[conversionName(oid, suffix)][0].oid }
		add(oid, oid.Name(), oid.Size(), byValue(oid), kind, category, preferred, ',', element.OID, array.OID,
			conversion("in"), conversion("out"), conversion("recv"), conversion("send"), alignmentOf(oid), storageOf(oid), collationOf(oid))
	}
	for _, oid := range slices.Sorted(maps.Keys(pseudoTypes)) {
		add(oid, pseudoTypes[oid], 4, true, 'p', 'P', false, ',', 0, 0, 0, 0, 0, 0, 'i', 'p', 0)
	}
	return nil
}

func isArray(oid types.OID) bool {
	_, ok := oid.Type().Element()
	return ok && !oid.IsVector()
}

// scalarOf returns an array's element type, and any other as it is.
func scalarOf(oid types.OID) types.OID {
	if element, _ := oid.Type().Element(); isArray(oid) {
		return element.OID
	}
	return oid
}

// The next three say how PostgreSQL would lay a value out. They are shown for tools that expect them.

func byValue(oid types.OID) bool { return oid.Size() > 0 && oid.Size() <= 8 }

func alignmentOf(oid types.OID) byte {
	switch element := scalarOf(oid); {
	case element.Size() == 8, element == types.Interval, element == types.Record, element == types.AnyArray:
		return 'd'
	case oid.Size() == 1, oid == types.Name, oid == types.UUID, oid == types.Unknown:
		return 'c'
	case oid.Size() == 2:
		return 's'
	}
	return 'i'
}

func storageOf(oid types.OID) byte {
	switch {
	case oid.Size() != -1 || oid.IsVector():
		return 'p'
	case oid == types.Numeric || oid == types.Inet || oid == types.CIDR:
		return 'm'
	}
	return 'x'
}

func collationOf(oid types.OID) uint32 {
	switch scalarOf(oid) {
	case types.Text, types.Varchar, types.Bpchar, types.NodeTree:
		return defaultCollation
	case types.Name:
		return cCollation
	}
	return 0
}
