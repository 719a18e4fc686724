package function

import (
	"fmt"
	"math"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
	"pghbase/internal/vector"
)

func init() {
	const tIntervalArray types.OID = 1187
	const between, among = "The value that far along, between two if need be.", "The first value that is at least that far along."
	const several = "The same for each of several fractions."
	within := func(name string, args []types.OID, ret types.OID, pick picker, doc, direct, order, want string) *Func {
		f := aggregate(name, args, ret, orderedSet(pick), doc, over(name+"("+direct+") WITHIN GROUP (ORDER BY "+order+")", "int4"), want)
		f.OrderedSet = true
		return f
	}
	const hours, quartiles = "x * interval '1 hour'", "ARRAY[0.25, 0.75]"
	register(statistics,
		within("percentile_cont", sig(tFloat8, tFloat8), tFloat8, percentiles(floatBetween), between, "0.75", "x", "4"),
		within("percentile_cont", sig(tFloat8Array, tFloat8), tFloat8Array, percentiles(floatBetween), several, quartiles, "x", "{1.5,4}"),
		within("percentile_cont", sig(tFloat8, tInterval), tInterval, percentiles(intervalBetween), between, "0.25", hours, "01:30:00"),
		within("percentile_cont", sig(tFloat8Array, tInterval), tIntervalArray, percentiles(intervalBetween), several, quartiles, hours, "{01:30:00,04:00:00}"),
		within("percentile_disc", sig(tFloat8, AnyElement), AnyElement, percentiles(nil), among, "0.5", "x", "2"),
		within("percentile_disc", sig(tFloat8Array, AnyElement), AnyArray, percentiles(nil), several, quartiles, "x", "{1,6}"),
		within("mode", sig(AnyElement), AnyElement, mostFrequent, "The most frequent value, or the first of those.", "", "x % 2", "0"),
	)
}

// picker computes an ordered-set aggregate from its direct argument and its values, of which there are some.
type picker func(c *Call, buf []byte, direct types.Datum, sorted types.Array) (types.Datum, []byte, error)

type orderedValues struct {
	collection
	direct types.Datum
}

func orderedSet(pick picker) func(*Call) Accumulator {
	return func(c *Call) Accumulator {
		last := len(c.Args) - 1
		values := collector(c.Args[last])
		keepDirect := func(s *orderedValues, d types.Datum) {
			if s.rows == 0 {
				s.direct, s.direct.Bytes = d, append([]byte(nil), d.Bytes...)
			}
		}
		var sorted []byte
		return &reducer[orderedValues]{
			add: func(s *orderedValues, args []*vector.Vector, i int32) error {
				keepDirect(s, args[0].Get(int(i)))
				return s.add(c.Args[last], args[last].Get(int(i)))
			},
			merge: func(into, from *orderedValues) error {
				keepDirect(into, from.direct)
				return values.merge(&into.collection, &from.collection)
			},
			result: func(buf []byte, s *orderedValues) (_ types.Datum, _ []byte, err error) {
				if sorted, err = s.builder.Append(sorted[:0]); err != nil || s.rows == 0 {
					return types.Null, buf, err
				}
				return pick(c, buf, s.direct, sorted)
			},
			size: func(s *orderedValues) int { return s.builder.Footprint() },
		}
	}
}

// interpolator gives the value that is a share of the way from low to high.
type interpolator func(low, high types.Datum, share float64) (types.Datum, error)

func floatBetween(low, high types.Datum, share float64) (types.Datum, error) {
	return types.Datum{Float: low.Float + share*(high.Float-low.Float)}, nil
}

func intervalBetween(low, high types.Datum, share float64) (types.Datum, error) {
	start := datetime.IntervalOf(low.Bytes)
	iv, err := datetime.IntervalOf(high.Bytes).Sub(start)
	if err == nil {
		iv, err = iv.Mul(share)
	}
	if err == nil {
		iv, err = iv.Add(start)
	}
	return types.Datum{Bytes: iv.Append(nil)}, err
}

// percentiles picks by one fraction or an array of them. With no interpolator it picks among the values.
func percentiles(between interpolator) picker {
	return func(c *Call, buf []byte, direct types.Datum, sorted types.Array) (types.Datum, []byte, error) {
		if c.Args[0].OID == tFloat8 {
			d, err := percentile(sorted, direct, between)
			return d, buf, err
		}
		var b types.ArrayBuilder
		b.Reset(c.Args[1])
		fractions := types.Array(direct.Bytes)
		for i := range fractions.Len() {
			d, err := percentile(sorted, fractions.At(i), between)
			if err != nil {
				return built(buf, err)
			}
			b.Add(d)
		}
		return built(b.Append(buf, fractions.AppendDims(nil)...))
	}
}

func percentile(sorted types.Array, fraction types.Datum, between interpolator) (types.Datum, error) {
	f, n := fraction.Float, float64(sorted.Len())
	switch {
	case fraction.Null:
		return types.Null, nil
	case !(f >= 0 && f <= 1):
		shown := strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(fmt.Sprintf("%.6g", f))
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %s is not between 0 and 1", shown)
	case between == nil:
		return sorted.At(max(int(math.Ceil(f*n)), 1) - 1), nil
	}
	row, share := math.Modf(f * (n - 1))
	if share == 0 {
		return sorted.At(int(row)), nil
	}
	return between(sorted.At(int(row)), sorted.At(int(row)+1), share)
}

func mostFrequent(c *Call, buf []byte, _ types.Datum, sorted types.Array) (types.Datum, []byte, error) {
	compare := types.Comparer(c.Ret)
	var best, longest, start int
	for i := range sorted.Len() {
		if compare(sorted.At(i), sorted.At(start)) != 0 {
			start = i
		}
		if length := i - start + 1; length > longest {
			best, longest = start, length
		}
	}
	return sorted.At(best), buf, nil
}
