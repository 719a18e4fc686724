package datetime

import (
	"bytes"

	"pghbase/internal/types/ascii"
)

// fieldSet is some of the things that text can say, each at most once.
type fieldSet uint32

const (
	hasYear fieldSet = 1 << iota
	hasMonth
	hasDay
	hasHour
	hasMinute
	hasSecond
	hasMillisecond
	hasMicrosecond
	hasYearDay
	hasZone
	hasSummer
	hasSummerWord
	hasWeekday
	hasMeridiem
	hasEra
	hasSpecial

	hasDate    = hasYear | hasMonth | hasDay
	hasSeconds = hasSecond | hasMillisecond | hasMicrosecond
	hasTime    = hasHour | hasMinute | hasSeconds
)

func (s fieldSet) all(of fieldSet) bool { return s&of == of }

// decoder gives each token a meaning, from its shape and the fields seen before it.
type decoder struct {
	Reader
	tokens
	timeOnly bool

	seen fieldSet
	// label is what the next token has been announced as: hasDate for a Julian day.
	label fieldSet

	year, month, day, yearDay    int64
	hour, minute, second, micros int64
	meridiem, summerShift        int64
	special                      int64

	bc, shortYear, namedMonth, julian, namedZone bool
}

func (d *decoder) clock() int64 { return Clock(d.hour, d.minute, d.second) + d.micros }

func (d *decoder) run(src []byte, name string) error {
	if !d.split(src) {
		return badFormat.error(src, name)
	}
	for i := range d.n {
		found, bad := d.token(i)
		if bad == 0 && found&d.seen != 0 {
			bad = badFormat
		}
		if bad == noSuchZone {
			return unknownZone(d.at(i))
		} else if bad != 0 {
			return bad.error(src, name)
		}
		if d.seen |= found; found.all(hasZone) {
			d.summerShift = 0 // DST counts only after the zone
		}
	}
	return d.finish().error(src, name)
}

func (d *decoder) token(i int) (fieldSet, fault) {
	s := d.at(i)
	switch d.shape(i) {
	case dateShape:
		return d.dateToken(i, s)
	case timeShape:
		return d.timeToken(s)
	case signedShape:
		return hasZone, d.offset(s)
	case numberShape:
		return d.numberToken(i, s)
	}
	return d.word(i, s)
}

// context is the fields that a number cannot be.
func (d *decoder) context() fieldSet {
	if d.timeOnly {
		return d.seen | hasDate
	}
	return d.seen
}

func (d *decoder) dateToken(i int, s []byte) (fieldSet, fault) {
	label := d.label
	switch {
	case d.timeOnly && i == 0 && d.n > 1 && (d.shape(d.n-1) == dateShape || d.shape(1) == timeShape),
		!d.timeOnly && label == 0 && !d.seen.all(hasMonth|hasDay):
		return d.date(s)
	case !d.timeOnly && label == hasDate:
		n, rest, bad := cutInt32(s)
		if bad != 0 {
			return 0, bad
		}
		d.label = 0
		d.setJulian(n)
		return hasDate | hasTime | hasZone, d.offset(rest)
	case !ascii.IsDigit(s[0]) && (label == 0 || d.timeOnly):
		return hasZone, d.zoneName(s, noSuchZone)
	}
	// What is left is a time run together with its offset, such as 040506-08.
	minus := bytes.IndexByte(s, '-')
	if d.label = 0; (label != 0 && label != hasTime) || d.seen.all(hasTime) || minus < 0 {
		return 0, badFormat
	}
	if bad := d.offset(s[minus:]); bad != 0 {
		return 0, bad
	}
	found, bad := d.runTogether(s[:minus], d.context())
	return found | hasZone, bad
}

func (d *decoder) timeToken(s []byte) (fieldSet, fault) {
	if !d.timeOnly {
		if d.label != 0 && d.label != hasTime {
			return 0, badFormat
		}
		d.label = 0
	}
	f, bad := parseClock(s, false)
	d.hour, d.minute, d.second, d.micros = f.hour, f.minute, f.second, f.micros
	if bad == 0 && (d.hour > 24 || (!d.timeOnly && d.clock() > Day)) {
		bad = fieldOverflow
	}
	return hasTime, bad
}

func (d *decoder) zoneName(s []byte, otherwise fault) fault {
	location := findLocation(s)
	if location == nil {
		return otherwise
	}
	d.Zone, d.namedZone = ZoneOf(location), true
	return 0
}

// ParseOffset reads an offset east of UTC, such as +05:30.
func ParseOffset(src []byte) (Zone, error) {
	var d decoder
	err := d.offset(src).error(src, "time zone")
	return d.Zone, err
}

