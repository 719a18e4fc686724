package spill

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// On disk a chunk is its columns in turn. A column is a byte that says whether
// it has nulls, a byte a row if it has, and then the values: eight bytes each,
// or a varint length and the bytes. Only the process that wrote it reads it.

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (s *Space) writeChunk(b *vector.Batch) (offset int64, size int, err error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	data := (*buffer)[:0]
	for _, v := range b.Cols {
		data = appendColumn(data, v)
	}
	*buffer = data
	offset, err = s.Append(data)
	return offset, len(data), err
}

func (s *Space) readChunk(p *page, c chunk) error {
	p.data = slices.Grow(p.data[:0], c.size)[:c.size]
	if err := s.Read(p.data, c.offset); err != nil {
		return err
	}
	p.own.Reset(c.end - c.start)
	data := p.data
	for _, v := range p.own.Cols {
		data = readColumn(data, v)
	}
	return nil
}

func appendColumn(data []byte, v *vector.Vector) []byte {
	data = append(data, flag(v.HasNulls))
	if v.HasNulls {
		for _, null := range v.Nulls {
			data = append(data, flag(null))
		}
	}
	switch v.Type.Kind() {
	case types.KindInt:
		for _, x := range v.Ints {
			data = binary.LittleEndian.AppendUint64(data, uint64(x))
		}
	case types.KindFloat:
		for _, x := range v.Floats {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
	case types.KindBytes:
		for _, x := range v.Bytes {
			data = append(binary.AppendUvarint(data, uint64(len(x))), x...)
		}
	}
	return data
}

// readColumn fills v, which has been reset, and returns the rest of data.
func readColumn(data []byte, v *vector.Vector) []byte {
	v.HasNulls, data = data[0] != 0, data[1:]
	if v.HasNulls {
		for i := range v.Nulls {
			v.Nulls[i] = data[i] != 0
		}
		data = data[v.Len():]
	}
	switch v.Type.Kind() {
	case types.KindInt:
		for i := range v.Ints {
			v.Ints[i], data = int64(binary.LittleEndian.Uint64(data)), data[8:]
		}
	case types.KindFloat:
		for i := range v.Floats {
			v.Floats[i], data = math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
		}
	case types.KindBytes:
		for i := range v.Bytes {
			length, n := binary.Uvarint(data)
			end := n + int(length)
			v.Bytes[i], data = data[n:end:end], data[end:]
		}
	}
	return data
}

func flag(b bool) byte {
	if b {
		return 1
	}
	return 0
}
