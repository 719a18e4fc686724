package spill

import (
	"pghbase/internal/vector"
)

// Reader reads a spool, in order or by row number. One goroutine uses it.
type Reader struct {
	spool *Spool
	next  int
	// Two pages let a reader go back and forth over the edge of a chunk without
	// reading either side again. The first is the one used last.
	pages [2]page
}

// page is the rows from start to end, at positions from 0.
type page struct {
	start, end int
	batch      *vector.Batch
	// own and data are the buffers for rows that are on disk or in the tail.
	own  *vector.Batch
	data []byte
}

// Reader returns a reader at the first row.
func (s *Spool) Reader() *Reader { return &Reader{spool: s} }

// Rewind goes back to the first row.
func (r *Reader) Rewind() { r.next = 0 }

// Next returns the next rows, valid until the next call, or nil if it has
// returned all that the spool has so far.
func (r *Reader) Next() (*vector.Batch, error) {
	if r.next == r.spool.rows {
		return nil, nil
	}
	b, from, err := r.At(r.next)
	if err != nil {
		return nil, err
	}
	r.next += b.Len() - from
	if from > 0 {
		b = &vector.Batch{Cols: b.Cols, Sel: b.Sel[from:]}
	}
	return b, r.spool.space.Err()
}

// At returns a batch of consecutive rows, valid until the next call, and the
// position in it of one row.
func (r *Reader) At(row int) (*vector.Batch, int, error) {
	p := &r.pages[0]
	if row < p.start || row >= p.end {
		if err := r.turn(row); err != nil {
			return nil, 0, err
		}
	}
	return p.batch, row - p.start, nil
}

// turn makes the first page the one that has a row.
func (r *Reader) turn(row int) error {
	s, p := r.spool, &r.pages[0]
	// Next never goes back, and so does with the buffers of one page.
	if r.next == 0 {
		r.pages[0], r.pages[1] = r.pages[1], r.pages[0]
	}
	if row >= p.start && row < p.end {
		return nil
	}
	i := s.find(row)
	if i < len(s.chunks) && s.chunks[i].batch != nil {
		c := s.chunks[i]
		p.start, p.end, p.batch = c.start, c.end, c.batch
		return nil
	}
	if p.own == nil {
		p.own = vector.NewBatch(s.types)
	}
	p.batch = p.own
	if i < len(s.chunks) {
		p.start, p.end = s.chunks[i].start, s.chunks[i].end
		return s.space.readChunk(p, s.chunks[i])
	}
	p.start, p.end = row, s.rows
	positions := s.tail.Sel[s.tail.Len()-(s.rows-row):]
	p.own.Reset(0)
	for i, v := range p.own.Cols {
		v.Append(s.tail.Cols[i], positions)
	}
	p.own.Sel = vector.All(len(positions))
	return nil
}
