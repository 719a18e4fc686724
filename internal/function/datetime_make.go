package function

import (
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/datetime"
)

func init() {
	fields := sig(tInt4, tInt4, tInt4, tInt4, tInt4, tFloat8)
	const example = "(2024, 2, 29, 13, 47, 1.5"
	register(datesTitle,
		scalar("make_date", fields[:3], tDate, ternary(makeDate), "The date of a year, month and day. A negative year is BC.",
			"make_date(2024, 2, 29)", "2024-02-29"),
		scalar("make_time", fields[3:], tTime, ternary(makeTime), "The time of an hour, minute and second.", "make_time(13, 47, 1.5)", "13:47:01.5"),
		scalar("make_timestamp", fields, tTimestamp, rowwise(makeTimestamp), "The timestamp with these fields.",
			"make_timestamp"+example+")", "2024-02-29 13:47:01.5"),
		scalar("make_timestamptz", fields, tTimestamptz, rowwise(makeTimestamp), "The same, in the session's zone.",
			"make_timestamptz"+example+")", "2024-02-29 13:47:01.5+00").stable(),
		scalar("make_timestamptz", append(fields[:6:6], tText), tTimestamptz, rowwise(makeTimestamp), "The same, in a given zone.",
			"make_timestamptz"+example+", 'Asia/Tokyo')", "2024-02-29 04:47:01.5+00").stable(),
		scalar("to_timestamp", sig(tFloat8), tTimestamptz, unary(fromUnixSeconds), "The instant some seconds after 1970 began.",
			"to_timestamp(1700000000.5)", "2023-11-14 22:13:20.5+00").monotonic(0),
	)
}

func makeDate(year, month, day int64) (int64, error) {
	astronomical := year + truth(year < 0)
	if year == 0 || month < 1 || month > 12 || day < 1 || day > datetime.DaysInMonth(astronomical, month) {
		return 0, fieldOverflow("date field value out of range: %d-%02d-%02d", year, month, day)
	}
	if date := datetime.DateOf(astronomical, month, day); datetime.ValidDate(date) {
		return date, nil
	}
	return 0, fieldOverflow("date out of range: %d-%02d-%02d", year, month, day)
}

func makeTime(hour, minute int64, second float64) (int64, error) {
	micros := math.RoundToEven(second * datetime.Second)
	clock := datetime.Clock(hour, minute, 0) + int64(micros)
	if uint64(hour) > 24 || uint64(minute) > 59 || !(micros >= 0 && micros <= datetime.Minute) || clock > datetime.Day {
		return 0, fieldOverflow("time field value out of range: %d:%02d:%02.6g", hour, minute, second)
	}
	return clock, nil
}

func makeTimestamp(c *Call) rowFunc {
	z, zone := zoneFor(c, c.Ret.OID), remember(zoneOrOffset)
	return func(buf []byte, args []types.Datum) (d types.Datum, _ []byte, err error) {
		date, err := makeDate(args[0].Int, args[1].Int, args[2].Int)
		if err != nil {
			return d, buf, err
		}
		clock, err := makeTime(args[3].Int, args[4].Int, args[5].Float)
		if err == nil && len(args) > 6 {
			z, err = zone(args[6].Bytes)
		}
		if err == nil {
			d.Int, err = z.At(date, clock)
		}
		return d, buf, err
	}
}

// zoneOrOffset takes +02 as east of UTC, where AT TIME ZONE takes it as west.
func zoneOrOffset(name []byte) (datetime.Zone, error) {
	if ascii.IsDigit(ascii.Peek(name)) {
		return datetime.Zone{}, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	switch z, err := datetime.ParseOffset(name); {
	case err == nil:
		return z, nil
	case pgerr.Is(err, pgerr.InvalidTimeZoneDisplacement):
		return z, pgerr.New(pgerr.InvalidParameterValue, `numeric time zone "%s" out of range`, name)
	}
	return datetime.FindZone(name)
}

func fromUnixSeconds(seconds float64) (int64, error) {
	micros := math.RoundToEven((seconds + datetime.UnixEpoch/datetime.Second) * datetime.Second)
	switch {
	case math.IsNaN(seconds):
		return 0, fieldOverflow("timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return datetime.Infinity, nil
	case math.IsInf(seconds, -1):
		return datetime.NegInfinity, nil
	case math.Abs(micros) >= math.MaxInt64 || !datetime.ValidTimestamp(int64(micros)):
		return 0, fieldOverflow(`timestamp out of range: "%.6g"`, seconds)
	}
	return int64(micros), nil
}
