package embedded

import (
	"encoding/binary"
	"math"
)

// The first byte of a Pebble key says what it holds. Below, [x] is x after its length.
const (
	// The format version.
	formatSpace = 'f'
	// [table]: the description, in JSON.
	tableSpace = 't'
	// [table] row: the newest version of each cell, as a store.Row. Most reads
	// need nothing else, however often the cells were written.
	rowSpace = 'r'
	// [table] [row] [family] [qualifier] timestamp: an older version's value.
	historySpace = 'h'
	// [table] [row] [family], perhaps [qualifier], perhaps timestamp: the time of
	// a delete. Covered cells go at once, so a marker only has to stop later puts.
	markerSpace = 'd'
)

const timestampSize = 8

// key joins a space, the table's name and further parts, each after its length.
// The result is full, so that appending to it copies.
func (t *table) key(space byte, parts ...[]byte) []byte {
	key := append(binary.AppendUvarint(append(make([]byte, 0, 128), space), uint64(len(t.FullName))), t.FullName...)
	for _, part := range parts {
		key = append(binary.AppendUvarint(key, uint64(len(part))), part...)
	}
	return key[:len(key):len(key)]
}

// appendTimestamp makes newer versions sort first.
func appendTimestamp(key []byte, timestamp int64) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(math.MaxInt64-timestamp))
}

// timestampOf reads what appendTimestamp wrote at the end of key.
func timestampOf(key []byte) int64 {
	return math.MaxInt64 - int64(binary.BigEndian.Uint64(key[len(key)-timestampSize:]))
}
