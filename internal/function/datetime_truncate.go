package function

import (
	"bytes"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
)

func init() {
	const doc = "The start of the unit, from microseconds to millennium, that a time is in."
	for _, t := range timestampTypes {
		value := t.literal("2024-02-29 13:47")
		register(datesTitle,
			t.zoned(scalar("date_trunc", sig(tText, t.oid), t.oid, perCall(truncating), doc,
				"date_trunc('month', "+value+")", "2024-02-01 00:00:00"+t.suffix)).monotonic(1),
			scalar("date_bin", sig(tInterval, t.oid, t.oid), t.oid, ternary(binStart), "The start of a time's bin, where bins of that length start at the third argument.",
				"date_bin('15 minutes', "+value+", "+t.literal("2000-01-01")+")", "2024-02-29 13:45:00"+t.suffix).monotonic(1))
	}
	register(datesTitle,
		scalar("date_trunc", sig(tText, tTimestamptz, tText), tTimestamptz, perCall(truncatingInZone), "The same, on the calendar of a zone.",
			"date_trunc('day', timestamptz '2024-02-29 13:47+00', 'Asia/Tokyo')", "2024-02-28 15:00:00+00").monotonic(1),
		scalar("date_trunc", sig(tText, tInterval), tInterval, perCall(truncatingInterval), "An interval without its fields below a unit.",
			"date_trunc('hour', interval '2 days 03:40')", "2 days 03:00:00"),
	)
}

func unknownUnit(name []byte, oid types.OID) error {
	return pgerr.New(pgerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, bytes.ToLower(name), oid.Type())
}

func unsupportedUnit(name []byte, oid types.OID) error {
	return pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, bytes.ToLower(name), oid.Type())
}

func truncationUnit(oid types.OID) func([]byte) (datetime.Unit, error) {
	return remember(func(name []byte) (datetime.Unit, error) {
		switch u := datetime.FindUnit(name); {
		case u == 0 || u >= datetime.Epoch:
			return 0, unknownUnit(name, oid)
		case u > datetime.Millennia || (u == datetime.Weeks && oid == tInterval):
			return 0, unsupportedUnit(name, oid)
		default:
			return u, nil
		}
	})
}

func truncating(c *Call) kernelMaker {
	z, unit := zoneFor(c, c.Ret.OID), truncationUnit(c.Ret.OID)
	return binary(func(name []byte, ts int64) (int64, error) {
		u, err := unit(name)
		if err != nil && !datetime.IsInfinite(ts) {
			return 0, err
		}
		return z.Truncate(ts, u)
	})
}

func truncatingInZone(*Call) kernelMaker {
	zone, unit := remember(datetime.FindZone), truncationUnit(tTimestamptz)
	return ternary(func(name []byte, ts int64, place []byte) (int64, error) {
		z, err := zone(place)
		if err != nil && !datetime.IsInfinite(ts) {
			return 0, err
		}
		u, err := unit(name)
		if err != nil && !datetime.IsInfinite(ts) {
			return 0, err
		}
		return z.Truncate(ts, u)
	})
}

func truncatingInterval(*Call) kernelMaker {
	unit := truncationUnit(tInterval)
	return appendBinary(func(dst, name, iv []byte) ([]byte, error) {
		u, err := unit(name)
		if err != nil {
			return dst, err
		}
		return datetime.IntervalOf(iv).Truncate(u).Append(dst), nil
	})
}

func binStart(length []byte, ts, origin int64) (int64, error) {
	iv := datetime.IntervalOf(length)
	stride, fits := datetime.MulAdd(int64(iv.Days), datetime.Day, iv.Micros)
	switch {
	case datetime.IsInfinite(ts):
		return ts, nil
	case datetime.IsInfinite(origin):
		return 0, fieldOverflow("origin out of range")
	case iv.Months != 0:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case !fits:
		return 0, datetime.ErrIntervalRange
	case stride <= 0:
		return 0, fieldOverflow("stride must be greater than zero")
	}
	since, fits := datetime.MulAdd(-origin, 1, ts)
	if !fits {
		return 0, datetime.ErrIntervalRange
	}
	start, fits := datetime.MulAdd(-datetime.FloorMod(since, stride), 1, ts)
	if !fits {
		return 0, datetime.ErrTimestampRange
	}
	return datetime.Checked(start)
}
