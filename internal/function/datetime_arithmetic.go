package function

import (
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
	"pghbase/internal/vector"
)

func init() {
	const day, clock = "date '2024-02-28'", "time '23:00'"
	registerBothWays("+", tDate, tInt4, tDate, binary(addDays), "A date some days later.", day, "2", "2024-03-01", true)
	registerBothWays("+", tDate, tInterval, tTimestamp, moveDate(1), "Midnight of a date, moved by an interval.",
		day, "interval '36 hours'", "2024-02-29 12:00:00", false)
	registerBothWays("+", tDate, tTime, tTimestamp, binary(atTime), "A time on a date.", day, clock, "2024-02-28 23:00:00", true)
	registerBothWays("+", tTime, tInterval, tTime, pure2(func(t int64, iv []byte) int64 { return moveTime(t, iv, 1) }),
		"A later time, around the clock.", clock, "interval '3 hours'", "02:00:00", false)
	register(datesTitle,
		operator("-", sig(tDate, tInt4), tDate, binary(func(d, n int64) (int64, error) { return addDays(d, -n) }),
			"A date some days earlier.", day+" - 28", "2024-01-31").monotonic(0),
		operator("-", sig(tDate, tDate), tInt4, binary(daysBetween), "The days between dates.", day+" - date '2024-01-01'", "58").monotonic(0),
		operator("-", sig(tDate, tInterval), tTimestamp, moveDate(-1), "Midnight of a date, moved back by an interval.",
			day+" - interval '1 hour'", "2024-02-27 23:00:00").monotonic(0),
		operator("-", sig(tTime, tInterval), tTime, pure2(func(t int64, iv []byte) int64 { return moveTime(t, iv, -1) }),
			"An earlier time, around the clock.", clock+" - interval '3 hours'", "20:00:00"),
		operator("-", sig(tTime, tTime), tInterval, appendBinary(func(dst []byte, a, b int64) ([]byte, error) {
			return datetime.Interval{Micros: a - b}.Append(dst), nil
		}), "The interval between times.", clock+" - time '21:30'", "01:30:00").monotonic(0),
	)
	for _, t := range timestampTypes {
		registerTimestampArithmetic(t)
	}
}

// registerBothWays adds a commutative operator of unlike types with its operands in either order.
// It rises with the left one if monotonic.
func registerBothWays(symbol string, left, right, ret types.OID, k kernelMaker, doc, a, b, want string, monotonic bool) []*Func {
	swapped := func(c *Call) Kernel {
		kernel, reversed := k(c), make([]*vector.Vector, 2)
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			reversed[0], reversed[1] = args[1], args[0]
			return kernel(out, reversed, sel)
		}
	}
	both := []*Func{
		operator(symbol, sig(left, right), ret, k, doc, a+" "+symbol+" "+b, want),
		operator(symbol, sig(right, left), ret, swapped, doc, b+" "+symbol+" "+a, want),
	}
	if register(datesTitle, both...); monotonic {
		both[0].monotonic(0)
		both[1].monotonic(1)
	}
	return both
}

// Adding months is not monotonic: 30 January 23:00 and 31 January 01:00 both land on the last of February.
func registerTimestampArithmetic(t timestampType) {
	moving := func(sign int) kernelMaker {
		return inZone(t.oid, func(z datetime.Zone) kernelMaker {
			return binary(func(ts int64, iv []byte) (int64, error) { return moveTimestamp(z, ts, iv, sign) })
		})
	}
	early, late := t.literal("2024-01-31 09:00"), t.literal("2024-03-02 10:30")
	for _, f := range registerBothWays("+", t.oid, tInterval, t.oid, moving(1), "A later time. Months and days are counted on the calendar.",
		early, "interval '1 month'", "2024-02-29 09:00:00"+t.suffix, false) {
		t.zoned(f)
	}
	register(datesTitle,
		t.zoned(operator("-", sig(t.oid, tInterval), t.oid, moving(-1), "An earlier time.", early+" - interval '1 day'", "2024-01-30 09:00:00"+t.suffix)),
		operator("-", sig(t.oid, t.oid), tInterval, appendBinary(appendElapsed), "The time elapsed, in days of 24 hours.",
			late+" - "+early, "31 days 01:30:00").monotonic(0),
		t.zoned(scalar("age", sig(t.oid, t.oid), tInterval, inZone(t.oid, func(z datetime.Zone) kernelMaker {
			return appendBinary(func(dst []byte, a, b int64) ([]byte, error) { return appendAge(dst, z, a, b) })
		}), "The difference in years, months and days.", "age("+late+", "+early+")", "1 mon 2 days 01:30:00")),
		scalar("age", sig(t.oid), tInterval, perCall(ageToday), "The same, from the start of today.", "age("+early+") > interval '1 year'", "t").stable(),
	)
	register(sets, t.zoned(setOf("generate_series", sig(t.oid, t.oid, tInterval), t.oid, generate(timestampSeries),
		"The times from the first to the second, in steps of the third.",
		"generate_series("+early+", "+late+", interval '1 month')", "2024-01-31 09:00:00"+t.suffix+"\n2024-02-29 09:00:00"+t.suffix)))
}

