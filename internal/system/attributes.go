package system

import (
	"fmt"
	"regexp"

	"pghbase/catalog"
	"pghbase/internal/types"
)

func init() {
	Register(Relation{
		Name: "pg_attribute", OID: 1249, Depends: OnCatalog, Rows: attributeRows,
		Columns: `attrelid oid, attname name, atttypid oid, attstattarget int4 = -1, attlen attnum int2, attndims int4, attcacheoff int4 = -1,
			atttypmod int4, attbyval bool, attalign attstorage char, attcompression char = '', attnotnull atthasdef atthasmissing bool,
			attidentity char, attgenerated char = '', attisdropped bool, attislocal bool = true, attinhcount int4 = 0, attcollation oid,
			attacl aclitem[] = null, attoptions text[] = null, attfdwoptions text[], attmissingval anyarray`,
	}, Relation{
		Name: "pg_attrdef", OID: pgAttrdef, Depends: OnCatalog,
		Columns: "oid adrelid oid, adnum int2, adbin pg_node_tree",
		Rows: forTables(anyTable, func(_ *Context, t *catalog.Table, add Add) {
			for _, column := range t.Columns {
				if sql := defaultOf(column); sql != "" {
					add(column.DefaultID, t.ID, column.ID, sql)
				}
			}
		}),
	})
}

var bareLiteral = regexp.MustCompile(`^(E?'([^']|'')*'|NULL)$`)

// defaultOf returns the SQL of a column's default with a type of its own, or "". What counts an identity is not one.
func defaultOf(column catalog.Column) string {
	switch {
	case column.Identity != "", column.Default == "NULL" && column.Type.Mod == 0:
		return ""
	case bareLiteral.MatchString(column.Default):
		return column.Default + `::"` + column.Type.OID.Name() + `"`
	}
	return column.Default
}

// attributeRows numbers columns by their IDs, so that a number stays with its column as in PostgreSQL.
func attributeRows(c *Context, add Add) error {
	for _, k := range c.objects().classes {
		columns, last := columnsOf(k.Table), k.Table.LastColumn
		if k.Index != nil {
			columns, last = indexColumns(k), 0
		}
		number := 1
		dropped := func(before int) {
			for ; number < before; number++ {
				add(k.OID, fmt.Sprintf("........pg.dropped.%d........", number), 0, 4, number, 0, -1, true, 'i', 'p', false, false, false, 0, true, 0, nil, nil)
			}
			number++
		}
		for _, column := range columns {
			dropped(column.ID)
			addAttribute(k, column, add)
		}
		dropped(last + 1)
	}
	return nil
}

func addAttribute(k *Class, column catalog.Column, add Add) {
	oid, dimensions := column.Type.OID, 0
	if isArray(oid) {
		dimensions = 1
	}
	var missing any
	if column.Missing != nil {
		missing = arrayText(column.Type, []types.Datum{*column.Missing}, nil)
	}
	collation := collationOf(oid)
	if k.Index != nil && column.ID > len(k.Index.Keys) { // what an index only includes is in no order
		collation = 0
	}
	add(k.OID, column.Name, oid, oid.Size(), column.ID, dimensions, column.Type.Mod-1, byValue(oid), alignmentOf(oid), storageOf(oid),
		column.NotNull, defaultOf(column) != "", column.Missing != nil, column.Identity, false, collation, optionList(column.Options), missing)
}

// arrayText returns a value of type anyarray, or nil for no elements.
func arrayText(element types.Type, values []types.Datum, c *types.Context) any {
	if values == nil {
		return nil
	}
	format, texts := types.TextFormatter(element, c), typeNamed("text[]")
	list := datum(texts, each(values, func(d types.Datum) string { return string(format(nil, d)) }))
	return string(types.TextFormatter(texts, nil)(nil, list))
}
