package owned

import (
	"bytes"
	"slices"
	"strings"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/table"
	"pghbase/internal/txn"
	"pghbase/internal/types"
)

// holds reports whether an op is on one of k's keys.
func (k *keyed) holds(op txn.Op) bool {
	return op.Table == k.name && bytes.HasPrefix(op.Key, k.layout.Prefix)
}

// indexOf returns the index that an op is on, or -1 for the table itself.
func (t *Table) indexOf(op txn.Op) int {
	return slices.IndexFunc(t.indexes, func(ix *Index) bool { return ix.holds(op) })
}

// duplicate is the error for a row that needed a key to be absent. Any goroutine may call it.
func (w *writer) duplicate(b *txn.Batch, row int, result txn.Result) error {
	op := b.Op(row, result.Op)
	k := &w.t.keyed
	n := w.t.indexOf(op)
	if n >= 0 {
		k = &w.t.indexes[n].keyed
	}
	d := k.NewDecoder(k.everyColumn())
	defer d.Close()
	decoded, err := d.Decode([]txn.Version{{Key: op.Key, Value: op.Value}})
	if err != nil {
		return err
	}
	values := make([]types.Datum, len(decoded.Cols))
	for i, v := range decoded.Cols {
		values[i] = v.Get(0)
	}
	if n < 0 {
		return table.DuplicateKey(k.def, values, w.request.Text)
	}
	return table.Duplicate(w.t.def, k.def.Name, w.t.indexes[n].DescribeKey(values, w.request.Text))
}

// DescribeKey prints the keys among an entry's columns, none of them null, as "(a, lower(b))=(1, x)".
func (ix *Index) DescribeKey(entry []types.Datum, text *types.Context) string {
	names, values := make([]string, len(ix.Keys)), make([]string, len(ix.Keys))
	for i, key := range ix.Keys {
		if names[i] = key.String(); key.Op == expr.Column {
			names[i] = function.QuoteIdentifier(ix.Table.Columns[key.Column-1].Name)
		}
		values[i] = string(types.TextFormatter(key.Type, text)(nil, entry[i]))
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}
