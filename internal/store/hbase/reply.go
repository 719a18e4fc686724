package hbase

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"pghbase/internal/store"
)

const (
	// maxReplyBytes is well above the 100 MiB at which a server cuts a reply short.
	maxReplyBytes = 256 << 20
	// readStep is how far a buffer may grow ahead of the bytes that have arrived.
	readStep = 4 << 20
)

// reply is one frame from a server: a length, a delimited header, a delimited
// body unless the header holds an exception, and cells.
type reply struct {
	callID    uint32
	exception *exception
	body      []byte
}

// read reads the next frame, and appends its cells to cells.Data. They are
// dropped if cells is nil. The body lasts until the next read.
func (r *reply) read(in *bufio.Reader, cells *store.Block) error {
	prefix, err := in.Peek(4)
	if err != nil {
		return err
	}
	left := int(binary.BigEndian.Uint32(prefix))
	if left > maxReplyBytes {
		return errMalformed
	}
	_, _ = in.Discard(4) // they were peeked at
	if left, err = r.readDelimited(in, left); err != nil {
		return err
	}
	cellBytes, err := r.parseHeader()
	if err != nil {
		return err
	}
	r.body = r.body[:0]
	if uint64(left) > cellBytes {
		if left, err = r.readDelimited(in, left); err != nil {
			return err
		}
	}
	switch {
	case uint64(left) != cellBytes:
		return errMalformed
	case cells == nil:
		_, err = in.Discard(left)
	default:
		cells.Data, err = appendRead(cells.Data, in, left)
	}
	return err
}

// readDelimited reads a message into r.body, and returns what is then left of the frame.
func (r *reply) readDelimited(in *bufio.Reader, left int) (int, error) {
	prefix, err := in.Peek(min(left, binary.MaxVarintLen32))
	if err != nil {
		return 0, err
	}
	size, n := binary.Uvarint(prefix)
	if n <= 0 || size > uint64(left-n) {
		return 0, errMalformed
	}
	_, _ = in.Discard(n) // they were peeked at
	r.body, err = appendRead(r.body[:0], in, int(size))
	return left - n - int(size), err
}

func (r *reply) parseHeader() (cellBytes uint64, err error) {
	r.callID, r.exception = 0, nil
	f := fields{rest: r.body}
	for f.next() {
		switch f.number {
		case 1: // call_id
			r.callID = uint32(f.uint)
		case 2: // exception
			r.exception = parseException(f.bytes)
		case 3: // cell_block_meta
			if meta := (fields{rest: f.bytes}); meta.find(1) { // length
				cellBytes = meta.uint
			}
		}
	}
	return cellBytes, f.err
}

func appendRead(dst []byte, in io.Reader, n int) ([]byte, error) {
	for n > 0 {
		step := min(n, readStep)
		dst = slices.Grow(dst, step)
		if _, err := io.ReadFull(in, dst[len(dst):len(dst)+step]); err != nil {
			return dst, err
		}
		dst, n = dst[:len(dst)+step], n-step
	}
	return dst, nil
}

// skipCells checks the lengths within count cells that start at an offset of
// data, and returns the offset of their end.
func skipCells(data []byte, at int, count uint64) (int, error) {
	const lengths, keyOverhead = 12, 2 + 1 + 8 + 1
	for ; count > 0; count-- {
		cell := data[at:]
		if len(cell) < lengths+keyOverhead {
			return 0, errMalformed
		}
		size := 4 + int(binary.BigEndian.Uint32(cell))
		key := int(binary.BigEndian.Uint32(cell[4:]))
		value := int(binary.BigEndian.Uint32(cell[8:]))
		row := int(binary.BigEndian.Uint16(cell[lengths:]))
		if size > len(cell) || lengths+key+value > size || keyOverhead+row > key ||
			keyOverhead+row+int(cell[lengths+2+row]) > key {
			return 0, errMalformed
		}
		at += size
	}
	return at, nil
}

// cutRow splits off the cells that a Result message counts.
func cutRow(result, cells []byte) (row store.Row, rest []byte, err error) {
	var count uint64
	f := fields{rest: result}
	for f.next() {
		switch f.number {
		case 1: // cell: the server ignored our codec, and the row would seem empty
			return nil, nil, errMalformed
		case 2: // associated_cell_count
			count = f.uint
		}
	}
	if f.err != nil {
		return nil, nil, f.err
	}
	end, err := skipCells(cells, 0, count)
	return cells[:end], cells[end:], err
}

// parseOneRow reads a GetResponse or a MutateResponse, whose cells are in the block.
func parseOneRow(body []byte, block *store.Block) error {
	f := fields{rest: body}
	if !f.find(1) { // result
		return errMalformed
	}
	_, rest, err := cutRow(f.bytes, block.Data)
	if err != nil || len(rest) > 0 {
		return errMalformed
	}
	block.EndRow()
	return nil
}

// answer is what became of one get of a Multi call.
type answer struct {
	row       store.Row
	exception *exception
	seen      bool
}

// parseGets reads the MultiResponse to gets that were numbered from 0. The i-th
// region action ended before the get numbered ends[i].
func parseGets(body, cells []byte, ends []int, answers []answer) error {
	f := fields{rest: body}
	start := 0
	for _, end := range ends {
		if !f.find(1) { // regionActionResult
			return errMalformed
		}
		var err error
		if cells, err = parseRegionGets(f.bytes, cells, start, answers[start:end]); err != nil {
			return err
		}
		start = end
	}
	if len(cells) > 0 || slices.ContainsFunc(answers, func(a answer) bool { return !a.seen }) {
		return errMalformed
	}
	return nil
}

func parseRegionGets(result, cells []byte, first int, answers []answer) (rest []byte, err error) {
	f := fields{rest: result}
	for f.next() {
		switch f.number {
		case 1: // resultOrException
			index, a := uint64(0), answer{}
			one := fields{rest: f.bytes}
			for one.next() {
				switch one.number {
				case 1: // index
					index = one.uint - uint64(first)
				case 2: // result
					a.row, cells, one.err = cutRow(one.bytes, cells)
					a.seen = true
				case 3: // exception
					a.exception, a.seen = parseException(one.bytes), true
				}
			}
			if one.err != nil || index >= uint64(len(answers)) {
				return nil, errMalformed
			}
			answers[index] = a
		case 2: // exception
			failed := answer{exception: parseException(f.bytes), seen: true}
			for i := range answers {
				answers[i] = failed
			}
		}
	}
	return cells, f.err
}

// verdict is what became of one atomic region action.
type verdict struct {
	processed bool
	exception *exception
}

// parseVerdicts reads the results of the atomic region actions with which a
// MultiResponse starts, and returns the rest of it.
func parseVerdicts(body []byte, verdicts []verdict) (rest []byte, err error) {
	f := fields{rest: body}
	for i := range verdicts {
		if !f.find(1) { // regionActionResult
			return nil, errMalformed
		}
		v, decided := &verdicts[i], false
		result := fields{rest: f.bytes}
		for result.next() {
			switch result.number {
			case 1: // resultOrException
				// An atomic action fails as a whole, so nothing is known if a part does.
				if one := (fields{rest: result.bytes}); one.find(3) {
					v.exception = &exception{text: parseException(one.bytes).text}
				}
			case 2: // exception
				v.exception, decided = parseException(result.bytes), true
			case 3: // processed
				v.processed, decided = result.uint != 0, true
			}
		}
		if result.err != nil || !decided {
			return nil, errMalformed
		}
	}
	return f.rest, nil
}
