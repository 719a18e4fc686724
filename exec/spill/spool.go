package spill

import (
	"slices"
	"sort"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Spool is a list of rows, numbered from 0, that any number of readers can go
// through while it grows. It holds them in chunks of at most one batch. Readers
// may work at the same time as each other, but not as a change.
type Spool struct {
	space *Space
	types []types.Type
	// account is nil if every full chunk goes to disk.
	account *Account
	chunks  []chunk
	// resident is the size of the chunks that are in memory.
	resident int

	// tail has the rows after the last chunk.
	tail      *vector.Batch
	tailBytes int
	rows      int
}

// chunk is the rows before end and after the chunk before, in memory or on disk.
type chunk struct {
	start, end int
	batch      *vector.Batch
	offset     int64
	size       int
}

// memoryShare is the part of the budget that one spool may fill. Rows cost little
// to read back, so hash tables and sorts get more from the memory.
const memoryShare = 4

// NewSpool returns a spool that stays in memory for as long as it can.
func (s *Space) NewSpool(columns []types.Type) *Spool {
	return &Spool{space: s, types: columns, account: s.Account()}
}

// NewDiskSpool returns a spool for rows that memory has no room for.
func (s *Space) NewDiskSpool(columns []types.Type) *Spool {
	return &Spool{space: s, types: columns}
}

// Len is how many rows have been added.
func (s *Spool) Len() int { return s.rows }

// Append copies the rows at some positions, which may be in any order.
func (s *Spool) Append(cols []*vector.Vector, positions []int32) error {
	for len(positions) > 0 {
		if s.tail == nil {
			s.tail = vector.NewBatch(s.types)
		}
		limit := s.space.ChunkBytes()
		n, size := Fit(cols, positions[:min(len(positions), vector.BatchSize-s.tail.Len())], limit-s.tailBytes)
		for i, v := range s.tail.Cols {
			v.Append(cols[i], positions[:n])
		}
		s.tail.Sel = vector.All(s.tail.Len() + n)
		s.tailBytes += size
		s.rows += n
		positions = positions[n:]
		if s.tail.Len() == vector.BatchSize || s.tailBytes >= limit {
			if err := s.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Fit returns how many of the positions to take for about room bytes of values,
// which is at least one, and how many bytes they have.
func Fit(cols []*vector.Vector, positions []int32, room int) (n, size int) {
	for n = len(positions); ; n = max(1, min(n/2, n*max(room, 0)/size+1)) {
		size = 8 * n * len(cols)
		for _, v := range cols {
			if v.Type.Kind() != types.KindBytes {
				continue
			}
			for _, i := range positions[:n] {
				if !v.Nulls[i] {
					size += len(v.Bytes[i])
				}
			}
		}
		if n <= 1 || size <= 2*room {
			return n, size
		}
	}
}

// Seal ends the last chunk and lets go of its buffer. Readers share a sealed
// chunk, where they must copy from one that may still grow.
func (s *Spool) Seal() error {
	var err error
	if s.tail != nil && s.tail.Len() > 0 {
		err = s.flush()
	}
	s.tail = nil
	return err
}

func (s *Spool) flush() (err error) {
	c := chunk{start: s.rows - s.tail.Len(), end: s.rows}
	s.tailBytes = 0
	if s.account != nil && !s.account.Exceeds(memoryShare) {
		c.batch, c.size, s.tail = s.tail, Footprint(s.tail.Cols), nil
		s.chunks = append(s.chunks, c)
		s.resident += c.size
		return s.account.Hold(s.resident)
	}
	c.offset, c.size, err = s.space.writeChunk(s.tail)
	s.chunks = append(s.chunks, c)
	s.tail.Reset(0)
	return err
}

// Forget lets go of the chunks before a row. Nothing may read them again.
func (s *Spool) Forget(row int) error {
	n := s.find(row)
	for _, c := range s.chunks[:n] {
		if c.batch != nil {
			s.resident -= c.size
		}
	}
	s.chunks = slices.Delete(s.chunks, 0, n)
	return s.account.Hold(s.resident)
}

// find returns the index of the chunk that has a row, or one past the last for the tail.
func (s *Spool) find(row int) int {
	return sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].end > row })
}

// Footprint is about how many bytes some vectors hold.
func Footprint(cols []*vector.Vector) int {
	const header = 160
	size := 0
	for _, v := range cols {
		size += header + v.Footprint()
	}
	return size
}