func addDays(date, days int64) (int64, error) {
	switch {
	case datetime.IsInfiniteDate(date):
		return date, nil
	case !datetime.ValidDate(date + days):
		return 0, datetime.ErrDateRange
	}
	return date + days, nil
}

func daysBetween(a, b int64) (int64, error) {
	if datetime.IsInfiniteDate(a) || datetime.IsInfiniteDate(b) {
		return 0, fieldOverflow("cannot subtract infinite dates")
	}
	return a - b, nil
}

func atTime(date, clock int64) (int64, error) {
	ts, err := midnightOf(datetime.Zone{}, date)
	if err != nil {
		return 0, err
	}
	return datetime.Zone{}.AddInterval(ts, datetime.Interval{Micros: clock})
}

func moveDate(sign int) kernelMaker {
	return binary(func(date int64, iv []byte) (int64, error) {
		ts, err := midnightOf(datetime.Zone{}, date)
		if err != nil {
			return 0, err
		}
		return moveTimestamp(datetime.Zone{}, ts, iv, sign)
	})
}

func moveTimestamp(z datetime.Zone, ts int64, by []byte, sign int) (_ int64, err error) {
	iv := datetime.IntervalOf(by)
	if sign < 0 {
		if iv, err = iv.Neg(); err != nil {
			return 0, err
		}
	}
	return z.AddInterval(ts, iv)
}

func moveTime(clock int64, by []byte, sign int64) int64 {
	return datetime.FloorMod(clock+sign*(datetime.IntervalOf(by).Micros%datetime.Day), datetime.Day)
}

func appendElapsed(dst []byte, a, b int64) ([]byte, error) {
	if datetime.IsInfinite(a) || datetime.IsInfinite(b) {
		return dst, fieldOverflow("cannot subtract infinite timestamps")
	}
	iv, err := datetime.Interval{Micros: a}.Sub(datetime.Interval{Micros: b})
	iv.Days, iv.Micros = int32(iv.Micros/datetime.Day), iv.Micros%datetime.Day
	return iv.Append(dst), err
}

// appendAge subtracts field by field. A borrowed month is as long as the earlier time's.
func appendAge(dst []byte, z datetime.Zone, a, b int64) ([]byte, error) {
	if datetime.IsInfinite(a) || datetime.IsInfinite(b) {
		return dst, datetime.ErrTimestampRange
	}
	toDate, toClock := datetime.Split(z.Wall(max(a, b)))
	fromDate, fromClock := datetime.Split(z.Wall(min(a, b)))
	toYear, toMonth, toDay := datetime.Civil(toDate)
	year, month, day := datetime.Civil(fromDate)
	months, days, micros := 12*(toYear-year)+toMonth-month, toDay-day, toClock-fromClock
	if micros < 0 {
		days, micros = days-1, micros+datetime.Day
	}
	if days < 0 {
		months, days = months-1, days+datetime.DaysInMonth(year, month)
	}
	if a < b {
		months, days, micros = -months, -days, -micros
	}
	iv, err := datetime.NewInterval(months, days, micros)
	return iv.Append(dst), err
}

func ageToday(c *Call) kernelMaker {
	z := zoneFor(c, c.Args[0].OID)
	return appendUnary(func(dst []byte, ts int64) ([]byte, error) {
		today, _ := datetime.Split(zoneFor(c, tTimestamptz).Wall(c.Env.Now))
		midnight, err := z.At(today, 0)
		if err != nil {
			return dst, err
		}
		return appendAge(dst, z, midnight, ts)
	})
}

func timestampSeries(c *Call, args []types.Datum) (nextRow, error) {
	z, at, stop, step := zoneFor(c, c.Args[0].OID), args[0].Int, args[1].Int, datetime.IntervalOf(args[2].Bytes)
	direction := step.Compare(datetime.Interval{})
	if direction == 0 {
		return nil, errZeroStep
	}
	return func(row []types.Datum) (_ bool, err error) {
		if (direction > 0 && at > stop) || (direction < 0 && at < stop) {
			return false, nil
		}
		row[0] = types.Datum{Int: at}
		at, err = z.AddInterval(at, step)
		return true, err
	}, nil
}
