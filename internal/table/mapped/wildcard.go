package mapped

import (
	"bytes"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"pghbase/internal/codec"
	"pghbase/internal/store"
	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

// members says how the cells of a wildcard become the members of an object.
type members struct {
	valueType types.Type
	format    types.Formatter
	// hexKeys writes qualifiers as bytea is written.
	hexKeys bool
	// owners has, by qualifier, the ordinal of the first column that maps such a cell on its own.
	owners map[string]int
	// unmapped leaves those cells out.
	unmapped bool
}

var valueTypes = map[string]types.OID{
	"text": types.Text, "bytea": types.Bytea, "boolean": types.Bool, "smallint": types.Int2, "integer": types.Int4,
	"bigint": types.Int8, "real": types.Float4, "double precision": types.Float8, "numeric": types.Numeric,
}

func (o *options) members() *members {
	t := choose(o, "value_type", types.Text, valueTypes)
	if o.err != nil {
		return nil
	}
	return &members{
		valueType: t.Type(), format: types.TextFormatter(t.Type(), nil), owners: map[string]int{},
		hexKeys: choose(o, "key_type", false, map[string]bool{"text": false, "bytea": true}), unmapped: o.flag("unmapped"),
	}
}

// findOwners tells each wildcard which of its cells have columns.
func (t *Table) findOwners() {
	for _, wildcard := range t.columns {
		for ordinal := len(t.columns) - 1; wildcard.members != nil && ordinal >= 0; ordinal-- {
			if c := &t.columns[ordinal]; c.single() && wildcard.covers(c.cell) {
				wildcard.owners[c.cell.Qualifier] = ordinal
			}
		}
	}
}

// single reports whether a column is one cell's value.
func (c *column) single() bool { return c.keyField < 0 && !c.wildcard && !c.stamp }

// covers reports whether a cell is the column's, or one of them.
func (c *column) covers(cell store.Column) bool {
	if !c.wildcard {
		return cell == c.cell
	}
	return (cell.Family == c.cell.Family || c.cell.Family == "") && strings.HasPrefix(cell.Qualifier, c.cell.Qualifier)
}

// shows reports whether a cell is a member of a wildcard's object.
func (c *column) shows(cell store.Column, value []byte) bool {
	if !c.covers(cell) || IsMarker(cell.Qualifier, value) {
		return false
	}
	if _, owned := c.owners[cell.Qualifier]; owned && c.unmapped {
		return false
	}
	return c.hexKeys || !c.lenient || types.CheckText([]byte(cell.Qualifier)) == nil
}

// excluded lists the qualifiers that a wildcard leaves to other columns.
func (c *column) excluded() []string {
	if c.members == nil || !c.unmapped {
		return nil
	}
	return slices.Sorted(maps.Keys(c.owners))
}

// objectBuilder makes the values of wildcards, and keeps its memory from one to the next.
type objectBuilder struct {
	jsonb.Builder
	decoded, text, spare []byte
}

// addKey adds a qualifier as a key.
func (b *objectBuilder) addKey(c *column, qualifier []byte) error {
	if c.hexKeys {
		b.text = hex.AppendEncode(append(b.text[:0], hexPrefix...), qualifier)
		qualifier = b.text
	} else if err := types.CheckText(qualifier); err != nil {
		return prefixed(err, "its qualifier").WithHint(`Give the column the option key_type 'bytea', or on_error 'null'.`)
	}
	b.Key(qualifier)
	return nil
}

// addValue adds a cell's value as to_jsonb would write it.
func (b *objectBuilder) addValue(c *column, stored []byte) error {
	value, decoded, err := c.codec.Decode(b.decoded[:0], stored)
	switch b.decoded = decoded; {
	case err != nil && !c.lenient:
		return err
	case err != nil || value.Null:
		b.Scalar(jsonb.Null, nil)
	case c.valueType.OID == types.Text:
		b.Scalar(jsonb.String, value.Bytes)
	case c.valueType.OID == types.Bool && value.Int != 0:
		b.Scalar(jsonb.True, nil)
	case c.valueType.OID == types.Bool:
		b.Scalar(jsonb.False, nil)
	default:
		// JSON has no number for NaN or Infinity.
		if b.text = c.format(b.text[:0], value); c.valueType.OID == types.Bytea || bytes.ContainsAny(b.text, "NI") {
			b.Scalar(jsonb.String, b.text)
		} else {
			b.Text(b.text)
		}
	}
	return nil
}

// decodeWildcard makes an object of the cells that a column shows, or NULL if there are none.
func (d *decoder) decodeWildcard(out *output, i int, row store.Row) (err error) {
	b, start, empty := &d.object, len(d.scratch), true
	b.Reset(d.scratch)
	b.Begin(jsonb.Object)
	var cell store.Cell
	for rest := row; len(rest) > 0; {
		rest = rest.Next(&cell)
		name := columnOf(&cell)
		if out.picked != nil && !slices.Contains(out.picked, name) || !out.shows(name, cell.Value) {
			continue
		}
		if err = b.addKey(out.column, cell.Qualifier); err == nil {
			err = b.addValue(out.column, cell.Value)
		}
		if empty = false; err != nil {
			return d.t.undecodableCell(err, row.Key(), out.ordinal, CellName(name), cell.Value)
		}
	}
	b.End()
	switch built, err := b.Finish(); {
	case err != nil:
		return prefixed(err, "cannot read the cells %q in row %s", out.cellName(), codec.Quote(row.Key()))
	case empty:
		d.batch.Cols[out.position].SetNull(i)
		d.scratch = built[:start]
	default:
		d.batch.Cols[out.position].Bytes[i], d.scratch = built[start:len(built):len(built)], built
	}
	return nil
}
