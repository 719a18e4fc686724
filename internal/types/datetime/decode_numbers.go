package datetime

import (
	"bytes"

	"pghbase/internal/types/ascii"
)

func (d *decoder) numberToken(i int, s []byte) (fieldSet, fault) {
	point := bytes.IndexByte(s, '.')
	switch {
	case d.label != 0:
		return d.labelled(s)
	case point >= 0 && (d.context()&hasDate == 0 || (d.timeOnly && i == 0 && d.shape(d.n-1) == dateShape)):
		return d.date(s)
	case point > 2, len(s) >= 6 && point < 0 && d.timeOnly,
		len(s) >= 6 && !d.timeOnly && (d.seen&hasDate == 0 || d.seen&hasTime == 0):
		return d.runTogether(s, d.context())
	case d.timeOnly && (point >= 0 || len(s) > 4):
		return 0, badFormat
	}
	return d.number(s, d.context(), d.namedMonth)
}

// labelled reads a number that a letter has announced.
func (d *decoder) labelled(s []byte) (fieldSet, fault) {
	label := d.label
	d.label, d.special = 0, 0
	n, rest, bad := cutInt32(s)
	if bad != 0 {
		return 0, bad
	}
	if len(rest) > 0 && label != hasDate && label != hasTime && label != hasSecond {
		return 0, badFormat
	}
	if label == hasMonth && d.seen.all(hasMonth|hasHour) {
		label = hasMinute
	}
	switch label {
	case hasYear:
		d.year = n
	case hasMonth:
		d.month = n
	case hasDay:
		d.day = n
	case hasHour:
		d.hour = n
	case hasMinute:
		d.minute = n
	case hasSecond:
		if d.second = n; len(rest) > 0 {
			d.micros, bad = fractionOfSecond(rest)
			return hasSeconds, bad
		}
	case hasDate:
		if d.setJulian(n); len(rest) > 0 {
			f, bad := fraction(rest)
			d.setClock(int64(f * Day))
			return hasDate | hasTime, bad
		}
	case hasTime:
		return d.runTogether(s, d.seen|hasDate)
	}
	return label, 0
}

// date reads a token with separators, such as 1999-01-08 or 08-jan-99.
func (d *decoder) date(s []byte) (fieldSet, fault) {
	var numbers [maxTokens][]byte
	n, found := 0, fieldSet(0)
	for len(s) > 0 && n < len(numbers) {
		if s = s[skip(s, 0, isPunctuation, ""):]; len(s) == 0 {
			return 0, badFormat
		}
		end := skip(s, 0, ascii.IsDigit, "")
		if end > 0 {
			numbers[n] = s[:end]
			n++
		} else {
			end = skip(s, 0, ascii.IsLetter, "")
			k := keywords[string(s[:end])]
			if k.class != monthWord || (d.seen|found)&hasMonth != 0 {
				return 0, badFormat
			}
			d.month, found = k.value, hasMonth
		}
		s = s[min(end+1, len(s)):]
	}
	namedMonth := found != 0
	for _, number := range numbers[:n] {
		field, bad := d.number(number, d.seen|found, namedMonth)
		if bad != 0 {
			return 0, bad
		}
		if field&(d.seen|found) != 0 {
			return 0, badFormat
		}
		found |= field
	}
	if (d.seen|found)&^(hasYearDay|hasZone) != hasDate {
		return 0, badFormat
	}
	return found, 0
}

// number takes a number as the next field of a date, in the order month, day, year unless it is long.
func (d *decoder) number(s []byte, seen fieldSet, namedMonth bool) (fieldSet, fault) {
	n, rest, bad := cutInt32(s)
	switch {
	case bad != 0:
		return 0, bad
	case len(rest) == len(s):
		return 0, badFormat
	case len(rest) > 0 && len(s)-len(rest) > 2:
		return d.runTogether(s, seen|hasDate)
	case len(rest) > 0:
		if d.micros, bad = fractionOfSecond(rest); bad != 0 {
			return 0, bad
		}
	}
	long := len(s) >= 3
	switch date := seen & hasDate; {
	case date == hasYear && len(s) == 3 && n >= 1 && n <= 366:
		d.yearDay = n
		return hasYearDay | hasMonth | hasDay, 0
	case date == hasMonth|hasDay, long && (date == 0 || (date == hasMonth && namedMonth)):
		d.year, d.shortYear = n, !long
		return hasYear, 0
	case date == 0 || date == hasYear || date == hasDay:
		d.month = n
		return hasMonth, 0
	case date == hasMonth || date == hasYear|hasMonth:
		d.day = n
		return hasDay, 0
	case date == hasDate:
		return d.runTogether(s, seen)
	}
	return 0, badFormat
}

// runTogether reads YYYYMMDD, YYMMDD, HHMMSS or HHMM, a time perhaps with a fraction.
func (d *decoder) runTogether(s []byte, seen fieldSet) (fieldSet, fault) {
	value := func(digits []byte) int64 {
		n, _, _ := ascii.CutInt(digits)
		return min(n, 1<<31)
	}
	if point := bytes.IndexByte(s, '.'); point >= 0 {
		var bad fault
		if d.micros, bad = fractionOfSecond(s[point:]); bad != 0 {
			return 0, bad
		}
		s = s[:point]
	} else if n := len(s); !seen.all(hasDate) && n >= 6 {
		d.year, d.month, d.day = value(s[:n-4]), value(s[n-4:n-2]), value(s[n-2:])
		d.shortYear = d.shortYear || n == 6
		return hasDate, 0
	}
	if seen.all(hasTime) || (len(s) != 4 && len(s) != 6) {
		return 0, badFormat
	}
	d.hour, d.minute, d.second = value(s[:2]), value(s[2:4]), value(s[4:])
	return hasTime, 0
}

type clockFields struct{ hour, minute, second, micros int64 }

// parseClock reads H:M, H:M:S[.F] or M:S.F. With minutesFirst, two numbers are M:S.
func parseClock(s []byte, minutesFirst bool) (c clockFields, bad fault) {
	c.hour, s, _ = ascii.CutInt(s)
	if ascii.Peek(s) != ':' {
		return c, badFormat
	}
	if c.minute, s, bad = cutInt32(s[1:]); bad != 0 {
		return c, bad
	}
	if ascii.Peek(s) == ':' {
		if c.second, s, bad = cutInt32(s[1:]); bad != 0 {
			return c, bad
		}
	} else if len(s) > 0 || minutesFirst {
		c.hour, c.minute, c.second = 0, c.hour, c.minute
	}
	if c.micros, bad = fractionOfSecond(s); bad == 0 && (uint64(c.minute) > 59 || uint64(c.second) > 60) {
		bad = fieldOverflow
	}
	return c, bad
}
