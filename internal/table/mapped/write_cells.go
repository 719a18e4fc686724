package mapped

import (
	"slices"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// maxRowBytes keeps a row's write well inside HBase's limit on a request.
const maxRowBytes = 64 << 20

// cellOverhead is what HBase counts for a cell besides its names and value.
const cellOverhead = 24

// writable reports whether a column is one cell's value.
func (c *column) writable() bool { return c.keyField < 0 && !c.wildcard }

// checkWritable refuses values for a column that holds many cells, or for two
// columns of one cell. A NULL in a new row counts as no value.
func (w *writer) checkWritable(edit *table.Edit) error {
	given := map[store.Column]string{}
	for ordinal, v := range edit.Values {
		c := &w.columns[ordinal]
		switch {
		case v == nil || c.keyField >= 0:
		case edit.Kind == table.Insert && !slices.ContainsFunc(edit.Sel, func(i int32) bool { return !v.Nulls[i] }):
		case !c.writable():
			return pgerr.Unsupported("writing column %q of foreign table %q", c.name, w.def.Name).
				WithDetail("A column that holds many cells is read-only.").
				WithHint("Leave the column out, and map each cell to write as a column of its own.")
		case given[c.cell] != "":
			return pgerr.Unsupported("writing both column %q and column %q of foreign table %q", given[c.cell], c.name, w.def.Name).
				WithDetail("They are the same cell, %q.", c.cellName())
		default:
			given[c.cell] = c.name
		}
	}
	return nil
}

// mustSeeNulls reports whether an edit has NULLs that no_deletes allows only
// where the cell is missing already.
func (w *writer) mustSeeNulls(edit *table.Edit) bool {
	return w.noDeletes && slices.ContainsFunc(edit.Values, func(v *vector.Vector) bool { return v != nil && v.HasNulls })
}

// assign sets the cells of the entry in hand that have values at a position. If
// mustSeeNulls, it needs the row as it is now.
func (w *writer) assign(edit *table.Edit, i int32, row store.Row) (err error) {
	w.values = w.values[:0]
	for ordinal, v := range edit.Values {
		c := &w.columns[ordinal]
		switch {
		case v == nil || !c.writable():
		case !v.Nulls[i]:
			start := len(w.values)
			if w.values, err = w.appendCell(w.values, ordinal, v.Get(int(i))); err != nil {
				return err
			}
			w.entry.set(store.Change{Column: c.cell, Value: w.values[start:]})
		case c.missing != nil:
			w.entry.set(store.Change{Column: c.cell, Value: []byte{}})
		case edit.Kind == table.Insert:
		case !w.noDeletes:
			w.entry.set(store.Change{Kind: store.DeleteColumn, Column: c.cell})
		default:
			if _, found := valueOf(row, c.cell); found {
				return w.promiseBroken("set column \"" + c.name + "\" to NULL in")
			}
		}
	}
	if w.marker != nil {
		w.entry.set(store.Change{Column: *w.marker, Value: markerBytes})
	}
	w.entry.keepAlive(w.mapped)
	return w.checkSize()
}

// checkSize refuses the entry in hand if HBase would.
func (w *writer) checkSize() error {
	total := 0
	for _, c := range w.entry.cells {
		size := cellOverhead + len(rowKeyOf(w.entryKey)) + len(c.Family) + len(c.Qualifier) + len(c.Value)
		if total += size; size > store.MaxCellBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, "cell %s:%s of foreign table %q would take %d bytes, and the limit is %d",
				c.Family, c.Qualifier, w.def.Name, size, store.MaxCellBytes)
		}
	}
	if total > maxRowBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "a row of foreign table %q would take %d bytes, and the limit is %d",
			w.def.Name, total, maxRowBytes)
	}
	return nil
}

// relyOnCells makes the entry in hand rely on a row's cells that start with a prefix.
func (w *writer) relyOnCells(row store.Row, prefix store.Column) {
	for column, value := range cellsOf(row) {
		if column.Family == prefix.Family && strings.HasPrefix(column.Qualifier, prefix.Qualifier) {
			w.entry.relyOn(column, value)
		}
	}
}
