package types

import (
	"encoding/binary"
	"math"

	"pghbase/internal/pgerr"
)

// Limits on an array.
const (
	MaxDimensions = 6
	MaxElements   = 134217727
	// MaxValueSize is the most bytes that a value may have.
	MaxValueSize = 1<<30 - 1
)

// Dim is one dimension of an array.
type Dim struct{ Len, Lower int32 }

// Upper is the last subscript.
func (d Dim) Upper() int32 { return d.Lower + d.Len - 1 }

// Array is the bytes of an array value, with its elements in row-major order.
//
// The elements' bytes come first, 8 little-endian ones for each int or float.
// Then come little-endian uint32s: where each element ends, with the top bit
// set for a null; each dimension's length and lower bound; and the number of
// elements. The last two bytes are the number of dimensions and the elements'
// Kind. An empty array has no dimensions.
type Array []byte

const (
	arrayTrailer = 6
	dimSize      = 8
	nullBit      = 1 << 31
)

// Len is the number of elements in all dimensions.
func (a Array) Len() int { return int(binary.LittleEndian.Uint32(a[len(a)-arrayTrailer:])) }

// NDims is the number of dimensions.
func (a Array) NDims() int { return int(a[len(a)-2]) }

// Dim returns dimension i, from 0.
func (a Array) Dim(i int) Dim {
	b := a[len(a)-arrayTrailer-dimSize*(a.NDims()-i):]
	return Dim{int32(binary.LittleEndian.Uint32(b)), int32(binary.LittleEndian.Uint32(b[4:]))}
}

// AppendDims appends all the dimensions.
func (a Array) AppendDims(dst []Dim) []Dim {
	for i := range a.NDims() {
		dst = append(dst, a.Dim(i))
	}
	return dst
}

// At returns element i, from 0, in constant time. It shares the array's bytes.
func (a Array) At(i int) Datum {
	at := len(a) - arrayTrailer - dimSize*a.NDims() - 4*(a.Len()-i)
	start, end := uint32(0), binary.LittleEndian.Uint32(a[at:])
	if end&nullBit != 0 {
		return Null
	}
	if i > 0 {
		start = binary.LittleEndian.Uint32(a[at-4:]) &^ nullBit
	}
	return unpack(Kind(a[len(a)-1]), a[start:end:end])
}

func pack(dst []byte, k Kind, d Datum) []byte {
	switch k {
	case KindInt:
		return binary.LittleEndian.AppendUint64(dst, uint64(d.Int))
	case KindFloat:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(d.Float))
	}
	return append(dst, d.Bytes...)
}

func unpack(k Kind, b []byte) Datum {
	switch k {
	case KindInt:
		return Datum{Int: int64(binary.LittleEndian.Uint64(b))}
	case KindFloat:
		return Datum{Float: math.Float64frombits(binary.LittleEndian.Uint64(b))}
	}
	return Datum{Bytes: b}
}

// ArrayBuilder makes arrays, and keeps its memory from one to the next.
type ArrayBuilder struct {
	kind     Kind
	elements []byte
	ends     []byte
	tooLarge bool
}

// Reset starts an array with elements of a type.
func (b *ArrayBuilder) Reset(element Type) {
	*b = ArrayBuilder{kind: element.Kind(), elements: b.elements[:0], ends: b.ends[:0]}
}

// Add copies an element, which may be null, to the end.
func (b *ArrayBuilder) Add(d Datum) {
	if b.tooLarge = b.tooLarge || len(b.elements)+len(b.ends)+len(d.Bytes) > MaxValueSize; b.tooLarge {
		return
	}
	flag := uint32(nullBit)
	if !d.Null {
		b.elements, flag = pack(b.elements, b.kind, d), 0
	}
	b.ends = binary.LittleEndian.AppendUint32(b.ends, uint32(len(b.elements))|flag)
}

// AddAll copies the elements of another array to the end.
func (b *ArrayBuilder) AddAll(a Array) {
	for i := range a.Len() {
		b.Add(a.At(i))
	}
}

// Len is the number of elements so far.
func (b *ArrayBuilder) Len() int { return len(b.ends) / 4 }

// Footprint is how many bytes the builder holds.
func (b *ArrayBuilder) Footprint() int { return cap(b.elements) + cap(b.ends) }

// Append appends the array and leaves the builder as it is. The lengths of dims
// must multiply to Len; with none, the array is a list that starts at 1.
func (b *ArrayBuilder) Append(dst []byte, dims ...Dim) ([]byte, error) {
	if b.tooLarge {
		return dst, arrayTooLarge(MaxValueSize)
	}
	if len(dims) == 0 {
		dims = []Dim{{int32(b.Len()), 1}}
	}
	if _, err := CountElements(dims); err != nil {
		return dst, err
	}
	if b.Len() == 0 {
		dims = nil
	}
	dst = append(append(dst, b.elements...), b.ends...)
	for _, d := range dims {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(d.Len))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(d.Lower))
	}
	return append(binary.LittleEndian.AppendUint32(dst, uint32(b.Len())), byte(len(dims)), byte(b.kind)), nil
}

// CountElements returns how many elements an array of these dimensions has, or
// refuses them if they pass a limit.
func CountElements(dims []Dim) (int, error) {
	if len(dims) > MaxDimensions {
		return 0, tooManyDimensions(len(dims))
	}
	n := min(len(dims), 1)
	for _, d := range dims {
		if n *= int(d.Len); d.Len < 0 || n > MaxElements {
			return 0, arrayTooLarge(MaxElements)
		}
		if int(d.Lower)+int(d.Len) > math.MaxInt32 {
			return 0, pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return n, nil
}

func tooManyDimensions(n int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", n, MaxDimensions)
}

func arrayTooLarge(limit int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", limit)
}
