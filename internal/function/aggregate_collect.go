package function

import (
	"slices"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

func init() {
	const joinDoc = "The values that are not null, each after the first preceded by its delimiter."
	register(aggregates,
		aggregate("string_agg", sig(tText, tText), tText, joinStrings, joinDoc, over("string_agg(x, ', ')", "text"), "1, 2, 6").calledOnNull(),
		aggregate("string_agg", sig(tBytea, tBytea), tBytea, joinStrings, joinDoc, over("string_agg(x, '')", "bytea"), `\x313236`).calledOnNull(),
		aggregate("array_agg", sig(AnyNonArray), AnyArray, collectElements, "An array of the values, nulls included.",
			over("array_agg(x)", "int4"), "{1,2,NULL,6}").calledOnNull(),
		aggregate("array_agg", sig(AnyArray), AnyArray, collectArrays, "The arrays, as one with another dimension.",
			over("array_agg(ARRAY[x])", "int4"), "{{1},{2},{NULL},{6}}").calledOnNull(),
	)
}

// joined keeps the first value's delimiter too, which a merge puts between the halves.
type joined struct {
	text  []byte
	start int
	some  bool
}

func (s *joined) add(delimiter, text []byte) error {
	if !s.some {
		s.start, s.some = len(delimiter), true
	}
	s.text = append(append(s.text, delimiter...), text...)
	return checkResult(int64(len(s.text)))
}

func joinStrings(*Call) Accumulator {
	return &reducer[joined]{
		add: func(s *joined, args []*vector.Vector, i int32) error {
			if args[0].Nulls[i] {
				return nil
			}
			return s.add(args[1].Get(int(i)).Bytes, args[0].Bytes[i])
		},
		merge: func(into, from *joined) error {
			if !from.some {
				return nil
			}
			return into.add(from.text[:from.start], from.text[from.start:])
		},
		result: func(buf []byte, s *joined) (types.Datum, []byte, error) {
			return types.Datum{Null: !s.some, Bytes: s.text[s.start:]}, buf, nil
		},
		size: func(s *joined) int { return cap(s.text) },
	}
}

// collection is the elements of an array that is being aggregated.
type collection struct {
	builder types.ArrayBuilder
	// inner are the dimensions that each row has, if the rows are arrays.
	inner []types.Dim
	rows  int32
}

// admit counts rows that have these dimensions.
func (s *collection) admit(element types.Type, rows int32, inner []types.Dim) error {
	if s.rows == 0 {
		s.builder.Reset(element)
		s.inner = slices.Clone(inner)
	} else if !slices.Equal(s.inner, inner) {
		return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
	}
	s.rows += rows
	return checkResult(int64(s.builder.Footprint()))
}

func (s *collection) add(element types.Type, d types.Datum) error {
	err := s.admit(element, 1, nil)
	s.builder.Add(d)
	return err
}

// collector is the Accumulator of collections, but for how it adds a row.
func collector(element types.Type) *reducer[collection] {
	var dims []types.Dim
	var scratch []byte
	return &reducer[collection]{
		merge: func(into, from *collection) (err error) {
			if from.rows == 0 {
				return nil
			}
			if scratch, err = from.builder.Append(scratch[:0]); err == nil {
				err = into.admit(element, from.rows, from.inner)
			}
			if err == nil {
				into.builder.AddAll(scratch)
			}
			return err
		},
		result: func(buf []byte, s *collection) (types.Datum, []byte, error) {
			if s.rows == 0 {
				return types.Null, buf, nil
			}
			dims = append(append(dims[:0], types.Dim{Len: s.rows, Lower: 1}), s.inner...)
			return built(s.builder.Append(buf, dims...))
		},
		size: func(s *collection) int { return s.builder.Footprint() },
	}
}

func collectElements(c *Call) Accumulator {
	r := collector(c.Args[0])
	r.add = func(s *collection, args []*vector.Vector, i int32) error {
		return s.add(c.Args[0], args[0].Get(int(i)))
	}
	return r
}

func collectArrays(c *Call) Accumulator {
	element := elementOf(c.Args[0])
	r := collector(element)
	var dims []types.Dim
	r.add = func(s *collection, args []*vector.Vector, i int32) error {
		if args[0].Nulls[i] {
			return pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
		}
		a := types.Array(args[0].Bytes[i])
		if dims = a.AppendDims(dims[:0]); len(dims) == 0 && s.rows == 0 {
			return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate empty arrays")
		}
		err := s.admit(element, 1, dims)
		s.builder.AddAll(a)
		return err
	}
	return r
}
