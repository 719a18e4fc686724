package owned

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/keyrange"
	"pghbase/internal/keyscan"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/table/packed"
)

// RowKey is the ordinal of a hidden bytea column: the key, without its salt, of
// a row or of the row that an index entry stands for.
const RowKey = -2

// keyed is packed rows in key order: a table's, or an index's entries.
type keyed struct {
	def    *catalog.Table
	shape  *packed.Shape
	fields []packed.Field
	// name is the HBase table's.
	name   string
	layout keyrange.Layout
	// store has every version, and so serves only through a txn.Reader.
	store store.Store
	// RowKey is the column keyColumn or, if that is -1, the fields from keyField on.
	keyColumn, keyField int

	keys        *keyscan.Table
	projections table.Projections[projection]
}

// open completes k, once it has a shape and a place.
func (k *keyed) open(site Site) {
	k.store, k.fields, k.layout.Fields = site.Store, k.shape.Key(), k.shape.Layout()
	k.keys = keyscan.NewTable(&k.layout, keysOf(k.name))
}

// Def returns the definition. An index's has the columns of its entries.
func (k *keyed) Def() *catalog.Table { return k.def }

// Place returns the HBase table, and the keys of it that are in use here.
func (k *keyed) Place() (string, store.Range) {
	extent := k.layout.Extent()
	return k.name, store.Range{Start: extent.Lo, Stop: extent.Hi}
}

// everyColumn lists the shape's columns.
func (k *keyed) everyColumn() []int {
	all := make([]int, k.shape.Len())
	for i := range all {
		all[i] = i
	}
	return all
}

// beginKey appends what comes before a key's fields.
func (k *keyed) beginKey(dst []byte) []byte {
	if k.layout.Buckets > 0 {
		return append(dst, 0)
	}
	return append(dst, k.layout.Prefix...)
}

// endKey checks the length of a whole key, and gives it its salt.
func (k *keyed) endKey(key []byte) error {
	if len(key) > store.MaxKeyBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "index row size %d exceeds maximum %d for index %q", len(key), store.MaxKeyBytes, k.def.KeyConstraint())
	}
	if k.layout.Buckets > 0 {
		key[0] = k.layout.Bucket(key[1:])
	}
	return nil
}

// Orders reports whether the keys, read forwards or backwards, are in an order.
func (k *keyed) Orders(order []table.SortColumn, fixed []int) bool {
	// A scan is not told which columns are fixed, so the order must suit what it will choose.
	chosen := k.keyOrder(order)
	order = slices.DeleteFunc(slices.Clone(order), func(s table.SortColumn) bool { return slices.Contains(fixed, s.Ordinal) })
	for _, f := range k.fields {
		switch {
		case len(order) == 0:
			return true
		case slices.Contains(fixed, f.Column):
		case order[0].Ordinal != f.Column || (order[0].Desc != f.Desc) != chosen.Reverse:
			return false
		case f.Nullable && (order[0].NullsFirst != f.NullsFirst) != chosen.Reverse:
			return false
		default:
			order = order[1:]
		}
	}
	// Where the fields tell all rows apart, later columns decide nothing.
	return len(order) == 0 || k.keyColumn < 0
}

// keyOrder returns how to read the keys for an order that Orders accepted.
func (k *keyed) keyOrder(order []table.SortColumn) *keyscan.Order {
	if len(order) == 0 {
		return nil
	}
	desc := slices.ContainsFunc(k.fields, func(f packed.Field) bool { return f.Column == order[0].Ordinal && f.Desc })
	return &keyscan.Order{Reverse: order[0].Desc != desc}
}
