package owned

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/table/packed"
	"pghbase/internal/types"
)

// Index is the entries of an index, as a table.Source whose columns are Columns.
// It is safe for concurrent use.
//
// An entry's key is the index's keys and then its row's key. A UNIQUE index
// leaves the row's key out unless one of its own is null, so that duplicates meet.
type Index struct {
	keyed
	// Index is the definition, and Table that of the table.
	Index *catalog.Index
	Table *catalog.Table
	// Columns has what each column of an entry holds: the Keys, what the index
	// includes, and an owned table's primary key. Like Where, which may be nil,
	// they call the table's column with ordinal i by the ID i+1.
	Columns, Keys []*expr.Expr
	Where         *expr.Expr
}

// OpenIndex prepares an index of an owned or a mapped table. It does no I/O.
func OpenIndex(def *catalog.Table, index *catalog.Index, site Site, bind Binder) (*Index, error) {
	o, err := readOptions(def)
	if err != nil {
		return nil, err
	}
	ix := &Index{Index: index, Table: def}
	if err := ix.bind(bind); err != nil {
		return nil, err
	}
	ix.layOut()
	ix.name, ix.layout = site.place(&o, index.Storage, 0)
	ix.open(site)
	return ix, nil
}

func (ix *Index) bind(bind Binder) (err error) {
	var columns []string
	for _, key := range ix.Index.Keys {
		columns = append(columns, key.SQL)
	}
	for _, name := range ix.Index.Include {
		columns = append(columns, function.QuoteIdentifier(name))
	}
	for _, ordinal := range ix.primaryKey() {
		columns = append(columns, function.QuoteIdentifier(ix.Table.Columns[ordinal].Name))
	}
	ix.def = &catalog.Table{ID: ix.Index.ID, Schema: ix.Table.Schema, Name: ix.Index.Name, Kind: catalog.Owned, KeyName: ix.Index.Name}
	for i, sql := range columns {
		e, err := bind(sql)
		if err != nil {
			return err
		}
		ix.Columns, ix.def.Columns = append(ix.Columns, e), append(ix.def.Columns, catalog.Column{ID: i + 1, Name: sql, Type: e.Type})
	}
	if ix.Keys = slices.Clip(ix.Columns[:len(ix.Index.Keys)]); ix.Index.Where != "" {
		ix.Where, err = bind(ix.Index.Where)
	}
	return err
}

// primaryKey lists the columns that a RowKey is made of. It is nil if that is plain bytes.
func (ix *Index) primaryKey() []int {
	if ix.Table.Kind != catalog.Owned {
		return nil
	}
	return ix.Table.Key
}

// layOut gives the entries Columns and then, unless the key's fields make it up, the RowKey.
func (ix *Index) layOut() {
	var columns []packed.Column
	for _, c := range ix.def.Columns {
		columns = append(columns, packed.Column{ID: c.ID, Type: c.Type})
	}
	var key []packed.Field
	for i, k := range ix.Index.Keys {
		key = append(key, packed.Field{Column: i, Desc: k.Desc, Nullable: true, NullsFirst: k.NullsFirst})
	}
	last, rowKey := len(columns), packed.Column{ID: len(columns) + 1, Type: types.Bytea.Type()}
	switch ix.keyColumn, ix.keyField = -1, len(key); {
	case ix.Index.Unique:
		ix.keyColumn, columns = last, append(columns, rowKey)
	case ix.primaryKey() == nil:
		key, columns = append(key, packed.Field{Column: last, Raw: true}), append(columns, rowKey)
	default:
		for column := last - len(ix.primaryKey()); column < last; column++ {
			key = append(key, packed.Field{Column: column})
		}
	}
	ix.shape = packed.NewShape(columns, key)
}

// Ordinals lists, in rising order, the table's columns that entries depend on.
func (ix *Index) Ordinals() (ordinals []int) {
	for _, e := range append(slices.Clip(ix.Columns), ix.Where) {
		e.Walk(func(node *expr.Expr) {
			if node.Op == expr.Column {
				ordinals = append(ordinals, int(node.Column)-1)
			}
		})
	}
	slices.Sort(ordinals)
	return slices.Compact(ordinals)
}
