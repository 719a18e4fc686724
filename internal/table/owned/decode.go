package owned

import (
	"encoding/binary"
	"slices"
	"sync"

	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/table/packed"
	"pghbase/internal/txn"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// projection is how to read one list of columns.
type projection struct {
	*keyed
	columns *packed.Decoder
	types   []types.Type
	// tokens, rowKeys and expiries are the places of the hidden columns.
	tokens, rowKeys, expiries []int
	// decoders are idle ones, so that a small query need not allocate its vectors.
	decoders sync.Pool
}

func (k *keyed) project(ordinals []int) *projection {
	return k.projections.Of(ordinals, k.newProjection)
}

func (k *keyed) newProjection(ordinals []int) *projection {
	p, columns := &projection{keyed: k}, slices.Clone(ordinals)
	for i, ordinal := range ordinals {
		switch p.types = append(p.types, types.Bytea.Type()); {
		case ordinal == table.Token:
			p.tokens = append(p.tokens, i)
		case ordinal == Expiry:
			p.types[i], p.expiries = types.Int8.Type(), append(p.expiries, i)
		case ordinal == RowKey && k.keyColumn < 0:
			p.rowKeys = append(p.rowKeys, i)
		case ordinal == RowKey:
			columns[i] = k.keyColumn
		default:
			p.types[i] = k.shape.Type(ordinal)
		}
	}
	p.columns = k.shape.NewDecoder(columns)
	return p
}

// appendToken appends a version's stamp, the length of its key, its key and its value.
func appendToken(dst []byte, v *txn.Version) []byte {
	dst = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(dst, uint64(v.Stamp)), uint16(len(v.Key)))
	return append(append(dst, v.Key...), v.Value...)
}

func readToken(token []byte) txn.Version {
	const keyAt = 10
	end := keyAt + int(binary.BigEndian.Uint16(token[8:]))
	return txn.Version{Stamp: int64(binary.BigEndian.Uint64(token)), Key: token[keyAt:end], Value: token[end:]}
}

// decode sets a position of each vector but those of tokens. They then share the version's bytes.
func (p *projection) decode(cols []*vector.Vector, position int, v *txn.Version) error {
	if salt := p.layout.SaltSize(); len(v.Key) < salt || !p.columns.Decode(cols, position, v.Key[salt:], v.Value) {
		return p.corrupt(v.Key)
	}
	for _, i := range p.rowKeys {
		at := p.layout.Offset(v.Key, p.keyField)
		if at < 0 {
			return p.corrupt(v.Key)
		}
		cols[i].Bytes[position] = v.Key[at:]
	}
	return nil
}

// Decoder turns versions into batches, for one goroutine.
type Decoder struct {
	*projection
	batch      *vector.Batch
	tokenBytes []byte
}

// NewDecoder returns a decoder of some columns, which may include table.Token and RowKey.
func (k *keyed) NewDecoder(ordinals []int) *Decoder { return k.project(ordinals).decoder() }

func (p *projection) decoder() *Decoder {
	if d, ok := p.decoders.Get().(*Decoder); ok {
		return d
	}
	return &Decoder{projection: p, batch: vector.NewBatch(p.types)}
}

// Close recycles the decoder, and ends the life of its batch.
func (d *Decoder) Close() { d.decoders.Put(d) }

// Decode reads at most a batch of versions. The result lasts until the next call, and no longer than they do.
func (d *Decoder) Decode(versions []txn.Version) (*vector.Batch, error) {
	d.batch.Reset(len(versions))
	for i := range versions {
		if err := d.decode(d.batch.Cols, i, &versions[i]); err != nil {
			return nil, err
		}
	}
	for _, place := range d.expiries {
		for i := range versions {
			d.batch.Cols[place].Ints[i] = versions[i].Expires()
		}
	}
	d.tokenBytes = d.tokenBytes[:0]
	for _, place := range d.tokens {
		for i := range versions {
			at := len(d.tokenBytes)
			d.tokenBytes = appendToken(d.tokenBytes, &versions[i])
			d.batch.Cols[place].Bytes[i] = slices.Clip(d.tokenBytes[at:])
		}
	}
	return d.batch, nil
}

func (k *keyed) corrupt(key []byte) error {
	return pgerr.New(pgerr.DataCorrupted, "a stored row of %q is damaged, or was written by a later version", k.def.Name).
		WithDetail("Its key in HBase table %q is %q.", k.name, key)
}
