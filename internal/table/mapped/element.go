package mapped

import (
	"encoding/binary"

	"pghbase/internal/pgerr"
)

// Phoenix's single-cell storage keeps all of a family's columns in one value:
//
//	elements | offsets | where the offsets start 4 | count 4 | version 1
//
// Offsets take two bytes, or four if the count is negative. A negative offset marks
// an element that is absent, and its magnitude is still where the one before ends.
const (
	trailerSize = 9
	// ArrayVersion is the last byte of such a value. An earlier one could not tell NULL from some values.
	ArrayVersion = 3
)

var errArray = pgerr.New(pgerr.InvalidBinaryRepresentation, "expected a cell of Phoenix's SINGLE_CELL_ARRAY_WITH_OFFSETS, in version 3")

// elementOf finds an element of a single-cell value.
func elementOf(array []byte, index int) (element []byte, present bool, _ error) {
	trailer := len(array) - trailerSize
	if trailer < 0 || array[len(array)-1] != ArrayVersion {
		return nil, false, errArray
	}
	offsets, count := int(binary.BigEndian.Uint32(array[trailer:])), int(int32(binary.BigEndian.Uint32(array[trailer+4:])))
	size := 2
	if count < 0 {
		size, count = 4, -count
	}
	if offsets+size*count != trailer {
		return nil, false, errArray
	}
	if index >= count {
		return nil, false, nil
	}
	start, end := offsetAt(array[offsets+size*index:], size), offsets
	if start < 0 {
		return nil, false, nil
	}
	if index+1 < count {
		end = offsetAt(array[offsets+size*(index+1):], size)
		end = max(end, -end)
	}
	if start > end || end > offsets {
		return nil, false, errArray
	}
	return array[start:end:end], true, nil
}

func offsetAt(b []byte, size int) int {
	if size == 2 {
		return int(int16(binary.BigEndian.Uint16(b)))
	}
	return int(int32(binary.BigEndian.Uint32(b)))
}

// stored returns the bytes of the column's value, given those of its cell.
func (c *column) stored(cell []byte) ([]byte, error) {
	if c.element == 0 {
		return cell, nil
	}
	element, present, err := elementOf(cell, c.element)
	if !present {
		element = c.missing
	}
	return element, err
}