// offset reads +H, +HMM, +H:M or +H:M:S.
func (d *decoder) offset(s []byte) fault {
	negative, rest := ascii.CutSign(s)
	if len(rest) == len(s) {
		return badFormat
	}
	var minutes, seconds int64
	hours, rest, _ := ascii.CutInt(rest)
	if ascii.Peek(rest) == ':' {
		if minutes, rest, _ = ascii.CutInt(rest[1:]); ascii.Peek(rest) == ':' {
			seconds, rest, _ = ascii.CutInt(rest[1:])
		}
	} else if len(rest) == 0 && len(s) > 3 {
		hours, minutes = hours/100, hours%100
	}
	if uint64(hours) > maxOffsetHours || uint64(minutes) > 59 || uint64(seconds) > 59 {
		return offsetOverflow
	}
	if seconds += 3600*hours + 60*minutes; negative {
		seconds = -seconds
	}
	if d.Zone = FixedZone(seconds); len(rest) > 0 {
		return badFormat
	}
	return 0
}

func (d *decoder) word(i int, s []byte) (fieldSet, fault) {
	if a, ok := abbreviations[string(s)]; ok {
		if d.Zone, d.namedZone = a.zone(), a.place != nil && !d.timeOnly; a.summer {
			return hasZone | hasSummer, 0
		}
		return hasZone, 0
	}
	switch k := keywords[string(s)]; k.class {
	case 0:
		return hasZone, d.zoneName(s, badFormat)
	case noiseWord:
		return 0, 0
	case meridiemWord:
		d.meridiem = k.value
		return hasMeridiem, 0
	case eraWord:
		d.bc = k.value == 1
		return hasEra, 0
	case summerWord:
		d.summerShift = 3600
		return hasSummer | hasSummerWord, 0
	case midnightWord:
		d.Zone, d.special = Zone{}, 0
		return hasTime | hasZone, 0
	case nowWord:
		return d.now(), 0
	case labelWord:
		d.label = fieldSet(k.value)
		next := d.shape(i + 1)
		if d.label == hasTime && (!d.context().all(hasDate) || next == 0 || next > dateShape) {
			return 0, badFormat
		}
		return 0, 0
	default:
		return d.dateWord(k)
	}
}

func (d *decoder) dateWord(k keyword) (fieldSet, fault) {
	switch {
	case d.timeOnly:
		return 0, badFormat
	case k.class == specialWord:
		d.special = k.value
		return hasSpecial, 0
	case k.class == dayWord:
		today, _ := Split(d.Zone.Wall(d.Now))
		d.year, d.month, d.day = Civil(today + k.value)
		d.special = 0
		return hasDate, 0
	case k.class == weekdayWord:
		return hasWeekday, 0
	}
	found := hasMonth
	if d.seen&(hasMonth|hasDay) == hasMonth && !d.namedMonth && d.month >= 1 && d.month <= 31 {
		d.day, found = d.month, hasDay // as in 8 January
	}
	d.month, d.namedMonth = k.value, true
	return found, 0
}

func (d *decoder) now() fieldSet {
	d.Zone, d.special = FixedZone(d.Zone.Offset(d.Now)), 0
	date, clock := Split(d.Zone.Wall(d.Now))
	if d.setClock(clock); d.timeOnly {
		return hasTime
	}
	d.year, d.month, d.day = Civil(date)
	return hasDate | hasTime | hasZone
}

func (d *decoder) setClock(clock int64) {
	d.hour, d.minute, d.second, d.micros = clock/Hour, clock/Minute%60, clock/Second%60, clock%Second
}

func (d *decoder) setJulian(day int64) {
	d.year, d.month, d.day = Civil(day - JulianEpoch)
	d.julian = true
}

func (d *decoder) finish() fault {
	if bad := d.finishDate(); bad != 0 {
		return bad
	}
	if d.seen.all(hasMeridiem) {
		if d.hour > 12 {
			return fieldOverflow
		}
		d.hour = d.hour%12 + d.meridiem
	}
	complete := d.seen.all(hasDate)
	if d.timeOnly {
		if d.minute > 59 || d.second > 60 || d.clock() > Day {
			return fieldOverflow
		}
		needsDate := (d.namedZone && d.Zone.changes != nil) || (d.seen&hasDate != 0 && !d.seen.all(hasZone))
		complete = d.seen.all(hasTime) && (complete || !needsDate)
	}
	if d.special == 0 && (!complete || (d.seen.all(hasSummerWord) && (d.namedZone || !d.seen.all(hasZone)))) {
		return badFormat
	}
	return 0
}

func (d *decoder) finishDate() fault {
	switch {
	case !d.seen.all(hasYear) || d.julian:
	case d.shortYear && !d.bc:
		if d.year += 1900; d.year < 1970 {
			d.year += 100
		}
	case d.year <= 0:
		return fieldOverflow
	case d.bc:
		d.year = 1 - d.year
	}
	if d.seen.all(hasYearDay) {
		d.year, d.month, d.day = Civil(DateOf(d.year, 1, d.yearDay))
	}
	return checkDate(d.seen, d.year, d.month, d.day)
}

// checkDate checks those fields that have been given.
func checkDate(given fieldSet, year, month, day int64) fault {
	switch {
	case given.all(hasMonth) && (month < 1 || month > 12), given.all(hasDay) && (day < 1 || day > 31):
		return monthOrDayOverflow
	case given.all(hasDate) && day > DaysInMonth(year, month):
		return fieldOverflow
	}
	return 0
}
