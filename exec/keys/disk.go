package keys

import (
	"bytes"
	"encoding/binary"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
)

// diskTable is a hash set in a temporary file. A bucket is an array of entries,
// which fill from the front. When one is full, every bucket splits in two by the
// next bit of the hash, which is one pass over the file.
type diskTable struct {
	space *spill.Space
	count int
	// There are 1<<bits buckets from offset on.
	offset int64
	bits   uint8
}

// An entry is a word, and then the offset and the length plus one of the key's
// bytes, if the word does not hold them. An empty entry is all zeros.
const (
	entryBytes  = 24
	bucketBytes = 64 * entryBytes
)

// diskBuffers are what one goroutine reads into.
type diskBuffers struct{ bucket, key []byte }

func entryOf(entry []byte) (word uint64, offset int64, length int) {
	le := binary.LittleEndian
	return le.Uint64(entry), int64(le.Uint64(entry[8:])), int(le.Uint64(entry[16:])) - 1
}

// find reports whether the table has a key that is not null. If not, it may add it.
func (t *diskTable) find(buffers *diskBuffers, k *Keys, i int32, add bool) (found bool, err error) {
	var key []byte
	if k.bytes != nil && k.words[i] >= hashed {
		key = k.bytes[i]
	}
	if t.count == 0 {
		if t.offset, err = t.space.Reserve(bucketBytes); err != nil {
			return false, err
		}
	}
	at := t.offset + int64(mix(k.words[i], 0)>>(64-t.bits))*bucketBytes
	buffers.bucket = stream.Sized(buffers.bucket, bucketBytes)
	if err := t.space.Read(buffers.bucket, at); err != nil {
		return false, err
	}
	for e := 0; e < bucketBytes; e += entryBytes {
		entry := buffers.bucket[e : e+entryBytes]
		switch word, offset, length := entryOf(entry); {
		case length < 0 && add:
			return false, t.write(entry, at+int64(e), k.words[i], key)
		case length < 0:
			return false, nil
		case word == k.words[i] && length == len(key):
			buffers.key = stream.Sized(buffers.key, length)
			if err := t.space.Read(buffers.key, offset); err != nil || bytes.Equal(buffers.key, key) {
				return true, err
			}
		}
	}
	if !add {
		return false, nil
	}
	if err := t.split(); err != nil {
		return false, err
	}
	return t.find(buffers, k, i, add)
}

func (t *diskTable) write(entry []byte, at int64, word uint64, key []byte) error {
	offset, err := t.space.Append(key)
	if err != nil {
		return err
	}
	t.count++
	le := binary.LittleEndian
	return t.space.Write(le.AppendUint64(le.AppendUint64(le.AppendUint64(entry[:0], word), uint64(offset)), uint64(len(key)+1)), at)
}

func (t *diskTable) split() error {
	buckets := int64(1) << t.bits
	to, err := t.space.Reserve(2 * buckets * bucketBytes)
	if err != nil {
		return err
	}
	old, halves := make([]byte, bucketBytes), make([]byte, 2*bucketBytes)
	for b := range buckets {
		if err := t.space.Read(old, t.offset+b*bucketBytes); err != nil {
			return err
		}
		clear(halves)
		ends := [2]int{0, bucketBytes}
		for e := 0; e < bucketBytes; e += entryBytes {
			if word, _, length := entryOf(old[e:]); length >= 0 {
				half := mix(word, 0) >> (63 - t.bits) & 1
				ends[half] += copy(halves[ends[half]:], old[e:e+entryBytes])
			}
		}
		if err := t.space.Write(halves, to+2*b*bucketBytes); err != nil {
			return err
		}
	}
	t.offset, t.bits = to, t.bits+1
	return nil
}
