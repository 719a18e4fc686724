package stream

import (
	"pghbase/internal/expr"
	"pghbase/internal/vector"
)

// Filter yields the rows of input for which where, which may be nil, is true.
func Filter(input Stream, where *expr.Expr, layout []expr.ColumnID, scope *expr.Scope) (Stream, error) {
	if where == nil {
		return input, nil
	}
	program, err := expr.Compile(where, layout, scope)
	return Select(input, program.Filter), err
}

// Select yields the rows at the positions that choose returns for each batch.
func Select(input Stream, choose func(*vector.Batch) ([]int32, error)) Stream {
	return &selection{input: input, choose: choose}
}

type selection struct {
	input  Stream
	choose func(*vector.Batch) ([]int32, error)
	out    vector.Batch
}

func (s *selection) Next() (*vector.Batch, error) {
	for {
		b, err := s.input.Next()
		if b == nil || err != nil {
			return nil, err
		}
		if s.out.Sel, err = s.choose(b); err != nil {
			return nil, err
		}
		if s.out.Len() > 0 {
			s.out.Cols = b.Cols
			return &s.out, nil
		}
	}
}

// NotNull returns the positions of sel at which no column is null: sel itself,
// or a list in *scratch, which may be where sel is.
func NotNull(scratch *[]int32, cols []*vector.Vector, sel []int32) []int32 {
	for _, v := range cols {
		if !v.HasNulls {
			continue
		}
		kept := (*scratch)[:0]
		for _, i := range sel {
			if !v.Nulls[i] {
				kept = append(kept, i)
			}
		}
		sel, *scratch = kept, kept
	}
	return sel
}

// Sized returns s with n elements of any contents, in its own memory if they fit.
func Sized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, max(n, min(2*cap(s), vector.BatchSize)))
	}
	return s[:n]
}

// Without appends to out the positions of sel that are not in part, which is some of them.
func Without(out, sel, part []int32) []int32 {
	if len(part) == len(sel) {
		return out
	}
	for _, i := range sel {
		if len(part) > 0 && part[0] == i {
			part = part[1:]
		} else {
			out = append(out, i)
		}
	}
	return out
}
