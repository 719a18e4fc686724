package mapped

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"pghbase/internal/store"
	"pghbase/internal/table"
)

// view is a store as a transaction sees it at one moment.
type view struct {
	store.Store
	stage *stage
	at    table.Moment
}

func (s *stage) View(base store.Store, at table.Moment) store.Store {
	if at.Statement <= s.first {
		return base
	}
	return &view{base, s, at}
}

// wholeFamilies widens a read, since what is left of a row may be in any cell.
func wholeFamilies(read store.Read) store.Read {
	families := slices.Concat(read.Families, read.Witness)
	for _, c := range read.Columns {
		families = append(families, c.Family)
	}
	slices.Sort(families)
	return store.Read{Table: read.Table, Families: slices.Compact(families), Stats: read.Stats}
}

func (v *view) Get(ctx context.Context, read store.Read, keys [][]byte) (*store.Block, error) {
	entries, staged := make([]encoded, len(keys)), false
	var entryKey []byte
	for i, key := range keys {
		var err error
		entryKey = appendEntryKey(entryKey[:0], read.Table, key)
		if entries[i], err = v.stage.lookup(entryKey, v.at); err != nil {
			return nil, err
		}
		staged = staged || entries[i] != nil
	}
	if !staged {
		return v.Store.Get(ctx, read, keys)
	}
	return v.overlay(ctx, read, keys, entries)
}

// overlay gets rows, and applies to each its entry, if it has one.
func (v *view) overlay(ctx context.Context, read store.Read, keys [][]byte, entries []encoded) (*store.Block, error) {
	read = wholeFamilies(read)
	stored, err := v.Store.Get(ctx, read, keys)
	if err != nil {
		return nil, err
	}
	defer stored.Release()
	out, families, now := store.NewBlock(), setOf(read.Families), time.Now().UnixMilli()
	var e entry
	for i, key := range keys {
		if e.reset(); entries[i] != nil {
			e.decode(entries[i])
		}
		out.Data = e.appendRow(out.Data, key, stored.Row(i), families, now)
		out.EndRow()
	}
	return out, nil
}

// Scan merges two streams: the stored rows, still filtered by the store, and the
// rows with entries, which are fetched by key and take their place.
func (v *view) Scan(ctx context.Context, scan store.Scan) store.Scanner {
	return &mergedScanner{view: v, ctx: ctx, scan: scan, stored: v.Store.Scan(ctx, scan)}
}

// stagedRowsAtOnce is how many rows with entries a scan fetches in one request.
const stagedRowsAtOnce = 256

type mergedScanner struct {
	*view
	ctx context.Context
	// scan's ranges are those that cursor has yet to begin.
	scan   store.Scan
	stored store.Scanner
	cursor table.Cursor

	// keys are those of staged's rows, some of which have no cells.
	keys          [][]byte
	plain, staged side
}

// side is the rest of one stream's latest block.
type side struct {
	block *store.Block
	next  int
	ended bool
}

func (s *side) left() bool { return s.block != nil && s.next < s.block.Len() }

// fill gets another block if this one is used up.
func (s *side) fill(next func() (*store.Block, error)) (err error) {
	if !s.left() && !s.ended {
		s.block.Release()
		s.block, err = next()
		s.next, s.ended = 0, s.block == nil
	}
	return err
}

func (s *side) moveRow(to *store.Block) {
	if row := s.block.Row(s.next); len(row) > 0 {
		to.Data = append(to.Data, row...)
		to.EndRow()
	}
	s.next++
}

func (m *mergedScanner) Next() (*store.Block, error) {
	for {
		if err := m.staged.fill(m.nextStaged); err != nil {
			return nil, err
		}
		if m.staged.ended && !m.plain.left() && !m.plain.ended {
			return m.stored.Next()
		}
		if err := m.plain.fill(m.stored.Next); err != nil || m.plain.ended && m.staged.ended {
			return nil, err
		}
		out := store.NewBlock()
		if m.merge(out); out.Len() > 0 {
			return out, nil
		}
		out.Release()
	}
}

// merge moves rows until a side needs another block.
func (m *mergedScanner) merge(out *store.Block) {
	for {
		plain, staged := m.plain.left(), m.staged.left()
		var order int
		switch {
		case plain && staged:
			if order = bytes.Compare(m.plain.block.Row(m.plain.next).Key(), m.keys[m.staged.next]); m.scan.Reverse {
				order = -order
			}
		case plain && m.staged.ended:
			order = -1
		case staged && m.plain.ended:
			order = 1
		default:
			return
		}
		switch {
		case order < 0:
			m.plain.moveRow(out)
		case order > 0:
			m.staged.moveRow(out)
		default:
			m.plain.next++
		}
	}
}

// nextStaged returns some more of the rows with entries, or nil at their end.
func (m *mergedScanner) nextStaged() (*store.Block, error) {
	var entries []encoded
	m.keys = m.keys[:0]
	for size := 0; len(entries) < stagedRowsAtOnce && size < batchBytes && (m.cursor != nil || m.nextRange()); {
		entryKey, newest, more := m.cursor.Next()
		if !more {
			if err := m.closeCursor(); err != nil {
				return nil, err
			}
			continue
		}
		version, err := m.stage.rewind(entryKey, newest, m.at)
		if err != nil {
			return nil, errors.Join(err, m.closeCursor())
		}
		if version != nil {
			m.keys, entries = append(m.keys, bytes.Clone(rowKeyOf(entryKey))), append(entries, bytes.Clone(version))
			size += len(version)
		}
	}
	if len(entries) == 0 {
		return nil, nil
	}
	return m.overlay(m.ctx, m.scan.Read, m.keys, entries)
}

func (m *mergedScanner) nextRange() bool {
	ranges := m.scan.Ranges
	if len(ranges) == 0 {
		return false
	}
	next, rest := ranges[0], ranges[1:]
	if m.scan.Reverse {
		next, rest = ranges[len(ranges)-1], ranges[:len(ranges)-1]
	}
	m.scan.Ranges, m.cursor = rest, m.stage.scratch.Walk(entriesOf(m.scan.Table, next), m.scan.Reverse)
	return true
}

func (m *mergedScanner) closeCursor() error {
	cursor := m.cursor
	if m.cursor = nil; cursor == nil {
		return nil
	}
	return cursor.Close()
}

func (m *mergedScanner) Close() {
	m.stored.Close()
	_ = m.closeCursor() // Whatever cut it short came after the last row used.
	m.plain.block.Release()
	m.staged.block.Release()
	m.plain, m.staged = side{ended: true}, side{ended: true}
}
