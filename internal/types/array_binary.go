package types

import (
	"encoding/binary"

	"pghbase/internal/pgerr"
)

func arraySender(element OID, send Formatter) Formatter {
	return func(dst []byte, d Datum) []byte {
		a := Array(d.Bytes)
		dst = appendInt32(appendInt32(dst, a.NDims()), 0)
		hasNulls := len(dst) - 1
		dst = appendInt32(dst, int(element))
		for i := range a.NDims() {
			dst = appendInt32(appendInt32(dst, int(a.Dim(i).Len)), int(a.Dim(i).Lower))
		}
		for i := range a.Len() {
			value := a.At(i)
			if dst = appendCounted(dst, send, value); value.Null {
				dst[hasNulls] = 1
			}
		}
		return dst
	}
}

func int32At(src []byte, i int) int32 { return int32(binary.BigEndian.Uint32(src[4*i:])) }

// cutArrayHeader appends the dimensions of a binary array to dims.
func cutArrayHeader(src []byte, element OID, dims []Dim) ([]Dim, []byte, error) {
	const headerWords = 3
	if len(src) < 4*headerWords {
		return nil, nil, errShortBinary
	}
	n, flags, oid := int(int32At(src, 0)), int32At(src, 1), OID(int32At(src, 2))
	switch {
	case n < 0:
		return nil, nil, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", n)
	case n > MaxDimensions:
		return nil, nil, tooManyDimensions(n)
	case flags&^1 != 0:
		return nil, nil, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array flags")
	case oid != element:
		return nil, nil, pgerr.New(pgerr.DatatypeMismatch, "binary data has array element type %d (%s) instead of expected %d (%s)",
			oid, oid.Type(), element, element.Type())
	case len(src) < 4*headerWords+dimSize*n:
		return nil, nil, errShortBinary
	}
	for i := range n {
		dims = append(dims, Dim{int32At(src, headerWords+2*i), int32At(src, headerWords+2*i+1)})
	}
	return dims, src[4*headerWords+dimSize*n:], nil
}

func arrayReceiver(element Type, receive Parser) Parser {
	return buildingArray(element, func(w *arrayWork, src []byte) (err error) {
		if w.dims, src, err = cutArrayHeader(src, element.OID, w.dims); err != nil {
			return err
		}
		n, err := CountElements(w.dims)
		for ; n > 0 && err == nil; n-- {
			if len(src) < 4 {
				return errShortBinary
			}
			size := int(int32At(src, 0))
			switch src = src[4:]; {
			case size == -1:
				w.Add(Null)
			case size < 0 || size > len(src):
				return pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message")
			default:
				err, src = w.parse(receive, src[:size]), src[size:]
			}
		}
		if err != nil {
			return err
		}
		return checkSize(src, 0)
	})
}
