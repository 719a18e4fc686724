package function

import (
	"math"

	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
	"pghbase/internal/types/numeric"
)

func init() {
	for _, t := range []struct {
		oid               types.OID
		unit, value, want string
	}{
		{tDate, "doy", "2024-03-01", "61"}, {tTime, "minute", "13:47", "47"}, {tTimestamp, "isodow", "2024-03-03 13:47", "7"},
		{tTimestamptz, "hour", "2024-03-03 13:47+02", "11"}, {tInterval, "day", "1 month 3 days", "3"},
	} {
		typ := timestampType{oid: t.oid}
		args := "('" + t.unit + "', " + typ.literal(t.value) + ")"
		exact, approximate := extractors[int64](timePart)
		if t.oid == tInterval {
			exact, approximate = extractors(intervalPart)
		}
		register(datesTitle,
			typ.zoned(scalar("extract", sig(tText, t.oid), tNumeric, exact, "EXTRACT(unit FROM value): a field, such as year, dow or epoch.",
				`pg_catalog."extract"`+args, t.want)),
			typ.zoned(scalar("date_part", sig(tText, t.oid), tFloat8, approximate, "The same, as a float.", "date_part"+args, t.want)))
	}
}

// timeField is an extracted number: whole + part/per, or if infinite is set that sign's infinity.
type timeField struct {
	whole, part, per int64
	infinite         int
}

func (f timeField) appendNumeric(dst []byte) ([]byte, error) {
	scale := 6
	switch {
	case f.infinite != 0:
		return numeric.AppendInf(dst, f.infinite), nil
	case f.per == 0:
		return numeric.AppendInt(dst, f.whole), nil
	case f.per == datetime.Millisecond:
		scale = 3
	}
	if n, ok := datetime.MulAdd(f.whole, f.per, f.part); ok && f.per != datetime.Day {
		return numeric.AppendScaled(dst, n, scale), nil
	}
	part := numeric.AppendScaled(nil, f.part, scale)
	if f.per == datetime.Day {
		part, _ = numeric.Div(nil, numeric.AppendInt(nil, f.part), numeric.AppendInt(nil, f.per))
	}
	return numeric.Add(dst, numeric.AppendInt(nil, f.whole), part)
}

func (f timeField) float() float64 {
	switch {
	case f.infinite != 0:
		return math.Inf(f.infinite)
	case f.per == 0:
		return float64(f.whole)
	}
	return float64(f.whole) + float64(f.part)/float64(f.per)
}

// extractors returns the kernels of extract and date_part for a type.
func extractors[T value](field func(datetime.Unit, types.OID, datetime.Zone, T) (timeField, error)) (exact, approximate kernelMaker) {
	reader := func(c *Call, oid types.OID) func([]byte, T) (timeField, error) {
		z, unit := zoneFor(c, oid), remember(func(name []byte) (datetime.Unit, error) { return extractionUnit(name, oid) })
		return func(name []byte, v T) (timeField, error) {
			u, err := unit(name)
			if err != nil {
				return timeField{}, err
			}
			return field(u, c.Args[1].OID, z, v)
		}
	}
	exact = perCall(func(c *Call) kernelMaker {
		read := reader(c, c.Args[1].OID)
		return appendBinary(func(dst, name []byte, v T) ([]byte, error) {
			f, err := read(name, v)
			if err != nil {
				return dst, err
			}
			return f.appendNumeric(dst)
		})
	})
	return exact, perCall(func(c *Call) kernelMaker {
		oid := c.Args[1].OID
		if oid == tDate { // whose hour date_part gives, but extract refuses
			oid = tTimestamp
		}
		read := reader(c, oid)
		return binary(func(name []byte, v T) (float64, error) {
			f, err := read(name, v)
			return f.float(), err
		})
	})
}

func extractionUnit(name []byte, oid types.OID) (datetime.Unit, error) {
	u := datetime.FindUnit(name)
	ofZone, supported := u >= datetime.Timezone && u <= datetime.TimezoneMinute, true
	switch oid {
	case tDate:
		supported = u >= datetime.Days && !ofZone
	case tTime:
		supported = u < datetime.Days
	case tTimestamp:
		supported = !ofZone
	case tInterval:
		supported = u <= datetime.Millennia && u != datetime.Weeks
	}
	switch {
	case u == 0:
		return 0, unknownUnit(name, oid)
	case !supported && u != datetime.Epoch:
		return 0, unsupportedUnit(name, oid)
	}
	return u, nil
}

