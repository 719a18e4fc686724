package mapped

import (
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// decoder turns stored rows into batches. One goroutine uses it.
type decoder struct {
	*projection
	t     *Table
	batch *vector.Batch
	kinds []types.Kind
	parts [][]byte
	// rows is room for a caller's list of rows.
	rows []store.Row
	// scratch holds the batch's values that are not just stored bytes.
	scratch []byte
	object  objectBuilder
}

// newDecoder returns a decoder of these columns, which may include table.Token.
func (t *Table) newDecoder(ordinals []int) *decoder { return t.decoderOf(t.project(ordinals)) }

func (t *Table) decoderOf(p *projection) *decoder {
	if d, ok := p.decoders.Get().(*decoder); ok {
		return d
	}
	d := &decoder{projection: p, t: t, parts: make([][]byte, p.keyFields)}
	columns := make([]types.Type, len(p.ordinals))
	for i, ordinal := range p.ordinals {
		if columns[i] = types.Bytea.Type(); ordinal != table.Token {
			columns[i] = t.def.Columns[ordinal].Type
		}
		d.kinds = append(d.kinds, columns[i].Kind())
	}
	d.batch = vector.NewBatch(columns)
	return d
}

// release recycles the decoder, and ends the life of its batch.
func (d *decoder) release() { d.decoders.Put(d) }

// decode reads at most a batch of rows, each of which has a cell. The batch
// lasts until the next call, and no longer than the rows.
func (d *decoder) decode(rows []store.Row) (*vector.Batch, error) {
	d.batch.Reset(len(rows))
	d.scratch = d.scratch[:0]
	for i, row := range rows {
		if len(d.keys) > 0 {
			if err := d.decodeKey(i, row.Key()); err != nil {
				return nil, err
			}
		}
		if len(d.cells) > 0 {
			if err := d.decodeCells(i, row); err != nil {
				return nil, err
			}
		}
		for w := range d.wildcards {
			if err := d.decodeWildcard(&d.wildcards[w], i, row); err != nil {
				return nil, err
			}
		}
		for s := range d.stamps {
			if err := d.decodeStamp(&d.stamps[s], i, row); err != nil {
				return nil, err
			}
		}
		for _, out := range d.tokens {
			d.batch.Cols[out.position].Bytes[i] = row
		}
	}
	return d.batch, nil
}

func (d *decoder) decodeKey(i int, key []byte) error {
	if err := d.t.splitKey(d.parts, key); err != nil {
		return err
	}
	for k := range d.keys {
		out := &d.keys[k]
		if err := d.set(out, i, d.parts[out.keyField]); err != nil {
			return d.t.undecodable(err, key, out.ordinal, d.parts[out.keyField])
		}
	}
	return nil
}

// decodeCells walks the row's cells and the wanted ones together, as both are sorted.
func (d *decoder) decodeCells(i int, row store.Row) error {
	var cell store.Cell
	wanted := d.cells
	for rest := row; len(rest) > 0 && len(wanted) > 0; {
		rest = rest.Next(&cell)
		for ; len(wanted) > 0; wanted = wanted[1:] {
			out := &wanted[0]
			if string(cell.Qualifier) == out.cell.Qualifier && string(cell.Family) == out.cell.Family {
				if err := d.setCell(out, i, cell.Value); err != nil {
					return d.t.undecodable(err, row.Key(), out.ordinal, cell.Value)
				}
			} else if precedes(&cell, out.cell) {
				break
			} else {
				d.setMissing(out, i)
			}
		}
	}
	for w := range wanted {
		d.setMissing(&wanted[w], i)
	}
	return nil
}

func (d *decoder) setCell(out *output, i int, cell []byte) error {
	stored, err := out.stored(cell)
	if err == nil {
		return d.set(out, i, stored)
	}
	if !out.lenient {
		return err
	}
	d.batch.Cols[out.position].SetNull(i)
	return nil
}

func (d *decoder) setMissing(out *output, i int) {
	if out.missing == nil {
		d.batch.Cols[out.position].SetNull(i)
	} else {
		_ = d.set(out, i, out.missing) // its encoding has read it back
	}
}

func precedes(cell *store.Cell, column store.Column) bool {
	if string(cell.Family) != column.Family {
		return string(cell.Family) < column.Family
	}
	return string(cell.Qualifier) < column.Qualifier
}

func (d *decoder) set(out *output, i int, stored []byte) error {
	v := d.batch.Cols[out.position]
	if text, ok := out.codec.QuickBytes(stored); ok {
		v.Bytes[i] = text
		return nil
	}
	if n, ok := out.codec.QuickInt(stored); ok {
		v.Ints[i] = n
		return nil
	}
	switch value, scratch, err := out.codec.Decode(d.scratch, stored); {
	case err != nil && !out.lenient:
		return err
	case err != nil || value.Null:
		v.SetNull(i)
	case d.kinds[out.position] == types.KindBytes:
		v.Bytes[i], d.scratch = value.Bytes, scratch
	case d.kinds[out.position] == types.KindInt:
		v.Ints[i], d.scratch = value.Int, scratch[:len(d.scratch)]
	default:
		v.Floats[i], d.scratch = value.Float, scratch[:len(d.scratch)]
	}
	return nil
}

// The marker cell keeps a row in existence whose columns are all null. It is Phoenix's.
const markerQualifier, markerValue = "_0", "x"

var markerBytes = []byte(markerValue)

// IsMarker reports whether a cell only keeps its row in existence.
func IsMarker(qualifier string, value []byte) bool {
	return qualifier == markerQualifier && string(value) == markerValue
}
