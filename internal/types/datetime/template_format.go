package datetime

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// moment is what a template shows.
type moment struct {
	year, month, day, date int64
	// clock is negative or long only in an interval.
	clock    int64
	interval bool
	ts       int64
	offset   int64
	zone     *Zone
}

// AppendTimestamp appends a finite timestamp, or with a zone a timestamptz.
func (t *Template) AppendTimestamp(dst []byte, ts int64, zone *Zone) []byte {
	m := moment{ts: ts, zone: zone}
	if zone != nil {
		m.offset = zone.Offset(ts)
	}
	m.date, m.clock = Split(ts + m.offset*Second)
	m.year, m.month, m.day = Civil(m.date)
	return t.append(dst, &m)
}

// AppendDate appends a finite date.
func (t *Template) AppendDate(dst []byte, date int64) []byte {
	m := moment{date: date}
	m.year, m.month, m.day = Civil(date)
	return t.append(dst, &m)
}

// AppendInterval appends an interval, unless the template needs a date.
func (t *Template) AppendInterval(dst []byte, iv Interval) ([]byte, error) {
	for i := range t.nodes {
		if n := &t.nodes[i]; n.pattern != nil && n.code >= codeWeekday {
			return dst, pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
	}
	m := moment{year: int64(iv.Months / 12), month: int64(iv.Months % 12), day: int64(iv.Days), clock: iv.Micros, interval: true}
	m.date = DateOf(m.year+FloorDiv(m.month-1, 12), FloorMod(m.month-1, 12)+1, m.day)
	return t.append(dst, &m), nil
}

func (t *Template) append(dst []byte, m *moment) []byte {
	for i := range t.nodes {
		switch n := &t.nodes[i]; {
		case len(n.text) == 1:
			dst = append(dst, n.text[0])
		case n.pattern == nil:
			dst = append(dst, n.text...)
		case n.code == codeQuarter && m.month == 0:
		case n.width > 0:
			dst = m.appendNumber(dst, n)
		default:
			dst = m.appendWord(dst, n)
		}
	}
	return dst
}

func (m *moment) appendNumber(dst []byte, n *node) []byte {
	value, width := m.number(n), n.width
	if width == 2 && uint64(value) < 100 && !n.fill && n.ordinal == 0 {
		return append2(dst, value)
	}
	switch n.code {
	case codeYearComma:
		dst = append(ascii.AppendPadded(dst, value/1000, 0), ',')
		value, width = value%1000, 3
	case codeDaySeconds:
		width = 0
	case codeMillis, codeMicros, codeFraction, codeZoneMinute:
	default:
		if n.fill {
			width = 0
		}
	}
	// These count a minus sign as one of their digits.
	if value < 0 && (n.code == codeDay || n.code == codeYearDay || n.code == codeWeek || (n.code >= codeMillis && n.code <= codeFraction)) {
		width--
	}
	if dst = ascii.AppendPadded(dst, value, width); n.ordinal != 0 && n.code != codeZoneMinute {
		dst = AppendOrdinal(dst, value, n.ordinal == 'T')
	}
	return dst
}

// AppendOrdinal appends the st, nd, rd or th that follows a number.
func AppendOrdinal(dst []byte, n int64, upper bool) []byte {
	suffix := "th"
	if n = abs(n % 100); n/10 != 1 && n%10 >= 1 && n%10 <= 3 {
		suffix = [...]string{1: "st", "nd", "rd"}[n%10]
	}
	if upper {
		return append(dst, ascii.Upper(suffix[0]), ascii.Upper(suffix[1]))
	}
	return append(dst, suffix...)
}

func (m *moment) number(n *node) int64 {
	switch n.code {
	case codeHour12:
		if hour := m.clock / Hour % 12; hour != 0 {
			return hour
		}
		return 12
	case codeHour24:
		return m.clock / Hour
	case codeMinute:
		return m.clock / Minute % 60
	case codeSecond:
		return m.clock / Second % 60
	case codeMillis, codeMicros, codeFraction:
		return m.clock % Second / pow10[6-n.width]
	case codeDaySeconds:
		return m.clock / Second
	case codeZoneMinute:
		return abs(m.offset) / 60 % 60
	case codeMonth:
		return m.month
	case codeDay:
		return m.day
	case codeYear, codeYearComma:
		return m.shownYear(m.year, n.width)
	}
	return m.derived(n)
}

func (m *moment) derived(n *node) int64 {
	yearDay := YearDay(m.date)
	if m.interval {
		yearDay = (12*m.year+m.month)*DaysPerMonth + m.day
	}
	isoYear, isoWeek := ISOWeek(m.date)
	switch n.code {
	case codeISOYear:
		return m.shownYear(isoYear, n.width)
	case codeCentury:
		if m.interval {
			return m.year / 100
		}
		return EraOrdinal(m.year, 100)
	case codeQuarter:
		return (m.month-1)/3 + 1
	case codeWeek:
		return (yearDay-1)/7 + 1
	case codeISOWeek:
		return isoWeek
	case codeMonthWeek:
		return (m.day-1)/7 + 1
	case codeYearDay:
		return yearDay
	case codeISOYearDay:
		return m.date - isoYearStart(isoYear) + 1
	case codeWeekday:
		return Weekday(m.date) + 1
	case codeISOWeekday:
		return ISOWeekday(m.date)
	}
	return m.date + JulianEpoch
}

// EraOrdinal numbers the period of some years that a year is in. There is no
// period 0: the one that ends in 1 BC is -1.
func EraOrdinal(year, years int64) int64 {
	if year > 0 {
		return (year-1)/years + 1
	}
	return year/years - 1
}

func (m *moment) shownYear(year int64, width int) int64 {
	if year <= 0 && !m.interval {
		year = 1 - year
	}
	if width < 4 {
		return year % pow10[width]
	}
	return year
}

func (m *moment) appendWord(dst []byte, n *node) []byte {
	const longestName, longestRoman = len("September"), len("VIII")
	switch n.code {
	case codeMeridiem:
		return n.appendCased(dst, n.choices()[max(m.clock%Day/(12*Hour), 0)], 0)
	case codeEra:
		if m.year <= 0 {
			return n.appendCased(dst, n.choices()[1], 0)
		}
		return n.appendCased(dst, n.choices()[0], 0)
	case codeMonthName:
		return n.appendCased(dst, monthNames[m.month-1], longestName)
	case codeMonthShort:
		return n.appendCased(dst, monthNames[m.month-1][:3], 0)
	case codeDayName:
		return n.appendCased(dst, dayNames[Weekday(m.date)], longestName)
	case codeDayShort:
		return n.appendCased(dst, dayNames[Weekday(m.date)][:3], 0)
	case codeRomanMonth:
		if month := m.month; month < 0 || (month == 0 && m.year < 0) {
			return n.appendCased(dst, romanMonths[(12+month)%12], longestRoman)
		} else if month > 0 || m.year > 0 {
			return n.appendCased(dst, romanMonths[(11+month)%12], longestRoman)
		}
	case codeZone:
		if m.zone != nil {
			return n.appendCased(dst, m.zone.Abbreviation(m.ts), 0)
		}
	case codeZoneHour, codeOffset:
		return m.appendOffset(dst, n)
	}
	return dst
}

func (m *moment) appendOffset(dst []byte, n *node) []byte {
	sign, width := byte('+'), 2
	if m.offset < 0 {
		sign = '-'
	}
	if n.fill && n.code == codeOffset {
		width = 0
	}
	dst = ascii.AppendPadded(append(dst, sign), abs(m.offset)/3600, width)
	if n.code == codeOffset && m.offset%3600 != 0 {
		dst = append2(append(dst, ':'), abs(m.offset)/60%60)
	}
	return dst
}

// appendCased appends a capitalised word in the letter case of the pattern, padded to a width.
func (n *node) appendCased(dst []byte, word string, width int) []byte {
	for i := range len(word) {
		switch b := word[i]; {
		case n.name[0] >= 'a':
			dst = append(dst, ascii.Lower(b))
		case n.name[1] < 'a':
			dst = append(dst, ascii.Upper(b))
		default:
			dst = append(dst, b)
		}
	}
	if n.fill || (n.translate && n.code != codeRomanMonth) {
		return dst
	}
	return ascii.AppendRepeat(dst, ' ', width-len(word))
}