func timePart(u datetime.Unit, oid types.OID, z datetime.Zone, n int64) (timeField, error) {
	const unixDate = datetime.UnixEpoch / datetime.Day
	switch {
	case datetime.IsInfinite(n) || (oid == tDate && datetime.IsInfiniteDate(n)):
		// Only the fields that grow without end have a value.
		if (u < datetime.Years || u > datetime.Millennia) && u != datetime.Epoch && u < datetime.ISOYear {
			return timeField{}, errNull
		}
		return timeField{infinite: int(n>>63) | 1}, nil
	case oid == tDate && u == datetime.Epoch:
		return timeField{whole: (n - unixDate) * (datetime.Day / datetime.Second)}, nil
	case oid == tDate && u < datetime.Days:
		return timeField{}, nil
	case oid == tDate:
		return timeField{whole: datePart(u, n)}, nil
	case oid == tTime && u == datetime.Epoch:
		return timeField{part: n, per: datetime.Second}, nil
	case oid == tTime:
		return clockPart(u, n), nil
	case u == datetime.Epoch:
		if since, ok := datetime.MulAdd(-datetime.UnixEpoch, 1, n); ok {
			return timeField{part: since, per: datetime.Second}, nil
		}
		return timeField{whole: -datetime.UnixEpoch / datetime.Second, part: n, per: datetime.Second}, nil
	}
	offset := z.Offset(n)
	switch date, clock := datetime.Split(n + offset*datetime.Second); {
	case u < datetime.Days:
		return clockPart(u, clock), nil
	case u == datetime.Julian:
		return timeField{whole: datePart(u, date), part: clock, per: datetime.Day}, nil
	case u >= datetime.Timezone && u <= datetime.TimezoneMinute:
		return timeField{whole: [...]int64{offset, offset / 3600, offset / 60 % 60}[u-datetime.Timezone]}, nil
	default:
		return timeField{whole: datePart(u, date)}, nil
	}
}

func clockPart(u datetime.Unit, clock int64) timeField {
	switch u {
	case datetime.Hours:
		return timeField{whole: clock / datetime.Hour}
	case datetime.Minutes:
		return timeField{whole: clock / datetime.Minute % 60}
	case datetime.Microseconds:
		return timeField{whole: clock % datetime.Minute}
	}
	fraction := clock % datetime.Second
	return timeField{whole: (clock%datetime.Minute - fraction) / u.Micros(), part: fraction, per: u.Micros()}
}

func datePart(u datetime.Unit, date int64) int64 {
	switch u {
	case datetime.DayOfWeek:
		return datetime.Weekday(date)
	case datetime.ISODayOfWeek:
		return datetime.ISOWeekday(date)
	case datetime.DayOfYear:
		return datetime.YearDay(date)
	case datetime.Julian:
		return date + datetime.JulianEpoch
	case datetime.Weeks:
		_, week := datetime.ISOWeek(date)
		return week
	case datetime.ISOYear:
		year, _ := datetime.ISOWeek(date)
		return datetime.EraOrdinal(year, 1)
	}
	switch year, month, day := datetime.Civil(date); u {
	case datetime.Days:
		return day
	case datetime.Months:
		return month
	case datetime.Quarters:
		return (month + 2) / 3
	case datetime.Decades:
		return datetime.FloorDiv(year, 10)
	default:
		return datetime.EraOrdinal(year, u.Months()/12)
	}
}

func intervalPart(u datetime.Unit, _ types.OID, _ datetime.Zone, b []byte) (timeField, error) {
	iv := datetime.IntervalOf(b)
	months, days := int64(iv.Months), int64(iv.Days)
	switch {
	case u == datetime.Epoch:
		const day, year = 86400, 86400 * 365.25
		return timeField{whole: year*(months/12) + day*(datetime.DaysPerMonth*(months%12)+days), part: iv.Micros, per: datetime.Second}, nil
	case u < datetime.Days:
		return clockPart(u, iv.Micros), nil
	case u == datetime.Days:
		return timeField{whole: days}, nil
	case u == datetime.Months:
		return timeField{whole: months % 12}, nil
	case u == datetime.Quarters:
		return timeField{whole: months%12/3 + 1}, nil
	}
	return timeField{whole: months / u.Months()}, nil
}
