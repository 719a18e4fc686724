package ranges

import (
	"math"
	"slices"
	"time"

	"pghbase/internal/expr"
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
	"pghbase/internal/vector"
)

// maxInverted bounds the intervals that are searched for one by one.
const maxInverted = 4096

// invert returns the argument that a call is monotonic in, and the values of it
// for which the result can be in the set. That is nil if the call is not one
// whose other arguments are constants.
//
// No function needs an inverse of its own: the argument is an int64, so 64
// evaluations find where the result passes a cut.
func invert(call *expr.Expr, set *Set, scope *expr.Scope) (*expr.Expr, *Set) {
	at := call.Func.Monotonic - 1
	if at < 0 || call.Args[at].Type.Kind() != types.KindInt || set.AllValues() {
		return nil, nil
	}
	f, ok := newCurve(call, at, scope)
	if !ok {
		return nil, nil
	}
	intervals := set.Intervals
	if len(intervals) > maxInverted {
		intervals = []Interval{{intervals[0].Lo, intervals[len(intervals)-1].Hi}}
	}
	preimage := make([]Interval, len(intervals))
	for i, iv := range intervals {
		preimage[i] = f.preimage(set, iv)
	}
	return call.Args[at], NewSet(call.Args[at].Type, false, preimage...)
}

// curve is a call as a function of one of its arguments.
type curve struct {
	call        *expr.Expr
	program     *expr.Program
	input       *vector.Batch
	first, last int64
	zone        *time.Location
}

func newCurve(call *expr.Expr, at int, scope *expr.Scope) (*curve, bool) {
	for i, arg := range call.Args {
		if i != at && arg.Op != expr.Const {
			return nil, false
		}
	}
	t := call.Args[at].Type
	args := slices.Clone(call.Args)
	args[at] = &expr.Expr{Op: expr.Column, Type: t}
	program, err := expr.Compile(call.WithArgs(args), []expr.ColumnID{0}, scope)
	if err != nil {
		return nil, false
	}
	f := &curve{call: call, program: program, input: vector.NewBatch([]types.Type{t}), zone: scope.Env.Zone}
	f.first, f.last = Domain(t)
	return f, f.works(0)
}

func (f *curve) works(x int64) bool {
	_, ok := f.at(x)
	return ok
}

func (f *curve) at(x int64) (types.Datum, bool) {
	f.input.Reset(1)
	f.input.Cols[0].Ints[0] = x
	out, err := f.program.Eval(f.input)
	if err != nil || out.Nulls[0] {
		return types.Null, false
	}
	return out.Get(0), true
}

// crossing returns the least argument whose result is above the cut, or the last
// argument if there is none. The function works at zero, so where it fails it
// has overflowed, towards that end.
func (f *curve) crossing(set *Set, cut Cut) int64 {
	lo, hi := f.first, f.last
	for lo < hi {
		mid := lo + int64((uint64(hi)-uint64(lo))/2)
		if y, ok := f.at(mid); ok && set.order(cut, Cut{Below, y}) <= 0 || !ok && mid > 0 {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo
}

// preimage leaves an end open that reaches an overflow or the end of the domain,
// for the infinities beyond.
func (f *curve) preimage(set *Set, iv Interval) Interval {
	result := everything
	if iv.Lo.Bounded() {
		x := f.crossing(set, iv.Lo)
		if margin := f.margin(x); x > f.first+margin && f.works(x-1) {
			result.Lo = Cut{Below, types.Datum{Int: x - margin}}
		}
	}
	if iv.Hi.Bounded() {
		x := f.crossing(set, iv.Hi)
		if margin := f.margin(x); x < f.last-margin && f.works(x) {
			result.Hi = Cut{Below, types.Datum{Int: x + margin}}
		}
	}
	return result
}

// margin is how far from x the function may dip because clocks were changed.
func (f *curve) margin(x int64) int64 {
	arg, result := f.input.Cols[0].Type.OID, f.call.Type.OID
	if arg != types.Timestamptz && (arg != types.Timestamp || result != types.Timestamptz) {
		return 0
	}
	if f.call.Func.Name == "timezone" || len(f.call.Args) > 2 {
		return greatestShift // an argument may name a zone other than the session's
	}
	margin := ZoneMargin(f.zone, x)
	if y, ok := f.at(x); ok && result == types.Timestamptz {
		margin = max(margin, ZoneMargin(f.zone, y.Int))
	}
	return margin
}

// greatestShift exceeds any change of a zone's offset: some have moved by a whole day.
const greatestShift = 2 * datetime.Day

// ZoneMargin returns by how many microseconds wall-clock order and the order of
// instants may disagree around a timestamp: none, unless clocks change near it.
func ZoneMargin(zone *time.Location, timestamp int64) int64 {
	seconds := timestamp/datetime.Second - datetime.UnixEpoch/datetime.Second
	around := time.Duration(greatestShift) * time.Microsecond
	from := time.Unix(seconds, 0).Add(-around).In(zone)
	if _, end := from.ZoneBounds(); end.IsZero() || end.Sub(from) > 2*around {
		return 0
	}
	return greatestShift
}

// Domain returns the first and last finite value of a type of KindInt.
func Domain(t types.Type) (first, last int64) {
	const firstDay, dateEnd, timestampEnd = -2451545, 2145031949, 106751983
	switch t.OID {
	case types.Bool:
		return 0, 1
	case types.Int2:
		return math.MinInt16, math.MaxInt16
	case types.Int4:
		return math.MinInt32, math.MaxInt32
	case types.Date:
		return firstDay, dateEnd - 1
	case types.Time:
		return 0, datetime.Day
	case types.Timestamp, types.Timestamptz:
		return firstDay * datetime.Day, timestampEnd*datetime.Day - 1
	}
	return math.MinInt64, math.MaxInt64
}
