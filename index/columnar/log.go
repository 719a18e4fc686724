package columnar

import (
	"bytes"
	"encoding/binary"
	"slices"

	"pghbase/index/columnar/segment"
	"pghbase/internal/txn"
)

// An entry of the log lists some changed keys, or announces a segment that a load wrote.
// Its key is its writer's pin and a random ID, so writers never meet there. It may list
// keys that did not change after all: masking and fetching one gives the same row.

// entryBytes is about the most that an entry holds.
const entryBytes = 1 << 20

// entry is one of the log's, as read.
type entry struct {
	key []byte
	pin int64
	// count is the number of keys. With none, the entry announces the segment with its own ID.
	count int
	// keys has each after its length. It is nil if there was no room to keep them.
	keys []byte
}

func (e *entry) id() (id segmentID) { return segmentID(e.key[len(e.key)-len(id):]) }

// decodeEntry shares its arguments' bytes. The key is without the copy's prefix.
func decodeEntry(key, value []byte) (e entry, _ error) {
	if len(key) != 1+8+len(segmentID{}) {
		return e, segment.ErrDamaged
	}
	c := open(value)
	e.key, e.pin, e.count = key, int64(binary.BigEndian.Uint64(key[1:])), c.Count(len(c.Rest))
	e.keys = c.Take(len(c.Rest))
	return e, c.Err()
}

// loggedKeys returns, in order, the distinct keys of the entries that have kept theirs.
func loggedKeys(entries []entry) (keys keyList, _ error) {
	for _, e := range entries {
		c := segment.Cursor{Rest: e.keys}
		for i := 0; i < e.count && e.keys != nil; i++ {
			keys = append(keys, c.Bytes())
		}
		if err := c.Err(); err != nil {
			return nil, err
		}
	}
	return sortedKeys(keys), nil
}

// keyList is distinct keys, in order.
type keyList [][]byte

func sortedKeys(keys [][]byte) keyList {
	slices.SortFunc(keys, bytes.Compare)
	return slices.CompactFunc(keys, bytes.Equal)
}

func (keys keyList) footprint() int {
	const sliceBytes = 24
	size := sliceBytes * cap(keys)
	for _, key := range keys {
		size += len(key)
	}
	return size
}

func (c *Copy) entryOp(statement *txn.Statement, id segmentID, count int, keys []byte) txn.Op {
	value := append(segment.AppendCount(append(make([]byte, 0, 8+len(keys)), format), count), keys...)
	return txn.Op{Table: c.table, Key: append(c.logKey(statement.Pin()), id[:]...), Value: value}
}

// Log implements owned.Copy.
func (c *Copy) Log(statement *txn.Statement, keys [][]byte) (ops []txn.Op) {
	for len(keys) > 0 {
		listed, n := make([]byte, 0, 64), 0
		for ; n < len(keys) && len(listed) < entryBytes; n++ {
			listed = segment.AppendBytes(listed, keys[n])
		}
		ops, keys = append(ops, c.entryOp(statement, newID(), n, listed)), keys[n:]
	}
	return ops
}
