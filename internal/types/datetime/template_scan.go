package datetime

import (
	"bytes"
	"math"
	"unicode/utf8"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// scanner matches text against a template.
type scanner struct {
	src []byte
	at  int
	// fixed is the pattern FX: no white space is skipped, and each separator takes a character.
	fixed bool
	// skipped counts the characters passed since the last pattern, less those that the template had.
	skipped int

	// values has what each code has read, where zero means nothing. Codes that mean the same share a place.
	values     [codeOffset]int32
	calendar   calendar
	twelveHour bool
	yearDigits int
	zoneSign   int64
	precision  int
}

func (s *scanner) skipSpace() {
	for s.at < len(s.src) && ascii.IsSpace(s.src[s.at]) {
		s.at++
		s.skipped++
	}
}

func (s *scanner) skipCharacter() {
	_, size := utf8.DecodeRune(s.src[s.at:])
	s.at += size
}

// scan reads until the text or the template ends, and reports whether all the patterns and all the text were used.
func (s *scanner) scan(nodes []node) (whole bool, err error) {
	for i := range nodes {
		n := &nodes[i]
		if s.at == len(s.src) {
			if n.pattern != nil {
				return false, nil
			}
			continue
		}
		if n.pattern == nil {
			if i == 0 {
				s.skipSpace()
			}
			s.literal(n)
			continue
		}
		if s.fixed = s.fixed || n.code == codeFixed; !s.fixed {
			s.skipSpace()
		}
		if err := s.field(n); err != nil {
			return false, err
		}
		if s.skipped = 0; !s.fixed {
			s.skipSpace()
		}
	}
	return s.at == len(s.src), nil
}

func (s *scanner) literal(n *node) {
	switch {
	case s.fixed || (!n.loose && s.skipped <= 0):
		s.skipCharacter()
	case n.loose && s.at < len(s.src) && isSeparator(s.src[s.at]):
		s.at++
	default:
		s.skipped--
	}
}

func (s *scanner) field(n *node) error {
	if n.calendar != 0 {
		if s.calendar != 0 && s.calendar != n.calendar {
			return pgerr.New(pgerr.InvalidDatetimeFormat, "invalid combination of date conventions").
				WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
		}
		s.calendar = n.calendar
	}
	if n.width > 0 {
		err := s.numberField(n)
		if n.ordinal != 0 && n.code != codeZoneMinute {
			s.skipCharacter()
			s.skipCharacter()
		}
		return err
	}
	switch n.code {
	case codeMeridiem, codeEra:
		s.twelveHour = s.twelveHour || n.code == codeMeridiem
		return s.word(n, n.code, n.choices(), 0, 0)
	case codeMonthName, codeMonthShort:
		return s.word(n, codeMonth, monthNames, 3*int(n.code-codeMonthName), 1)
	case codeDayName, codeDayShort:
		return s.word(n, codeWeekday, dayNames, 3*int(n.code-codeDayName), 1)
	case codeRomanMonth:
		return s.word(n, codeMonth, romanMonths, 0, 1)
	case codeZoneHour:
		return s.zoneHour(n)
	case codeZone, codeOffset:
		return writeOnly(n)
	}
	return nil
}

func writeOnly(n *node) error {
	return pgerr.New(pgerr.FeatureNotSupported, `formatting field "%s" is only supported in to_char`, n.name)
}

func (s *scanner) zoneHour(n *node) error {
	sign := ascii.Peek(s.src[s.at:])
	if sign == '+' || sign == '-' || sign == ' ' {
		s.at++
	} else if s.skipped > 0 {
		sign = s.src[s.at-1] // a separator of the template took it
	}
	if s.zoneSign = 1; sign == '-' {
		s.zoneSign = -1
	}
	value, err := s.number(n, 2)
	if err != nil {
		return err
	}
	return s.set(n, codeZoneHour, value)
}

// word reads the longest of the words, cut to size unless that is zero, and stores its position plus base.
func (s *scanner) word(n *node, place code, words []string, size int, base int64) error {
	rest := s.src[s.at:]
	first := ascii.Upper(ascii.Peek(rest))
	found, length := -1, 0
	for i, word := range words {
		if word[0] != first {
			continue
		}
		if size > 0 {
			word = word[:size]
		}
		if len(word) > length && ascii.HasPrefixFold(rest, word) {
			found, length = i, len(word)
		}
	}
	if found < 0 {
		if space := bytes.IndexAny(rest, " \t\n\r\f"); space >= 0 {
			rest = rest[:space]
		}
		return invalidValue(n, rest).WithDetail("The given value did not match any of the allowed values for this field.")
	}
	s.at += length
	return s.set(n, place, int64(found)+base)
}

func (s *scanner) numberField(n *node) error {
	if n.code == codeYearComma {
		return s.yearWithComma(n)
	}
	start, place := s.at, n.code
	value, err := s.number(n, n.width)
	if err != nil {
		return err
	}
	switch digits := s.at - start; n.code {
	case codeHour12:
		place, s.twelveHour = codeHour24, true
	case codeFraction:
		place, s.precision = codeMicros, n.width
		fallthrough
	case codeMicros:
		value *= pow10[max(6-digits, 0)]
	case codeMillis:
		value *= pow10[max(3-digits, 0)]
	case codeYear, codeISOYear:
		if place, s.yearDigits = codeYear, n.width; n.width < 4 && digits < 4 {
			value = nearestYear(value)
		}
	case codeISOWeekday:
		if place, value = codeWeekday, value+1; value > 7 {
			value = 1
		}
	case codeISOWeek:
		place = codeWeek
	case codeISOYearDay:
		place = codeYearDay
	case codeZoneMinute:
		s.zoneSign |= 1
	case codeQuarter:
		return nil
	}
	return s.set(n, place, value)
}

// nearestYear completes a short year to the one nearest 2020.
func nearestYear(year int64) int64 {
	switch {
	case year < 70 || (year >= 100 && year < 520):
		return year + 2000
	case year < 100:
		return year + 1900
	case year < 1000:
		return year + 1000
	}
	return year
}

func (s *scanner) yearWithComma(n *node) error {
	thousands, rest, bad := cutInt32(s.src[s.at:])
	if bad == 0 && len(rest) < len(s.src)-s.at && ascii.Peek(rest) == ',' {
		digits := rest[1:min(4, len(rest))]
		if years, after, ok := ascii.CutInt(digits); ok {
			s.at, s.yearDigits = len(s.src)-len(rest)+1+len(digits)-len(after), 4
			return s.set(n, codeYear, 1000*thousands+years)
		}
	}
	return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input string for "Y,YYY"`)
}

// number reads an integer, which has exactly width characters if digits may follow it.
func (s *scanner) number(n *node, width int) (int64, error) {
	src, at, value := s.src, s.at, int64(0)
	end := min(at+width, len(src))
	for ; at < end && ascii.IsDigit(src[at]); at++ {
		value = 10*value + int64(src[at]-'0')
	}
	if at == s.at+width && (!n.open || at == len(src) || !ascii.IsDigit(src[at])) {
		s.at = at
		return value, nil
	}
	return s.unusualNumber(n, width)
}

func (s *scanner) unusualNumber(n *node, width int) (int64, error) {
	const hint = `If your source string is not fixed-width, try using the "FM" modifier.`
	rest := ascii.TrimLeftSpace(s.src[s.at:])
	field := rest[:min(width, len(rest))]
	text := field
	if n.open {
		text = rest
	} else if len(field) < width {
		return 0, pgerr.New(pgerr.InvalidDatetimeFormat, `source string too short for "%s" formatting field`, n.name).
			WithDetail("Field requires %d characters, but only %d remain.", width, len(field)).WithHint(hint)
	}
	value, after, ok := ascii.CutInt(text)
	used := len(text) - len(after)
	switch {
	case !ok:
		return 0, invalidValue(n, field).WithDetail("Value must be an integer.")
	case !n.open && used < width:
		return 0, invalidValue(n, field).WithDetail("Field requires %d characters, but only %d could be parsed.", width, used).WithHint(hint)
	case value != int64(int32(value)):
		return 0, valueOutOfRange(n)
	}
	s.at = len(s.src) - len(rest) + used
	return value, nil
}

func (s *scanner) set(n *node, place code, value int64) error {
	if value != int64(int32(value)) {
		return valueOutOfRange(n)
	}
	if old := s.values[place]; old != 0 && old != int32(value) {
		return pgerr.New(pgerr.InvalidDatetimeFormat, `conflicting values for "%s" field in formatting string`, n.name).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	s.values[place] = int32(value)
	return nil
}

func invalidValue(n *node, text []byte) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid value "%s" for "%s"`, bytes.ToValidUTF8(text, nil), n.name)
}

func valueOutOfRange(n *node) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, n.name).
		WithDetail("Value must be in the range %d to %d.", math.MinInt32, math.MaxInt32)
}
