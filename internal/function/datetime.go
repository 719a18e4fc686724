package function

import (
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
)

const datesTitle = "Dates and times"

// timestampType is timestamp or timestamptz. Most functions treat the first as the second in UTC.
type timestampType struct {
	oid types.OID
	// suffix ends a value's text in the examples.
	suffix string
}

var timestampTypes = []timestampType{{tTimestamp, ""}, {tTimestamptz, "+00"}}

func (t timestampType) literal(text string) string { return t.oid.Name() + " '" + text + "'" }

// zoned marks a function of timestamptz as depending on the session's zone.
func (t timestampType) zoned(f *Func) *Func {
	if t.oid == tTimestamptz {
		return f.stable()
	}
	return f
}

// zoneFor returns the zone on whose clocks values of a type are read.
func zoneFor(c *Call, oid types.OID) datetime.Zone {
	if oid == tTimestamptz {
		return c.Env.Reader().Zone
	}
	return datetime.Zone{}
}

func inZone(oid types.OID, choose func(datetime.Zone) kernelMaker) kernelMaker {
	return perCall(func(c *Call) kernelMaker { return choose(zoneFor(c, oid)) })
}

func fieldOverflow(format string, args ...any) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, format, args...)
}

func init() {
	start := constant(func(c *Call) types.Datum { return types.Datum{Int: c.Env.Now} })
	statement := constant(func(c *Call) types.Datum { return types.Datum{Int: c.Env.StatementStart} })
	clock := constant(func(*Call) types.Datum { return types.Datum{Int: types.FromTime(time.Now())} })
	const finiteDoc = "Whether the value is not an infinity."
	register(datesTitle,
		scalar("now", nil, tTimestamptz, start, "When the transaction started.", "now() <= clock_timestamp()", "t").stable(),
		scalar("transaction_timestamp", nil, tTimestamptz, start, "The same as now.", "transaction_timestamp() = now()", "t").stable(),
		scalar("statement_timestamp", nil, tTimestamptz, statement, "When the statement started.", "statement_timestamp() >= now()", "t").stable(),
		scalar("clock_timestamp", nil, tTimestamptz, clock, "The time at this moment.", "clock_timestamp() >= now()", "t").volatile(),
		scalar("isfinite", sig(tDate), tBool, pure(func(d int64) int64 { return truth(!datetime.IsInfiniteDate(d)) }),
			finiteDoc, "isfinite(date 'infinity')", "f"),
		scalar("isfinite", sig(tInterval), tBool, pure(func([]byte) int64 { return 1 }), finiteDoc, "isfinite(interval '1 day')", "t"),
	)
	for _, t := range timestampTypes {
		register(datesTitle, scalar("isfinite", sig(t.oid), tBool, pure(func(ts int64) int64 { return truth(!datetime.IsInfinite(ts)) }),
			finiteDoc, "isfinite("+t.literal("-infinity")+")", "f"))
	}
	registerZoneConversions()
	registerTimeCasts()
}

func registerZoneConversions() {
	for _, way := range []struct {
		from, to           types.OID
		convert            func(datetime.Zone, int64) (int64, error)
		doc, example, want string
	}{
		{tTimestamptz, tTimestamp, datetime.Zone.ToWall, "AT TIME ZONE: what the zone's clocks show at an instant.",
			"timestamptz '2024-07-01 12:00+00'", "2024-07-01 14:00:00"},
		{tTimestamp, tTimestamptz, datetime.Zone.FromWall, "AT TIME ZONE: the instant at which the zone's clocks show a time.",
			"timestamp '2024-07-01 12:00'", "2024-07-01 10:00:00+00"},
	} {
		by := func(find func([]byte) (datetime.Zone, error)) kernelMaker {
			return perCall(func(*Call) kernelMaker {
				find := remember(find)
				return binary(func(name []byte, ts int64) (int64, error) {
					zone, err := find(name)
					if err != nil && !datetime.IsInfinite(ts) {
						return 0, err
					}
					return way.convert(zone, ts)
				})
			})
		}
		register(datesTitle,
			scalar("timezone", sig(tText, way.from), way.to, by(datetime.FindZone), way.doc,
				"timezone('Europe/Paris', "+way.example+")", way.want).monotonic(1),
			scalar("timezone", sig(tInterval, way.from), way.to, by(intervalZone), way.doc,
				"timezone(interval '2 hours', "+way.example+")", way.want).monotonic(1))
	}
}

func intervalZone(b []byte) (datetime.Zone, error) {
	iv := datetime.IntervalOf(b)
	if iv.Months != 0 || iv.Days != 0 {
		return datetime.Zone{}, pgerr.New(pgerr.InvalidParameterValue, `interval time zone "%s" must not include months or days`, iv.AppendText(nil))
	}
	if seconds := iv.Micros / datetime.Second; seconds == int64(int32(seconds)) {
		return datetime.FixedZone(seconds), nil
	}
	return datetime.Zone{}, datetime.ErrTimestampRange
}

func registerTimeCasts() {
	for _, t := range timestampTypes {
		cast := func(from, to types.OID, how Coercion, f func(datetime.Zone, int64) (int64, error)) *Func {
			return t.zoned(registerCast(from, to, how, inZone(t.oid, func(z datetime.Zone) kernelMaker {
				return unary(func(n int64) (int64, error) { return f(z, n) })
			})))
		}
		cast(tDate, t.oid, Implicit, midnightOf).monotonic(0)
		cast(t.oid, tDate, Assignment, dateOfTimestamp).monotonic(0)
		cast(t.oid, tTime, Assignment, timeOfTimestamp)
		if t.oid == tTimestamptz {
			cast(tTimestamp, t.oid, Implicit, datetime.Zone.FromWall).monotonic(0)
			cast(t.oid, tTimestamp, Assignment, datetime.Zone.ToWall).monotonic(0)
		}
	}
	registerCast(tTime, tInterval, Implicit, appendPure(func(dst []byte, clock int64) []byte {
		return datetime.Interval{Micros: clock}.Append(dst)
	})).monotonic(0)
	registerCast(tInterval, tTime, Assignment, pure(func(iv []byte) int64 { return moveTime(0, iv, 1) }))
	for _, oid := range sig(tTime, tTimestamp, tTimestamptz, tInterval) {
		registerModifier(oid, rowwise(func(c *Call) rowFunc {
			return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
				return c.Ret.Fit(buf, args[0], false)
			}
		}))
	}
}

func midnightOf(z datetime.Zone, date int64) (int64, error) {
	switch date {
	case datetime.DateInfinity:
		return datetime.Infinity, nil
	case datetime.DateNegInfinity:
		return datetime.NegInfinity, nil
	}
	ts, err := z.At(date, 0)
	if err != nil {
		return 0, fieldOverflow("date out of range for timestamp")
	}
	return ts, nil
}

func dateOfTimestamp(z datetime.Zone, ts int64) (int64, error) {
	switch ts {
	case datetime.Infinity:
		return datetime.DateInfinity, nil
	case datetime.NegInfinity:
		return datetime.DateNegInfinity, nil
	}
	date, _ := datetime.Split(z.Wall(ts))
	return date, types.CheckTimeRange(tDate, date)
}

func timeOfTimestamp(z datetime.Zone, ts int64) (int64, error) {
	if datetime.IsInfinite(ts) {
		return 0, errNull
	}
	_, clock := datetime.Split(z.Wall(ts))
	return clock, nil
}
