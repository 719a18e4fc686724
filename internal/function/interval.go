package function

import (
	"math"
	"strings"

	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
	"pghbase/internal/vector"
)

func init() {
	const a, b = "interval '1 day 2 hours'", "interval '30 minutes'"
	one := sig(tInterval)
	register(datesTitle,
		operator("+", sig(tInterval, tInterval), tInterval, combiningIntervals(datetime.Interval.Add), "The sum.", a+" + "+b, "1 day 02:30:00"),
		operator("-", sig(tInterval, tInterval), tInterval, combiningIntervals(datetime.Interval.Sub), "The difference.", a+" - "+b, "1 day 01:30:00"),
		operator("-", one, tInterval, changingInterval(datetime.Interval.Neg), "The opposite.", "- "+b, "-00:30:00"),
		operator("/", sig(tInterval, tFloat8), tInterval, scalingInterval(datetime.Interval.Div), "The quotient.", a+" / 2", "13:00:00"),
		scalar("justify_hours", one, tInterval, changingInterval(justifyHours), "Turns each 24 hours into a day.",
			"justify_hours(interval '50 hours')", "2 days 02:00:00"),
		scalar("justify_days", one, tInterval, changingInterval(justifyDays), "Turns each 30 days into a month.",
			"justify_days(interval '35 days')", "1 mon 5 days"),
		scalar("justify_interval", one, tInterval, changingInterval(justifyInterval), "Does both, and gives all fields one sign.",
			"justify_interval(interval '1 mon -1 hour')", "29 days 23:00:00"),
	)
	registerBothWays("*", tInterval, tFloat8, tInterval, scalingInterval(datetime.Interval.Mul), "The product.", a, "1.5", "1 day 15:00:00", false)
	fields, values := sig(tInt4, tInt4, tInt4, tInt4, tInt4, tInt4, tFloat8), strings.Fields("1 2 0 4 5 6 7.5")
	const days = "1 year 2 mons 4 days"
	for n, want := range []string{"00:00:00", "1 year", "1 year 2 mons", "1 year 2 mons", days, days + " 05:00:00", days + " 05:06:00", days + " 05:06:07.5"} {
		register(datesTitle, scalar("make_interval", fields[:n], tInterval, rowwise(makeInterval),
			"The interval of some years, months, weeks, days, hours, mins and secs.", "make_interval("+strings.Join(values[:n], ", ")+")", want))
	}
	register(aggregates,
		aggregate("sum", one, tInterval, totalIntervals(false), "The sum.", over("sum(x)", "interval"), "00:00:09"),
		aggregate("avg", one, tInterval, totalIntervals(true), "The mean.", over("avg(x)", "interval"), "00:00:03"),
	)
}

func changingInterval(f func(datetime.Interval) (datetime.Interval, error)) kernelMaker {
	return appendUnary(func(dst, a []byte) ([]byte, error) {
		iv, err := f(datetime.IntervalOf(a))
		return iv.Append(dst), err
	})
}

func combiningIntervals(f func(a, b datetime.Interval) (datetime.Interval, error)) kernelMaker {
	return appendBinary(func(dst, a, b []byte) ([]byte, error) {
		iv, err := f(datetime.IntervalOf(a), datetime.IntervalOf(b))
		return iv.Append(dst), err
	})
}

func scalingInterval(f func(datetime.Interval, float64) (datetime.Interval, error)) kernelMaker {
	return appendBinary(func(dst, a []byte, x float64) ([]byte, error) {
		iv, err := f(datetime.IntervalOf(a), x)
		return iv.Append(dst), err
	})
}

// carryUnits moves whole multiples of size from small to large, and leaves both with one sign.
func carryUnits(large, small, size int64) (int64, int64) {
	large, small = large+small/size, small%size
	switch {
	case large > 0 && small < 0:
		return large - 1, small + size
	case large < 0 && small > 0:
		return large + 1, small - size
	}
	return large, small
}

func justifyHours(iv datetime.Interval) (datetime.Interval, error) {
	days, micros := carryUnits(int64(iv.Days), iv.Micros, datetime.Day)
	return datetime.NewInterval(int64(iv.Months), days, micros)
}

func justifyDays(iv datetime.Interval) (datetime.Interval, error) {
	months, days := carryUnits(int64(iv.Months), int64(iv.Days), datetime.DaysPerMonth)
	return datetime.NewInterval(months, days, iv.Micros)
}

func justifyInterval(iv datetime.Interval) (datetime.Interval, error) {
	days, micros := carryUnits(datetime.DaysPerMonth*int64(iv.Months)+int64(iv.Days), iv.Micros, datetime.Day)
	return datetime.NewInterval(days/datetime.DaysPerMonth, days%datetime.DaysPerMonth, micros)
}

func makeInterval(*Call) rowFunc {
	return func(buf []byte, given []types.Datum) (types.Datum, []byte, error) {
		var f [7]types.Datum
		copy(f[:], given)
		seconds := math.RoundToEven(f[6].Float * datetime.Second)
		micros, ok := datetime.MulAdd(60*f[4].Int+f[5].Int, datetime.Minute, int64(seconds))
		if !ok || !(math.Abs(seconds) < math.MaxInt64) {
			return built(buf, datetime.ErrIntervalRange)
		}
		iv, err := datetime.NewInterval(12*f[0].Int+f[1].Int, 7*f[2].Int+f[3].Int, micros)
		return built(iv.Append(buf), err)
	}
}

type intervalTotal struct {
	sum   datetime.Interval
	count int64
}

func (s *intervalTotal) merge(other *intervalTotal) (err error) {
	s.sum, err = s.sum.Add(other.sum)
	s.count += other.count
	return err
}

func totalIntervals(mean bool) func(*Call) Accumulator {
	return func(*Call) Accumulator {
		return &reducer[intervalTotal]{
			add: func(s *intervalTotal, args []*vector.Vector, i int32) error {
				return s.merge(&intervalTotal{datetime.IntervalOf(args[0].Bytes[i]), 1})
			},
			merge: (*intervalTotal).merge,
			result: func(buf []byte, s *intervalTotal) (types.Datum, []byte, error) {
				switch {
				case s.count == 0:
					return types.Null, buf, nil
				case !mean:
					return built(s.sum.Append(buf), nil)
				}
				iv, err := s.sum.Div(float64(s.count))
				return built(iv.Append(buf), err)
			},
		}
	}
}
