// Package owned reads and writes the tables that the gateway owns, and the
// entries of indexes. Package packed says how a row is stored, and package txn
// which version of it counts.
//
// A table's rows and an index's entries are read by the same code. Entries are
// written in their row's batch, so they never disagree with it. Start at [Open],
// then scan.go for reading and writer.go for writing.
package owned

import (
	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/table/packed"
	"pghbase/internal/types"
)

// Table is an owned table, ready for use. It is safe for concurrent use.
type Table struct {
	keyed
	options options
	indexes []*Index
	serials serials
	// copy is nil if there is no columnar one.
	copy Copy
}

// Binder binds an expression that the catalog keeps for a table. In the result,
// the column with ordinal i has the ID i+1.
type Binder func(sql string) (*expr.Expr, error)

// Open checks a table's options and prepares it, with its indexes. It does no I/O.
func Open(def *catalog.Table, site Site, bind Binder) (_ *Table, err error) {
	t := new(Table)
	if t.options, err = readOptions(def); err != nil {
		return nil, err
	}
	t.def, t.shape, t.keyColumn = def, rowShape(def), -1
	t.name, t.layout = site.place(&t.options, def.Storage, t.options.buckets)
	t.open(site)
	for _, index := range def.Indexes {
		ix, err := OpenIndex(def, index, site, bind)
		if err != nil {
			return nil, err
		}
		t.indexes = append(t.indexes, ix)
	}
	return t, nil
}

// Indexes returns the table's indexes, in whatever state, in the order of its definition's.
func (t *Table) Indexes() []*Index { return t.indexes }

// rowShape has a table's columns by ordinal, and then its hidden key if it has one.
func rowShape(def *catalog.Table) *packed.Shape {
	var columns []packed.Column
	for _, c := range def.Columns {
		columns = append(columns, packed.Column{ID: c.ID, Type: c.Type, Missing: c.Missing})
	}
	var key []packed.Field
	for _, ordinal := range def.Key {
		key = append(key, packed.Field{Column: ordinal})
	}
	if key == nil {
		key = []packed.Field{{Column: len(columns), Raw: true}}
		columns = append(columns, packed.Column{Type: types.Bytea.Type()})
	}
	return packed.NewShape(columns, key)
}
