package format

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const binarySignature = "PGCOPY\n\xff\r\n\x00"

var errBinaryEOF = badCopy("unexpected EOF in COPY data")

// read returns the next n bytes, valid until the next call. If the data ends
// first, it fails with short.
func (r *CopyReader) read(n int, short error) ([]byte, error) {
	r.joined = slices.Grow(r.joined[:0], n)[:n]
	_, err := io.ReadFull(r.binary, r.joined)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = short
	}
	return r.joined, err
}

func (r *CopyReader) readInt32(short error) (int, error) {
	b, err := r.read(4, short)
	return int(int32(binary.BigEndian.Uint32(b))), err
}

func (r *CopyReader) binaryHeader() error {
	invalid := func(why string) error { return badCopy("invalid COPY file header (%s)", why) }
	foreign := badCopy("COPY file signature not recognized")
	if signature, err := r.read(len(binarySignature), foreign); err != nil {
		return err
	} else if string(signature) != binarySignature {
		return foreign
	}
	switch flags, err := r.readInt32(invalid("missing flags")); {
	case err != nil:
		return err
	case flags&(1<<16) != 0:
		return invalid("WITH OIDS")
	case flags>>16 != 0:
		return badCopy("unrecognized critical flags in COPY file header")
	}
	extension, err := r.readInt32(invalid("missing length"))
	if err != nil {
		return err
	} else if extension < 0 {
		return invalid("missing length")
	}
	if _, err = r.binary.Discard(extension); errors.Is(err, io.EOF) {
		return invalid("wrong length")
	}
	return err
}

func (r *CopyReader) binaryRow(position int) (size int, found bool, err error) {
	if r.lineNumber == 0 {
		if err := r.binaryHeader(); err != nil {
			return 0, false, err
		}
	}
	if r.ended {
		return 0, false, nil
	}
	r.lineNumber++
	if err := r.binaryFieldCount(); errors.Is(err, io.EOF) {
		r.ended = true
		return 0, false, nil
	} else if err != nil {
		return 0, false, r.locate(err, "")
	}
	for i, column := range r.copy.Columns {
		n, err := r.binaryField(i, position, MaxLineBytes-size)
		if err != nil {
			return 0, false, r.locate(err, ", column %s", column.Name)
		}
		size += n
	}
	return size, true, nil
}

// binaryFieldCount returns io.EOF at the end of the data, with or without a trailer.
func (r *CopyReader) binaryFieldCount() error {
	b, err := r.read(2, io.EOF)
	if err != nil {
		return err
	}
	switch count := int(int16(binary.BigEndian.Uint16(b))); count {
	case len(r.copy.Columns):
		return nil
	case -1:
		if _, err := r.read(1, io.EOF); err != nil {
			return err
		}
		return badCopy("received copy data after EOF marker")
	default:
		return badCopy("row field count is %d, expected %d", count, len(r.copy.Columns))
	}
}

func (r *CopyReader) binaryField(column, position, limit int) (size int, err error) {
	switch size, err = r.readInt32(errBinaryEOF); {
	case err != nil:
		return 0, err
	case size == -1:
		r.batch.Cols[column].SetNull(position)
		return 0, nil
	case size < 0:
		return 0, badCopy("invalid field size")
	case size > limit:
		return 0, errLongLine.WithHint("")
	}
	value, err := r.read(size, errBinaryEOF)
	if err != nil {
		return 0, err
	}
	return size, r.set(column, position, value)
}
