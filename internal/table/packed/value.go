package packed

import (
	"encoding/binary"
	"math"
	"math/bits"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// A value is, in little-endian:
//
//	tag 1 | slot count, a uvarint | slot ends | data
//
// Slot i holds the column with ID i+1. Its end is twice the offset in the data
// at which it ends, plus one if it is null, in as many bytes as the tag says. An
// integer takes the fewest bytes that keep its sign, and a float eight.
const (
	formatVersion = 1
	versionShift  = 4
	// tagWidth is the base-2 logarithm of the size of a slot's end.
	tagWidth = 3
)

// row is a value, taken apart.
type row struct {
	ends, data []byte
	count      int
	shift      uint8
}

func (r *row) open(value []byte) bool {
	if len(value) < 2 || value[0]>>versionShift != formatVersion {
		return false
	}
	count, n := uint64(value[1]), 1
	if count >= 0x80 {
		count, n = binary.Uvarint(value[1:])
	}
	at := 1 + n
	if r.shift = value[0] & tagWidth; n <= 0 || count > uint64(len(value)-at)>>r.shift {
		return false
	}
	r.count = int(count)
	r.ends, r.data = value[at:at+r.count<<r.shift], value[at+r.count<<r.shift:]
	return true
}

func (r *row) end(slot int) int {
	switch r.shift {
	case 0:
		return int(r.ends[slot])
	case 1:
		return int(binary.LittleEndian.Uint16(r.ends[2*slot:]))
	}
	return int(binary.LittleEndian.Uint32(r.ends[4*slot:]))
}

// slot returns the bytes of one of the row's slots.
func (r *row) slot(slot int) (data []byte, null, ok bool) {
	start, end := 0, r.end(slot)
	if slot > 0 {
		start = r.end(slot-1) >> 1
	}
	if null, end = end&1 != 0, end>>1; start > end || end > len(r.data) {
		return nil, false, false
	}
	return r.data[start:end:end], null, true
}

func appendInt(dst []byte, n int64) []byte {
	if n == 0 {
		return dst
	}
	size := bits.Len64(uint64(n^n>>63))/8 + 1
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+size]
}

func readInt(data []byte) (n int64) {
	if len(data) == 0 {
		return 0
	}
	n = int64(int8(data[len(data)-1]))
	for i := len(data) - 2; i >= 0; i-- {
		n = n<<8 | int64(data[i])
	}
	return n
}

// Packer makes values, for one goroutine.
type Packer struct {
	shape *Shape
	ends  []uint32
	data  []byte
}

// NewPacker returns a packer of the shape's rows.
func (s *Shape) NewPacker() *Packer { return &Packer{shape: s} }

// Append appends the value of the row at a position. If that replaces an old
// value, it keeps those of its columns that were added after the shape was made.
func (p *Packer) Append(dst []byte, cols []*vector.Vector, position int, old []byte) []byte {
	p.ends, p.data = p.ends[:0], p.data[:0]
	for _, column := range p.shape.slots {
		if column < 0 || cols[column].Nulls[position] {
			p.endSlot(true)
			continue
		}
		switch v := cols[column]; p.shape.columns[column].Type.Kind() {
		case types.KindInt:
			p.data = appendInt(p.data, v.Ints[position])
		case types.KindFloat:
			p.data = binary.LittleEndian.AppendUint64(p.data, math.Float64bits(v.Floats[position]))
		default:
			p.data = append(p.data, v.Bytes[position]...)
		}
		p.endSlot(false)
	}
	if r := new(row); r.open(old) {
		for slot := len(p.ends); slot < r.count; slot++ {
			data, null, _ := r.slot(slot)
			p.data = append(p.data, data...)
			p.endSlot(null)
		}
	}
	return append(p.appendHeader(dst), p.data...)
}

func (p *Packer) endSlot(null bool) {
	end := uint32(len(p.data)) << 1
	if null {
		end |= 1
	}
	p.ends = append(p.ends, end)
}

func (p *Packer) appendHeader(dst []byte) []byte {
	var shift byte
	if len(p.data) > math.MaxUint16>>1 {
		shift = 2
	} else if len(p.data) > math.MaxUint8>>1 {
		shift = 1
	}
	dst = binary.AppendUvarint(append(dst, formatVersion<<versionShift|shift), uint64(len(p.ends)))
	for _, end := range p.ends {
		dst = binary.LittleEndian.AppendUint32(dst, end)[:len(dst)+1<<shift]
	}
	return dst
}
