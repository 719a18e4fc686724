package columnar

import (
	"encoding/binary"
	"math"

	"pghbase/index/columnar/segment"
)

// format is the first byte of a manifest, a log entry and a bitmap.
const format = 1

// manifest lists the segments as of the last refresh.
type manifest struct {
	// floor is a pin. Log entries under lower ones have been dealt with, though they may still be stored.
	floor int64
	// refreshed is the store's time then, in milliseconds.
	refreshed int64
	members   []member
}

// member is a segment of a copy.
type member struct {
	id segmentID
	// deleted counts the rows in its bitmap. That only grows, so the count names its content.
	deleted int
	// Header is nil until it has been read.
	*segment.Header
}

func (m *member) live() int { return m.Rows - m.deleted }

func (m *manifest) encode() []byte {
	stored := segment.AppendCount(binary.AppendVarint(binary.AppendVarint([]byte{format}, m.floor), m.refreshed), len(m.members))
	for _, each := range m.members {
		stored = segment.AppendCount(append(stored, each.id[:]...), each.deleted)
	}
	return stored
}

// open starts reading something of this package's format.
func open(stored []byte) *segment.Cursor {
	c := &segment.Cursor{Rest: stored}
	if c.Count(math.MaxInt8) != format {
		c.Fail()
	}
	return c
}

func decodeManifest(stored []byte) (manifest, error) {
	c := open(stored)
	m := manifest{floor: c.Int(), refreshed: c.Int()}
	m.members = make([]member, c.Count(len(c.Rest)/len(segmentID{})))
	for i := range m.members {
		copy(m.members[i].id[:], c.Take(len(segmentID{})))
		m.members[i].deleted = c.Count(segment.MaxRows)
	}
	return m, c.Err()
}
