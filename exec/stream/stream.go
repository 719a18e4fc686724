// Package stream is the interface between operators, and the small
// steps that all of them use. It keeps no rows and starts no goroutines.
package stream

import "pghbase/internal/vector"

// Stream yields rows to one goroutine at a time. It has no Close: whatever it
// holds belongs to the builder that opened it.
type Stream interface {
	// Next returns at least one row, valid until the next call, or nil at the
	// end. It is not called again after the end or an error.
	Next() (*vector.Batch, error)
}

// Func is a function as a stream.
type Func func() (*vector.Batch, error)

// Next calls the function.
func (f Func) Next() (*vector.Batch, error) { return f() }

// Empty has no rows.
var Empty Stream = Func(func() (*vector.Batch, error) { return nil, nil })

// Of yields one batch.
func Of(b *vector.Batch) Stream { return &single{b} }

type single struct{ batch *vector.Batch }

func (s *single) Next() (*vector.Batch, error) {
	b := s.batch
	s.batch = nil
	return b, nil
}

// Drain hands each batch to use.
func Drain(s Stream, use func(*vector.Batch) error) error {
	for {
		b, err := s.Next()
		if b == nil || err != nil {
			return err
		}
		if err := use(b); err != nil {
			return err
		}
	}
}

// Chain yields the rows of each stream that open returns, until it returns nil.
// It asks for a stream only when the one before has ended.
func Chain(open func() (Stream, error)) Stream {
	current := Empty
	return Func(func() (*vector.Batch, error) {
		for {
			b, err := current.Next()
			if b != nil || err != nil {
				return b, err
			}
			if current, err = open(); current == nil || err != nil {
				return nil, err
			}
		}
	})
}

// Lazy yields the rows of the stream that open returns at the first Next.
func Lazy(open func() (Stream, error)) Stream {
	var opened Stream
	return Func(func() (_ *vector.Batch, err error) {
		if opened == nil {
			if opened, err = open(); err != nil {
				return nil, err
			}
		}
		return opened.Next()
	})
}
