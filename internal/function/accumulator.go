package function

import (
	"slices"
	"unsafe"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// states is the part of an Accumulator that keeps an S for each group. The zero S is
// a group with no rows.
type states[S any] struct {
	groups []S
	// heap counts the bytes that the states point to.
	heap int
}

func (s *states[S]) Grow(n int) {
	if had := len(s.groups); n > had {
		s.groups = slices.Grow(s.groups, n-had)[:n]
	}
}

func (s *states[S]) Reset() { *s = states[S]{} }

func (s *states[S]) Footprint() int {
	var state S
	return cap(s.groups)*int(unsafe.Sizeof(state)) + s.heap
}

// reducer is an Accumulator made of functions of one group's state.
type reducer[S any] struct {
	states[S]
	// add takes in row i. It must copy any bytes that it keeps.
	add func(s *S, args []*vector.Vector, i int32) error
	// addBatch replaces add in an aggregate that is cheap enough to own its loop.
	addBatch func(states []S, groups []int32, args []*vector.Vector, sel []int32) error
	// merge adds from's rows after into's. It must not share memory between them.
	merge func(into, from *S) error
	// result may append to buf, which it returns for reuse.
	result func(buf []byte, s *S) (types.Datum, []byte, error)
	// size, if set, says in constant time how many bytes a state points to.
	size func(s *S) int

	buf []byte
}

func (r *reducer[S]) sizeOf(s *S) int {
	if r.size == nil {
		return 0
	}
	return r.size(s)
}

func (r *reducer[S]) Add(groups []int32, args []*vector.Vector, sel []int32) error {
	if r.addBatch != nil {
		return r.addBatch(r.groups, groups, args, sel)
	}
	for _, i := range sel {
		s := &r.groups[groups[i]]
		r.heap -= r.sizeOf(s)
		if err := r.add(s, args, i); err != nil {
			return err
		}
		r.heap += r.sizeOf(s)
	}
	return nil
}

func (r *reducer[S]) Merge(into []int32, other Accumulator, from []int32) error {
	source := other.(*reducer[S]).groups
	for k, group := range into {
		s := &r.groups[group]
		r.heap -= r.sizeOf(s)
		if err := r.merge(s, &source[from[k]]); err != nil {
			return err
		}
		r.heap += r.sizeOf(s)
	}
	return nil
}

func (r *reducer[S]) Result(out *vector.Vector, groups []int32) error {
	out.Reset(len(groups))
	for i, group := range groups {
		result, buf, err := r.result(r.buf[:0], &r.groups[group])
		if err != nil {
			return err
		}
		r.buf = buf
		out.Set(i, result)
	}
	return nil
}
