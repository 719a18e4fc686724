package function

import (
	"fmt"
	"slices"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

func init() {
	for _, t := range orderedTypes {
		if slices.Contains(sig(tBool, types.Name, tBytea, types.UUID, types.JSONB, types.Record, types.Char), t.oid) {
			continue // PostgreSQL compares these, but has no min or max for them.
		}
		from := fmt.Sprintf("(x) FROM (VALUES (%s), (%s)) AS t(x)", t.literal(t.low), t.literal(t.high))
		register(aggregates,
			aggregate("min", sig(t.oid), t.oid, extreme(-1), "Least of the values.", "SELECT min"+from, t.low),
			aggregate("max", sig(t.oid), t.oid, extreme(1), "Greatest of the values.", "SELECT max"+from, t.high))
	}
	and, or := func(a, b int64) int64 { return a & b }, func(a, b int64) int64 { return a | b }
	register(aggregates,
		aggregate("bool_and", sig(tBool), tBool, foldInts(and), "Whether all the values are true.", over("bool_and(x > 1)", "int4"), "f"),
		aggregate("every", sig(tBool), tBool, foldInts(and), "The same as bool_and.", over("every(x > 0)", "int4"), "t"),
		aggregate("bool_or", sig(tBool), tBool, foldInts(or), "Whether any value is true.", over("bool_or(x > 1)", "int4"), "t"))
	for _, t := range intTypes {
		register(aggregates,
			aggregate("bit_and", sig(t.oid), t.oid, foldInts(and), "Bitwise AND of the values.", over("bit_and(x)", t.name), "0"),
			aggregate("bit_or", sig(t.oid), t.oid, foldInts(or), "Bitwise OR of the values.", over("bit_or(x)", t.name), "7"),
			aggregate("bit_xor", sig(t.oid), t.oid, foldInts(func(a, b int64) int64 { return a ^ b }),
				"Bitwise exclusive OR of the values.", over("bit_xor(x)", t.name), "5"))
	}
}

// foldInts combines integers with an associative function.
func foldInts(f func(a, b int64) int64) func(*Call) Accumulator {
	take := func(s *intState, n int64) {
		if s.some {
			n = f(s.value, n)
		}
		s.value, s.some = n, true
	}
	return func(*Call) Accumulator {
		return &reducer[intState]{
			addBatch: func(states []intState, groups []int32, args []*vector.Vector, sel []int32) error {
				for _, i := range sel {
					take(&states[groups[i]], args[0].Ints[i])
				}
				return nil
			},
			merge: func(into, from *intState) error {
				if from.some {
					take(into, from.value)
				}
				return nil
			},
			result: func(buf []byte, s *intState) (types.Datum, []byte, error) { return s.datum(buf) },
		}
	}
}

// extremeInt owns its loop. Reversing all bits reverses the order, which makes min of max.
func extremeInt(sign int) Accumulator {
	flip := int64(sign) >> 1
	r := foldInts(func(a, b int64) int64 { return max(a^flip, b^flip) ^ flip })(nil).(*reducer[intState])
	r.addBatch = func(states []intState, groups []int32, args []*vector.Vector, sel []int32) error {
		x := args[0].Ints
		for _, i := range sel {
			if s := &states[groups[i]]; !s.some || x[i]^flip > s.value^flip {
				s.value, s.some = x[i], true
			}
		}
		return nil
	}
	return r
}

// extremeState is the best value so far, in memory of its own.
type extremeState struct {
	value types.Datum
	some  bool
}

// extreme is max, or with a sign of -1 min.
func extreme(sign int) func(*Call) Accumulator {
	return func(c *Call) Accumulator {
		if c.Ret.Kind() == types.KindInt {
			return extremeInt(sign)
		}
		compare := types.Comparer(c.Ret)
		// Of equal values that print differently, such as 1.0 and 1.00, PostgreSQL keeps
		// the later, except for char(n).
		margin := int(truth(c.Ret.OID == types.Bpchar))
		take := func(s *extremeState, d types.Datum) {
			if !s.some || sign*compare(d, s.value) >= margin {
				d.Bytes = append(s.value.Bytes[:0], d.Bytes...)
				s.value, s.some = d, true
			}
		}
		return &reducer[extremeState]{
			add: func(s *extremeState, args []*vector.Vector, i int32) error {
				take(s, args[0].Get(int(i)))
				return nil
			},
			merge: func(into, from *extremeState) error {
				if from.some {
					take(into, from.value)
				}
				return nil
			},
			result: func(buf []byte, s *extremeState) (types.Datum, []byte, error) {
				if !s.some {
					return types.Null, buf, nil
				}
				return s.value, buf, nil
			},
			size: func(s *extremeState) int { return cap(s.value.Bytes) },
		}
	}
}
