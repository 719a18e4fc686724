package datetime

import "pghbase/internal/pgerr"

// Reading is what a template found in some text.
type Reading struct {
	// Date may be out of range.
	Date, Clock int64
	// Offset is in seconds east, if HasOffset.
	Offset    int64
	HasOffset bool
	// Whole says that the text had every field of the template, and nothing after them.
	Whole bool
}

// Instant is the timestamptz that was read, in a zone unless the text gave an offset.
func (r Reading) Instant(zone Zone) (int64, error) {
	if r.HasOffset {
		zone = FixedZone(r.Offset)
	}
	return zone.At(r.Date, r.Clock)
}

// Parse reads text as to_timestamp does.
func (t *Template) Parse(src []byte) (r Reading, err error) {
	s := scanner{src: src, precision: 6}
	if r.Whole = t.layout.read(&s); !r.Whole {
		s = scanner{src: src, precision: 6}
		if r.Whole, err = s.scan(t.nodes); err != nil {
			return r, err
		}
	}
	if r.Clock, err = s.clock(); err != nil {
		return r, err
	}
	if r.Date, err = s.date(); err != nil {
		return r, err
	}
	if r.Clock < 0 {
		return r, fieldOverflow.error(src, "")
	}
	hours, minutes := s.value(codeZoneHour), s.value(codeZoneMinute)
	if uint64(hours) > maxOffsetHours || uint64(minutes) > 59 {
		return r, offsetOverflow.error(src, "")
	}
	r.Offset, r.HasOffset = s.zoneSign*(3600*hours+60*minutes), s.zoneSign != 0
	return r, nil
}

func (s *scanner) value(c code) int64 { return int64(s.values[c]) }

func (s *scanner) valueOr(c code, otherwise int64) int64 {
	if s.values[c] == 0 {
		return otherwise
	}
	return s.value(c)
}

// clock is negative if a field is out of range, which PostgreSQL reports after any fault in the date.
func (s *scanner) clock() (int64, error) {
	seconds := s.value(codeDaySeconds)
	hour, minute, second := s.valueOr(codeHour24, seconds/3600), s.valueOr(codeMinute, seconds/60%60), s.valueOr(codeSecond, seconds%60)
	if s.twelveHour {
		if hour < 1 || hour > 12 {
			return 0, pgerr.New(pgerr.InvalidDatetimeFormat, `hour "%d" is invalid for the 12-hour clock`, hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hour = hour%12 + 12*s.value(codeMeridiem)
	}
	micros := s.value(codeMillis)*Millisecond + s.value(codeMicros)
	if uint64(hour) > 23 || uint64(minute) > 59 || uint64(second) > 59 || uint64(micros) >= Second {
		return -1, nil
	}
	return Clock(hour, minute, second) + RoundFraction(micros, s.precision), nil
}

func (s *scanner) year() (year int64, given fieldSet) {
	year, century, sign := s.value(codeYear), s.value(codeCentury), 1-2*s.value(codeEra)
	switch century *= sign; {
	case century == 0 && year == 0:
		return 0, 0
	case century == 0 || (year != 0 && s.yearDigits > 2):
		year *= sign
	case year == 0 && century > 0:
		year = 100*century - 99
	case year == 0:
		year = 100 * century
	case century > 0:
		year = 100*(century-1) + FloorMod(year-1, 100) + 1
	default:
		year = 100*(century+1) - FloorMod(year-1, 100) - 1
	}
	if year < 0 {
		year++
	}
	return year, hasYear
}

func (s *scanner) date() (int64, error) {
	year, given := s.year()
	month, day, yearDay := int64(1), int64(1), s.value(codeYearDay)
	set := func(date int64) {
		year, month, day = Civil(date)
		given = hasDate
	}
	if julian := s.value(codeJulian); julian != 0 {
		set(julian - JulianEpoch)
	}
	if week := s.value(codeWeek); week != 0 && s.calendar == isoWeeks {
		set(isoYearStart(year) + 7*(week-1) + FloorMod(s.valueOr(codeWeekday, 2)-2, 7))
	} else if week != 0 {
		yearDay = 7*week - 6
	}
	if week := s.value(codeMonthWeek); week != 0 {
		day, given = 7*week-6, given|hasDay
	} else if s.value(codeDay) != 0 {
		day, given = s.value(codeDay), given|hasDay
	}
	if s.value(codeMonth) != 0 {
		month, given = s.value(codeMonth), given|hasMonth
	}
	switch {
	case yearDay == 0 || (month > 1 && day > 1):
	case year == 0 && s.value(codeEra) == 0:
		return 0, pgerr.New(pgerr.InvalidDatetimeFormat, "cannot calculate day of year without year information")
	case s.calendar == isoWeeks:
		set(isoYearStart(year) + yearDay - 1)
	default:
		y, m, d := Civil(DateOf(year, 1, yearDay))
		if y != year {
			return 0, fieldOverflow.error(s.src, "")
		}
		if given |= hasMonth | hasDay; month <= 1 {
			month = m
		}
		if day <= 1 {
			day = d
		}
	}
	if checkDate(given, year, month, day) != 0 {
		return 0, fieldOverflow.error(s.src, "")
	}
	return DateOf(year, month, day), nil
}
