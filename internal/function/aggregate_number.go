package function

import (
	"math"

	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
	"pghbase/internal/vector"
)

const aggregates = "Aggregates"

// over is the example that applies an aggregate to a column x of three values and a null.
func over(call, cast string) string {
	return "SELECT " + call + " FROM unnest('{1,2,NULL,6}'::" + cast + "[]) AS x"
}

func init() {
	const sumDoc, avgDoc = "Sum of the values.", "Mean of the values."
	register(aggregates,
		aggregate("count", sig(), tInt8, countRows, "Number of rows, written count(*).", over("count(*)", "int4"), "4"),
		aggregate("count", sig(Any), tInt8, countRows, "Number of values that are not null.", over("count(x)", "int4"), "3").takesPending(),
		aggregate("sum", sig(tInt2), tInt8, sumSmallInts, sumDoc, over("sum(x)", "int2"), "9"),
		aggregate("sum", sig(tInt4), tInt8, sumSmallInts, sumDoc, over("sum(x)", "int4"), "9"),
		aggregate("sum", sig(tInt8), tNumeric, exactTotal(false), sumDoc, over("sum(x)", "int8"), "9"),
		aggregate("sum", sig(tNumeric), tNumeric, exactTotal(false), sumDoc, over("sum(x)", "numeric"), "9").takesPending(),
		aggregate("sum", sig(tFloat4), tFloat4, floatTotal(false), sumDoc, over("sum(x)", "float4"), "9"),
		aggregate("sum", sig(tFloat8), tFloat8, floatTotal(false), sumDoc, over("sum(x)", "float8"), "9"),
	)
	for _, t := range numberTypes {
		if t.exact {
			register(aggregates, aggregate("avg", sig(t.oid), tNumeric, exactTotal(true), avgDoc, over("avg(x)", t.name), "3.0000000000000000").takesPending())
		} else {
			register(aggregates, aggregate("avg", sig(t.oid), tFloat8, floatTotal(true), avgDoc, over("avg(x)", t.name), "3"))
		}
	}
}

var numberTypes = []struct {
	oid   types.OID
	name  string
	exact bool
}{
	{tInt2, "int2", true}, {tInt4, "int4", true}, {tInt8, "int8", true}, {tNumeric, "numeric", true},
	{tFloat4, "float4", false}, {tFloat8, "float8", false},
}

func countRows(*Call) Accumulator {
	return &reducer[int64]{
		addBatch: func(counts []int64, groups []int32, _ []*vector.Vector, sel []int32) error {
			if len(counts) == 1 {
				counts[0] += int64(len(sel))
				return nil
			}
			for _, i := range sel {
				counts[groups[i]]++
			}
			return nil
		},
		merge:  func(into, from *int64) error { *into += *from; return nil },
		result: func(buf []byte, n *int64) (types.Datum, []byte, error) { return types.Datum{Int: *n}, buf, nil },
	}
}

// intState is an integer, or nothing before the first row.
type intState struct {
	value int64
	some  bool
}

func (s *intState) datum(buf []byte) (types.Datum, []byte, error) {
	return types.Datum{Null: !s.some, Int: s.value}, buf, nil
}

// add reports whether the sum has overflowed.
func (s *intState) add(n int64) bool {
	sum := s.value + n
	overflow := (s.value^sum)&(n^sum) < 0
	s.value, s.some = sum, true
	return overflow
}

func sumSmallInts(*Call) Accumulator {
	return &reducer[intState]{
		addBatch: func(sums []intState, groups []int32, args []*vector.Vector, sel []int32) error {
			x := args[0].Ints
			for _, i := range sel {
				if sums[groups[i]].add(x[i]) {
					return bigint.outOfRange
				}
			}
			return nil
		},
		merge: func(into, from *intState) error {
			if from.some && into.add(from.value) {
				return bigint.outOfRange
			}
			return nil
		},
		result: func(buf []byte, s *intState) (types.Datum, []byte, error) { return s.datum(buf) },
	}
}

type exactState struct {
	sum   numeric.Sum
	count int64
}

func addExact(states []exactState, groups []int32, args []*vector.Vector, sel []int32) error {
	x := args[0]
	units, scale := x.Scaled()
	if x.Type.Kind() == types.KindInt {
		units = x.Ints
	}
	if units == nil {
		x.Expand(sel)
		for _, i := range sel {
			s := &states[groups[i]]
			s.count++
			s.sum.Add(x.Bytes[i])
		}
		return nil
	}
	for _, i := range sel {
		s := &states[groups[i]]
		if s.count++; !s.sum.TryAdd(units[i], scale) {
			s.sum.AddScaled(units[i], scale)
		}
	}
	return nil
}

// exactTotal is the sum or the mean of integers or numerics.
func exactTotal(mean bool) func(*Call) Accumulator {
	return func(*Call) Accumulator {
		return &reducer[exactState]{
			addBatch: addExact,
			merge: func(into, from *exactState) error {
				into.sum.Merge(&from.sum)
				into.count += from.count
				return nil
			},
			result: func(buf []byte, s *exactState) (types.Datum, []byte, error) {
				switch {
				case s.count == 0:
					return types.Null, buf, nil
				case mean:
					return built(s.sum.Average(buf, s.count))
				}
				return built(s.sum.Append(buf))
			},
		}
	}
}

type floatState struct {
	sum   float64
	count int64
}

// add adds the total of count values, in single precision if asked.
func (s *floatState) add(x float64, count int64, single bool) error {
	sum := s.sum + x
	if s.count == 0 {
		sum = x // which keeps the sign of a zero
	} else if single {
		sum = float64(float32(sum))
	}
	if math.IsInf(sum, 0) && !math.IsInf(s.sum, 0) && !math.IsInf(x, 0) {
		return errFloatOverflow
	}
	s.sum, s.count = sum, s.count+count
	return nil
}

// floatTotal is the sum or the mean of floats.
func floatTotal(mean bool) func(*Call) Accumulator {
	return func(c *Call) Accumulator {
		single := c.Ret.OID == tFloat4
		return &reducer[floatState]{
			addBatch: func(states []floatState, groups []int32, args []*vector.Vector, sel []int32) error {
				for _, i := range sel {
					if err := states[groups[i]].add(args[0].Floats[i], 1, single); err != nil {
						return err
					}
				}
				return nil
			},
			merge: func(into, from *floatState) error {
				if from.count == 0 {
					return nil
				}
				return into.add(from.sum, from.count, single)
			},
			result: func(buf []byte, s *floatState) (types.Datum, []byte, error) {
				d := types.Datum{Null: s.count == 0, Float: s.sum}
				if mean {
					d.Float = (0 + d.Float) / float64(s.count)
				}
				return d, buf, nil
			},
		}
	}
}
