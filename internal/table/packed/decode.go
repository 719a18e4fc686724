package packed

import (
	"encoding/binary"
	"math"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Decoder reads some of a shape's columns. It is safe for concurrent use.
type Decoder struct {
	// keys has, by field, the outputs that the field gives, up to the last that gives any.
	keys   [][]output
	fields []field
	values []output
}

// output is a column to decode, and the vector that it goes to.
type output struct {
	vector, slot int
	kind         types.Kind
	missing      types.Datum
}

// NewDecoder returns a decoder of the listed columns. It passes over negative ones.
func (s *Shape) NewDecoder(columns []int) *Decoder {
	d := &Decoder{fields: s.fields}
	for i, column := range columns {
		if column < 0 {
			continue
		}
		c := s.columns[column]
		out := output{vector: i, slot: c.ID - 1, kind: c.Type.Kind(), missing: types.Null}
		if c.Missing != nil {
			out.missing = *c.Missing
		}
		if field := s.inKey[column]; field >= 0 {
			d.keys = append(d.keys, make([][]output, max(field+1-len(d.keys), 0))...)
			d.keys[field] = append(d.keys[field], out)
		} else {
			d.values = append(d.values, out)
		}
	}
	return d
}

// Decode sets a position, which is not null, of each listed column's vector. The
// vectors share the bytes of key and value. It reports false if those are malformed.
func (d *Decoder) Decode(cols []*vector.Vector, position int, key, value []byte) bool {
	return d.decodeKey(cols, position, key) && (len(d.values) == 0 || d.decodeValue(cols, position, value))
}

func (d *Decoder) decodeKey(cols []*vector.Vector, position int, key []byte) bool {
	for i, outputs := range d.keys {
		f := &d.fields[i]
		n := f.layout.Measure(key)
		if n < 0 {
			return false
		}
		for o := range outputs {
			f.decode(cols[outputs[o].vector], position, key[:n:n])
		}
		key = key[n:]
	}
	return true
}

func (f *field) decode(v *vector.Vector, position int, data []byte) {
	if f.Nullable {
		if data[0] != markValue {
			v.SetNull(position)
			return
		}
		data = data[1:]
	}
	switch f.back {
	case fromInt:
		n := int64(binary.BigEndian.Uint64(data) ^ 1<<63)
		if f.Desc {
			n = ^n
		}
		v.Ints[position] = n
	case fromBool:
		if v.Ints[position] = int64(data[0] & 1); f.Desc {
			v.Ints[position] ^= 1
		}
	case terminated:
		v.Bytes[position] = data[: len(data)-1 : len(data)-1]
	default:
		v.Bytes[position] = data
	}
}

func (d *Decoder) decodeValue(cols []*vector.Vector, position int, value []byte) bool {
	var r row
	if !r.open(value) {
		return false
	}
	for i := range d.values {
		out := &d.values[i]
		v := cols[out.vector]
		if out.slot >= r.count {
			v.Set(position, out.missing)
			continue
		}
		switch data, null, ok := r.slot(out.slot); {
		case !ok:
			return false
		case null:
			v.SetNull(position)
		case out.kind == types.KindBytes:
			v.Bytes[position] = data
		case out.kind == types.KindInt:
			v.Ints[position] = readInt(data)
		case len(data) == 8:
			v.Floats[position] = math.Float64frombits(binary.LittleEndian.Uint64(data))
		default:
			return false
		}
	}
	return true
}
