package function

import (
	"cmp"
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

const bucketDoc = "Which of so many equal buckets between two bounds the value is in: 0 before them, and one more than their number after."

// bucket is width_bucket for either type. Inside is for a value between the bounds.
func bucket(args []types.Datum, compare func(a, b types.Datum) int, class func(types.Datum) (nan, inf bool), inside func() (int64, error)) (int64, error) {
	complain := func(message string) (int64, error) {
		return 0, pgerr.New(pgerr.InvalidArgumentForWidthBucket, "%s", message)
	}
	xNaN, _ := class(args[0])
	lowNaN, lowInf := class(args[1])
	highNaN, highInf := class(args[2])
	direction, count := compare(args[2], args[1]), args[3].Int
	switch {
	case count <= 0:
		return complain("count must be greater than zero")
	case xNaN || lowNaN || highNaN:
		return complain("operand, lower bound, and upper bound cannot be NaN")
	case lowInf || highInf:
		return complain("lower and upper bounds must be finite")
	case direction == 0:
		return complain("lower bound cannot equal upper bound")
	case direction*compare(args[0], args[1]) < 0:
		return 0, nil
	case direction*compare(args[0], args[2]) >= 0:
		return integer.fit(count + 1)
	}
	n, err := inside()
	return n + 1, err
}

func numericBucket(*Call) rowFunc {
	compare := types.Comparer(tNumeric.Type())
	class := func(d types.Datum) (bool, bool) { return numeric.IsNaN(d.Bytes), numeric.IsInf(d.Bytes) }
	var c calculator
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		n, err := bucket(args, compare, class, func() (int64, error) {
			c.reset()
			offset, width := c.do(numeric.Sub, args[0].Bytes, args[1].Bytes), c.do(numeric.Sub, args[2].Bytes, args[1].Bytes)
			n, _ := numeric.Int64(c.do(numeric.DivTrunc, c.do(numeric.Mul, offset, c.int(args[3].Int)), width))
			return n, c.err
		})
		return types.Datum{Int: n}, buf, err
	}
}

func floatBucket(*Call) rowFunc {
	compare := func(a, b types.Datum) int { return cmp.Compare(a.Float, b.Float) }
	class := func(d types.Datum) (bool, bool) { return math.IsNaN(d.Float), math.IsInf(d.Float, 0) }
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		n, err := bucket(args, compare, class, func() (int64, error) {
			x, low, high, count := args[0].Float, args[1].Float, args[2].Float, float64(args[3].Int)
			place := count * (x - low) / (high - low)
			if math.IsInf(place, 0) || math.IsInf(high-low, 0) {
				place = min(count*((x/2-low/2)/(high/2-low/2)), count-1)
			}
			return int64(place), nil
		})
		return types.Datum{Int: n}, buf, err
	}
}
