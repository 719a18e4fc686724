package keys

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"pghbase/exec/stream"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Keys are the keys of a batch's rows, by position, ready to be looked up.
//
// Each has a word. One integer is its own word. Any other key is a string of
// bytes: up to seven of them are packed into the word, and for more the word is
// their hash, with the top bit set. Only those last need comparing beyond the word.
type Keys struct {
	words []uint64
	// bytes is nil for an integer key.
	bytes [][]byte
	// nulls is set for a key of one column that has nulls. Longer keys spell theirs.
	nulls []bool
}

const (
	maxPacked = 7
	hashed    = 1 << 63
)

// seed keeps anyone from choosing keys that collide.
var seed = rand.Uint64()

// mix spreads a word over all bits. Each salt gives an unrelated result.
func mix(word, salt uint64) uint64 {
	hi, lo := bits.Mul64(word^seed^salt, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

func (k *Keys) null(i int32) bool { return k.nulls != nil && k.nulls[i] }

// Encoder turns columns into Keys. One goroutine uses it.
type Encoder struct {
	normalizer *Normalizer
	keys       Keys
	rows       [][]byte
	data       []byte
}

// NewEncoder returns an encoder for keys of these types.
func NewEncoder(columns []types.Type) *Encoder { return &Encoder{normalizer: NewNormalizer(columns)} }

// Encode returns the keys of the selected rows, valid until the next call and for
// as long as cols are. Columns after the key's are ignored, and the others may be pending.
func (e *Encoder) Encode(cols []*vector.Vector, sel []int32) *Keys {
	normal, k := e.normalizer.Normal(cols, sel), &e.keys
	k.words, k.nulls = stream.Sized(k.words, vector.Span(sel)), nil
	if len(normal) != 1 {
		k.bytes = e.spell(normal, sel)
	} else {
		v := normal[0]
		if v.HasNulls {
			k.nulls = v.Nulls
		}
		if v.Type.Kind() == types.KindInt {
			for _, i := range sel {
				k.words[i] = uint64(v.Ints[i])
			}
			return k
		}
		k.bytes = v.Bytes
	}
	for _, i := range sel {
		k.words[i] = wordOf(k.bytes[i])
	}
	return k
}

func wordOf(b []byte) uint64 {
	n := len(b)
	switch {
	case n > maxPacked:
		return xxh3.HashSeed(b, seed) | hashed
	case n >= 4:
		return uint64(n)<<56 | uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4))
	case n > 0:
		return uint64(n)<<56 | uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1))
	}
	return 0
}

// spell writes each row's values in turn: 0 for null, an integer's length plus
// one and its zigzag bytes, or the bytes' length plus one as a varint and the bytes.
func (e *Encoder) spell(cols []*vector.Vector, sel []int32) [][]byte {
	e.rows = stream.Sized(e.rows, vector.Span(sel))
	data := e.data[:0]
	for _, i := range sel {
		start := len(data)
		for _, v := range cols {
			switch {
			case v.Nulls[i]:
				data = append(data, 0)
			case len(v.Ints) > 0:
				x := uint64(v.Ints[i]<<1 ^ v.Ints[i]>>63)
				n := (bits.Len64(x) + 7) / 8
				data = binary.LittleEndian.AppendUint64(append(data, byte(n+1)), x)
				data = data[:len(data)-8+n]
			default:
				data = append(binary.AppendUvarint(data, uint64(len(v.Bytes[i])+1)), v.Bytes[i]...)
			}
		}
		e.rows[i] = data[start:]
	}
	e.data = data
	return e.rows
}

// unspell reads the first value of a spelled key into position i of v, or skips
// it if v is nil, and returns the rest.
func unspell(key []byte, kind types.Kind, v *vector.Vector, i int) []byte {
	length, n := binary.Uvarint(key)
	end := n + max(int(length)-1, 0)
	switch value := key[n:end:end]; {
	case v == nil:
	case length == 0:
		v.SetNull(i)
	case kind == types.KindBytes:
		v.Bytes[i] = value
	default:
		var word [8]byte
		copy(word[:], value)
		x := binary.LittleEndian.Uint64(word[:])
		v.Ints[i] = int64(x>>1) ^ -int64(x&1)
	}
	return key[end:]
}
