package window

import (
	"pghbase/internal/function"
	"pghbase/internal/vector"
)

// slider aggregates a span whose ends only move forward, in constant time for
// each row, with no need to take a row out of a state.
//
// It is a queue of two stacks. The rows from middle to end are one running state,
// back. Each row before middle has the state of all rows from it to middle, so a
// span is one of those merged with back. When the start passes middle, middle
// jumps to end and those states are made anew. A span that only grows never gets
// that far. To keep memory small, the states exist for one block of rows at a
// time; the other blocks have only the state of their first row.
//
//	origin          start               middle        end
//	|  block 0  |  block 1  |  block 2  |    back     |
//	                ^ front has the states of block 1
type slider struct {
	origin, middle, end int
	back, blocks, front function.Accumulator
	// frontBlock is the block whose states front has, or -1.
	frontBlock  int
	ahead, rear adder
	into, from  [1]int32
}

const blockRows = vector.BatchSize

func (a *aggregate) newSlider() *slider {
	s := &slider{back: a.newState(), blocks: a.newState(), front: a.newState(), ahead: a.newAdder(), rear: a.newAdder()}
	s.back.Grow(1)
	return s
}

// addTo adds the rows of a span to a group of state.
func (s *slider) addTo(state function.Accumulator, id int32, rows span) error {
	if rows.start > s.middle {
		if err := s.flip(rows.start); err != nil {
			return err
		}
	}
	if err := s.ahead.add(s.back, span{s.end, rows.end}, 0, 0); err != nil {
		return err
	}
	s.end = rows.end
	if rows.start < s.middle {
		offset := rows.start - s.origin
		if err := s.fillFront(offset / blockRows); err != nil {
			return err
		}
		if err := s.merge(state, int(id), s.front, offset%blockRows); err != nil {
			return err
		}
	}
	return s.merge(state, int(id), s.back, 0)
}

// flip empties back, keeping its rows from start on before the middle.
func (s *slider) flip(start int) error {
	s.end = max(s.end, start)
	s.origin, s.middle, s.frontBlock = start, s.end, -1
	s.back.Reset()
	s.back.Grow(1)
	n := (s.middle - s.origin + blockRows - 1) / blockRows
	if n < 2 {
		return nil
	}
	s.blocks.Reset()
	s.blocks.Grow(n)
	for block := 1; block < n; block++ {
		if err := s.rear.add(s.blocks, s.block(block), int32(block), 0); err != nil {
			return err
		}
	}
	return s.extend(s.blocks, n)
}

func (s *slider) block(i int) span {
	start := s.origin + i*blockRows
	return span{start, min(start+blockRows, s.middle)}
}

func (s *slider) fillFront(block int) error {
	if block == s.frontBlock {
		return nil
	}
	rows := s.block(block)
	s.frontBlock = block
	s.front.Reset()
	s.front.Grow(rows.len())
	if err := s.rear.add(s.front, rows, 0, 1); err != nil {
		return err
	}
	if rows.end < s.middle {
		if err := s.merge(s.front, rows.len()-1, s.blocks, block+1); err != nil {
			return err
		}
	}
	return s.extend(s.front, rows.len())
}

// extend adds to each of n groups all those after it.
func (s *slider) extend(state function.Accumulator, n int) error {
	for i := n - 2; i >= 0; i-- {
		if err := s.merge(state, i, state, i+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *slider) merge(state function.Accumulator, into int, other function.Accumulator, from int) error {
	s.into[0], s.from[0] = int32(into), int32(from)
	return state.Merge(s.into[:], other, s.from[:])
}
