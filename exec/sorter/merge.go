package sorter

import (
	"math"

	"pghbase/exec/stream"
	"pghbase/internal/vector"
)

// Merge yields in order the first so many columns of the rows of finished sorters that were made alike.
func Merge(columns int, sorters ...*Sorter) stream.Stream {
	var runs []stream.Stream
	for _, s := range sorters {
		runs = append(runs, s.finished...)
	}
	rows, out := sorters[0].merge(runs), new(vector.Batch)
	return stream.Func(func() (*vector.Batch, error) {
		b, err := rows.Next()
		if b == nil || err != nil {
			return nil, err
		}
		out.Cols, out.Sel = b.Cols[:columns], b.Sel
		return out, nil
	})
}

func (s *Sorter) merge(runs []stream.Stream) stream.Stream {
	if len(runs) == 1 {
		return runs[0]
	}
	return &merger{order: s.order, unread: runs, out: vector.NewBatch(s.types)}
}

// merger keeps a heap of the runs, by their next rows.
type merger struct {
	order  order
	unread []stream.Stream
	heap   []*cursor
	out    *vector.Batch
}

// cursor is at a row of a run, whose batches have rows at all their positions.
type cursor struct {
	// word settles most comparisons: a lesser one means an earlier row.
	word     uint64
	run      stream.Stream
	rank     int
	cols     []*vector.Vector
	at, rows int32
}

// maxBatchBytes keeps a batch of wide rows from growing past what the runs hold.
const maxBatchBytes = 1 << 20

func (m *merger) Next() (*vector.Batch, error) {
	if err := m.start(); err != nil || len(m.heap) == 0 {
		return nil, err
	}
	m.out.Reset(vector.BatchSize)
	n := 0
	for size := 0; n < vector.BatchSize && size < maxBatchBytes && len(m.heap) > 0; n++ {
		c := m.heap[0]
		size += copyRow(m.out.Cols, n, c.cols, c.at)
		more, err := m.advance(c)
		if err != nil {
			return nil, err
		}
		if last := len(m.heap) - 1; !more {
			m.heap[0], m.heap = m.heap[last], m.heap[:last]
		}
		m.sink(0)
	}
	m.out.Sel = vector.All(n)
	return m.out, nil
}

func copyRow(to []*vector.Vector, i int, from []*vector.Vector, j int32) (size int) {
	for c, v := range to {
		switch src := from[c]; {
		case src.Nulls[j]:
			v.SetNull(i)
		case len(src.Ints) > 0:
			v.Ints[i] = src.Ints[j]
		case len(src.Floats) > 0:
			v.Floats[i] = src.Floats[j]
		default:
			v.Bytes[i] = v.Keep(src.Bytes[j])
			size += len(v.Bytes[i])
		}
	}
	return size
}

func (m *merger) start() error {
	if m.unread == nil {
		return nil
	}
	for rank, run := range m.unread {
		c := &cursor{run: run, rank: rank}
		if more, err := m.advance(c); err != nil {
			return err
		} else if more {
			m.heap = append(m.heap, c)
		}
	}
	m.unread = nil
	for i := len(m.heap) / 2; i >= 0; i-- {
		m.sink(i)
	}
	return nil
}

func (m *merger) advance(c *cursor) (more bool, err error) {
	if c.at++; c.at >= c.rows {
		b, err := c.run.Next()
		if b == nil || err != nil {
			return false, err
		}
		c.cols, c.at, c.rows = b.Cols, 0, int32(b.Len())
	}
	switch key, v := m.order[0], c.cols[m.order[0].Column]; {
	case !v.Nulls[c.at]:
		c.word, _ = key.word(v, c.at, 0)
	case key.NullsFirst:
		c.word = 0
	default:
		c.word = math.MaxUint64
	}
	return true, nil
}

func (m *merger) sink(i int) {
	heap := m.heap
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && m.less(heap[child+1], heap[child]) {
			child++
		}
		if !m.less(heap[child], heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

func (m *merger) less(a, b *cursor) bool {
	if a.word != b.word {
		return a.word < b.word
	}
	c := m.order.compare(a.cols, a.at, b.cols, b.at)
	return c < 0 || c == 0 && a.rank < b.rank
}
