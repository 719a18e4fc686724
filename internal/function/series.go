package function

import (
	"fmt"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
	"pghbase/internal/vector"
)

const sets = "Set-returning functions"

var errZeroStep = pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")

func init() {
	counting := func(*Call) Generator { return &intSeries{} }
	for _, t := range []struct {
		oid    types.OID
		name   string
		series func(*Call) Generator
	}{{tInt4, "int4", counting}, {tInt8, "int8", counting}, {tNumeric, "numeric", generate(numericSeries)}} {
		register(sets,
			setOf("generate_series", sig(t.oid, t.oid), t.oid, t.series, "The numbers from the first to the second, in steps of one.",
				fmt.Sprintf("generate_series(1::%s, 3)", t.name), "1\n2\n3"),
			setOf("generate_series", sig(t.oid, t.oid, t.oid), t.oid, t.series, "The same, in steps of the third.",
				fmt.Sprintf("generate_series(9::%s, 0, -4)", t.name), "9\n5\n1"))
	}
	const subscriptsDoc = "The subscripts of one dimension of an array, in reverse if asked."
	register(sets,
		setOf("unnest", sig(AnyArray), AnyElement, generate(unnest), "The elements of an array.", "unnest(ARRAY['a', 'b'])", "a\nb"),
		setOf("generate_subscripts", sig(AnyArray, tInt4), tInt4, generate(subscripts), subscriptsDoc,
			"generate_subscripts(ARRAY['a', 'b'], 1)", "1\n2"),
		setOf("generate_subscripts", sig(AnyArray, tInt4, tBool), tInt4, generate(subscripts), subscriptsDoc,
			"generate_subscripts(ARRAY['a', 'b'], 1, true)", "2\n1"),
	)
}

// intSeries owns its loop, because it makes the rows of most generated tables.
type intSeries struct {
	next, stop, step int64
	wrapped          bool
}

func (s *intSeries) Start(args []types.Datum) error {
	*s = intSeries{next: args[0].Int, stop: args[1].Int, step: 1}
	if len(args) > 2 {
		s.step = args[2].Int
	}
	if s.step == 0 {
		return errZeroStep
	}
	return nil
}

func (s *intSeries) Next(out []*vector.Vector, at, n int) (int, error) {
	for made := range n {
		if s.wrapped || s.step > 0 && s.next > s.stop || s.step < 0 && s.next < s.stop {
			return made, nil
		}
		out[0].Ints[at+made], out[0].Nulls[at+made] = s.next, false
		s.wrapped = (s.next+s.step < s.next) != (s.step < 0)
		s.next += s.step
	}
	return n, nil
}

func numericSeries(_ *Call, args []types.Datum) (nextRow, error) {
	for k, arg := range args {
		what := [...]string{"start value", "stop value", "step size"}[k]
		if numeric.IsNaN(arg.Bytes) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "%s cannot be NaN", what)
		} else if numeric.IsInf(arg.Bytes) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "%s cannot be infinity", what)
		}
	}
	step := numeric.AppendInt(nil, 1)
	if len(args) > 2 {
		step = args[2].Bytes
	}
	if numeric.Sign(step) == 0 {
		return nil, errZeroStep
	}
	var current []byte
	next, stop := append([]byte(nil), args[0].Bytes...), args[1].Bytes
	return func(row []types.Datum) (_ bool, err error) {
		if numeric.Compare(next, stop)*numeric.Sign(step) > 0 {
			return false, nil
		}
		current, next = next, current
		row[0] = types.Datum{Bytes: current}
		next, err = numeric.Add(next[:0], current, step)
		return true, err
	}, nil
}

// indexed is the set of n values that at gives for 0 to n-1.
func indexed(n int, at func(int) types.Datum) nextRow {
	i := 0
	return func(row []types.Datum) (bool, error) {
		if i >= n {
			return false, nil
		}
		row[0] = at(i)
		i++
		return true, nil
	}
}

func unnest(_ *Call, args []types.Datum) (nextRow, error) {
	a := types.Array(args[0].Bytes)
	return indexed(a.Len(), a.At), nil
}

func subscripts(_ *Call, args []types.Datum) (nextRow, error) {
	dim, _ := dimension(args[0].Bytes, args[1].Int)
	first, step := int64(dim.Lower), int64(1)
	if len(args) > 2 && args[2].Int != 0 {
		first, step = int64(dim.Upper()), -1
	}
	return indexed(int(dim.Len), func(i int) types.Datum { return types.Datum{Int: first + step*int64(i)} }), nil
}

// dimension returns an array's k-th dimension, counted from 1, or errNull.
func dimension(a types.Array, k int64) (types.Dim, error) {
	if k < 1 || k > int64(a.NDims()) {
		return types.Dim{}, errNull
	}
	return a.Dim(int(k - 1)), nil
}
