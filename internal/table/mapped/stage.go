package mapped

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/types"
)

// stage holds a transaction's writes to mapped tables until it commits: one
// entry for each row, under the key
//
//	table name | 0 | row key
//
// When a later statement changes an entry, the version before moves to
//
//	0 | its statement | table name | 0 | row key
//
// So a scan finds the version of its own moment by following that chain, and
// ROLLBACK TO has nothing to do but name the statements to pass over.
type stage struct {
	txn     *table.Txn
	scratch table.Scratch
	// first is the statement that made the stage.
	first uint32

	// mu is held by a writer at work. Readers use none of what follows.
	mu       sync.Mutex
	mappings []*Table
	text     *types.Context
	// guarded and moved say that some entry depends on the stored row, or is half
	// of a change of key.
	guarded, moved bool
	// notBefore is the earliest time to send: see waitOutDeletes.
	notBefore time.Time
	// written and unknown count the rows sent so far, by their outcome.
	written, unknown int
}

// stageOf returns the transaction's stage, and its number for a table.
func stageOf(txn *table.Txn, t *Table, text *types.Context) (*stage, int) {
	if txn.Stage == nil {
		txn.Stage = &stage{txn: txn, scratch: txn.NewScratch(), first: txn.Now().Statement}
	}
	s := txn.Stage.(*stage)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text = text; !slices.Contains(s.mappings, t) {
		s.mappings = append(s.mappings, t)
	}
	return s, slices.Index(s.mappings, t)
}

func (s *stage) Close() error { return s.scratch.Close() }

// waitOutDeletes is for a put on a cell that was just seen to be missing. Someone
// may have deleted it in this very millisecond, which would hide the put.
func (s *stage) waitOutDeletes() { s.notBefore = time.Now().Add(time.Millisecond) }

// everyEntry is the range of the newest versions.
var everyEntry = store.Range{Start: []byte{1}}

func appendEntryKey(dst []byte, table string, row []byte) []byte {
	return append(append(append(dst, table...), 0), row...)
}

func rowKeyOf(entryKey []byte) []byte { return entryKey[bytes.IndexByte(entryKey, 0)+1:] }

// entriesOf is the range of the entries for a range of rows.
func entriesOf(table string, rows store.Range) store.Range {
	r := store.Range{Start: appendEntryKey(nil, table, rows.Start), Stop: appendEntryKey(nil, table, rows.Stop)}
	if len(rows.Stop) == 0 {
		r.Stop[len(table)] = 1
	}
	return r
}

func olderKey(statement uint32, entryKey []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, statement), entryKey...)
}

// lookup returns the version of an entry that a moment sees, or nil.
func (s *stage) lookup(entryKey []byte, at table.Moment) (encoded, error) {
	newest, found, err := s.scratch.Get(entryKey)
	if !found || err != nil {
		return nil, err
	}
	return s.rewind(entryKey, newest, at)
}

// rewind is lookup for a caller that has the newest version.
func (s *stage) rewind(entryKey []byte, version encoded, at table.Moment) (_ encoded, err error) {
	for {
		statement, previous := version.versions()
		if at.Sees(statement) {
			return version, nil
		}
		if previous == 0 {
			return nil, nil
		}
		if version, _, err = s.scratch.Get(olderKey(previous, entryKey)); err != nil {
			return nil, err
		}
	}
}

// save stores e as a statement's version, after old, which may be nil. It uses
// and returns a buffer.
func (s *stage) save(buf, entryKey []byte, e *entry, old encoded, statement uint32) ([]byte, error) {
	if old != nil && e.statement != statement {
		if err := s.scratch.Set(olderKey(e.statement, entryKey), old); err != nil {
			return buf, err
		}
		e.previous = e.statement
	}
	e.statement = statement
	s.guarded = s.guarded || e.guarded()
	buf = e.encode(buf[:0])
	return buf, s.scratch.Set(entryKey, buf)
}
