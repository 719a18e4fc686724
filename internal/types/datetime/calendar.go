// Package datetime is PostgreSQL's calendar: dates, times, timestamps,
// intervals and time zones, with their text forms and templates.
//
// A date counts days from 2000-01-01 in the proleptic Gregorian calendar, a
// timestamp microseconds from that midnight, and a time microseconds from any.
// Years are astronomical: year 0 is 1 BC. Everything here may be shared between
// goroutines.
package datetime

import (
	"math"
	"time"

	"pghbase/internal/pgerr"
)

// Lengths of time, in microseconds.
const (
	Millisecond = 1000
	Second      = 1000 * Millisecond
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// The infinite dates and timestamps.
const (
	DateInfinity    = math.MaxInt32
	DateNegInfinity = math.MinInt32
	Infinity        = math.MaxInt64
	NegInfinity     = math.MinInt64
)

const (
	// JulianEpoch is the Julian day of date 0.
	JulianEpoch = 2451545
	// UnixEpoch is the timestamp of 1970-01-01.
	UnixEpoch = unixEpochDate * Day

	unixEpochDate = -10957
	// Dates run from 4714-11-24 BC to 5874897-12-31, and timestamps to 294276-12-31.
	minDate          = -JulianEpoch
	endDate          = 2145031949
	endTimestampDate = 106751983
)

// The errors for results beyond a type's range.
var (
	ErrDateRange      = pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range")
	ErrTimestampRange = pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp out of range")
	ErrIntervalRange  = pgerr.New(pgerr.DatetimeFieldOverflow, "interval out of range")
)

// ValidDate reports whether a date is finite and in range.
func ValidDate(date int64) bool { return date >= minDate && date < endDate }

// ValidTimestamp reports whether a timestamp is finite and in range.
func ValidTimestamp(ts int64) bool { return ts >= minDate*Day && ts < endTimestampDate*Day }

// IsInfinite reports whether a timestamp is either infinity.
func IsInfinite(ts int64) bool { return ts == Infinity || ts == NegInfinity }

// IsInfiniteDate reports whether a date is either infinity.
func IsInfiniteDate(date int64) bool { return date == DateInfinity || date == DateNegInfinity }

// Checked returns a timestamp, or an error if it is out of range.
func Checked(ts int64) (int64, error) {
	if !ValidTimestamp(ts) {
		return 0, ErrTimestampRange
	}
	return ts, nil
}

// FloorDiv divides, rounding down. The divisor is positive.
func FloorDiv(a, b int64) int64 {
	if a < 0 {
		return (a+1)/b - 1
	}
	return a / b
}

// FloorMod is the remainder of FloorDiv.
func FloorMod(a, b int64) int64 { return a - b*FloorDiv(a, b) }

// The calendar repeats every 400 years. Counting years from March puts the leap day last.
const (
	daysPerEra   = 146097
	march1Of2000 = 60
)

// DateOf returns the date of a year, a month from 1 to 12, and any day.
func DateOf(year, month, day int64) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	era := FloorDiv(year-2000, 400)
	y := year - 2000 - 400*era
	return era*daysPerEra + 365*y + y/4 - y/100 + (153*(month-3)+2)/5 + day - 1 + march1Of2000
}

// Civil is the inverse of DateOf.
func Civil(date int64) (year, month, day int64) {
	era := FloorDiv(date-march1Of2000, daysPerEra)
	d := uint32(date - march1Of2000 - era*daysPerEra)
	y := (d - d/1460 + d/36524 - d/146096) / 365
	d -= 365*y + y/4 - y/100
	m := (5*d + 2) / 153
	year, month, day = 2000+400*era+int64(y), int64(m)+3, int64(d-(153*m+2)/5)+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// DaysInMonth is the length of a month from 1 to 12.
func DaysInMonth(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// Weekday numbers the days from Sunday, which is 0.
func Weekday(date int64) int64 { return FloorMod(date+6, 7) }

// ISOWeekday numbers the days from Monday, which is 1.
func ISOWeekday(date int64) int64 { return FloorMod(date+5, 7) + 1 }

// YearDay numbers the days of a year from 1.
func YearDay(date int64) int64 {
	year, _, _ := Civil(date)
	return date - DateOf(year, 1, 0)
}

// ISOWeek returns the year and number of a date's week, which are those of its Thursday.
func ISOWeek(date int64) (year, week int64) {
	thursday := date + 4 - ISOWeekday(date)
	year, _, _ = Civil(thursday)
	return year, (thursday-DateOf(year, 1, 1))/7 + 1
}

// isoYearStart is the Monday of a year's first week.
func isoYearStart(year int64) int64 {
	fourth := DateOf(year, 1, 4)
	return fourth + 1 - ISOWeekday(fourth)
}

// Split parts a finite timestamp into its date and time.
func Split(ts int64) (date, clock int64) {
	date = FloorDiv(ts, Day)
	return date, ts - date*Day
}

// Join is the inverse of Split. It allows a few days beyond the range, which a
// zone's offset may take back, so its caller checks the final result.
func Join(date, clock int64) (ts int64, ok bool) {
	const margin = 7
	return date*Day + clock, date > minDate-margin && date < endTimestampDate+margin && clock > -margin*Day && clock < margin*Day
}

// Clock returns the time with these fields.
func Clock(hour, minute, second int64) int64 { return hour*Hour + minute*Minute + second*Second }

// RoundFraction rounds microseconds half away from zero, to a number of digits
// after the second's point.
func RoundFraction(micros int64, digits int) int64 {
	if digits >= 6 {
		return micros
	}
	unit := pow10[6-digits]
	if micros < 0 {
		return (micros - unit/2) / unit * unit
	}
	return (micros + unit/2) / unit * unit
}

var pow10 = [...]int64{1, 10, 100, 1000, 10000, 100000, 1000000}

// FromTime converts to a timestamp.
func FromTime(t time.Time) int64 {
	return (t.Unix()+UnixEpoch/Second)*Second + int64(t.Nanosecond()/1000)
}
