package datetime

import (
	"bytes"
	"math"
	"strconv"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// ParseInterval reads an interval in PostgreSQL's, SQL's or ISO 8601's style, and applies a modifier.
func ParseInterval(src []byte, m IntervalModifier) (Interval, error) {
	var sum intervalSum
	bad := sum.parse(src, m)
	if bad == badFormat {
		sum = intervalSum{}
		bad = sum.parseISO(src)
	}
	if bad == fieldOverflow || sum.overflow {
		return Interval{}, pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, src)
	} else if bad != 0 {
		return Interval{}, bad.error(src, "interval")
	}
	iv, err := NewInterval(12*sum.years+sum.months, sum.days, sum.micros)
	if err != nil {
		return iv, err
	}
	return m.Apply(iv)
}

// intervalSum gathers an interval's parts.
type intervalSum struct {
	years, months, days, micros int64
	overflow                    bool
}

func (s *intervalSum) addMicros(n, size int64) {
	var ok bool
	s.micros, ok = MulAdd(n, size, s.micros)
	s.overflow = s.overflow || !ok
}

func (s *intervalSum) add32(field *int64, n, size int64) {
	*field += n * size
	s.overflow = s.overflow || n != int64(int32(n)) || n*size != int64(int32(n*size)) || *field != int64(int32(*field))
}

// addPart adds a fraction of a unit that is size microseconds long.
func (s *intervalSum) addPart(f float64, size int64) {
	whole, rest := math.Modf(f * float64(size))
	s.addMicros(int64(whole+math.RoundToEven(rest)), 1)
}

func (s *intervalSum) addPartDays(f float64, days int64) {
	whole, rest := math.Modf(f * float64(days))
	s.add32(&s.days, int64(whole), 1)
	s.addPart(rest, Day)
}

// add adds n + f of a unit.
func (s *intervalSum) add(u Unit, n int64, f float64) {
	switch {
	case u < Days:
		s.addMicros(n, u.Micros())
		s.addPart(f, u.Micros())
	case u == Days:
		s.add32(&s.days, n, 1)
		s.addPart(f, Day)
	case u == Weeks:
		s.add32(&s.days, n, 7)
		s.addPartDays(f, 7)
	case u == Months:
		s.add32(&s.months, n, 1)
		s.addPartDays(f, DaysPerMonth)
	default:
		s.add32(&s.years, n, u.Months()/12)
		s.add32(&s.months, int64(math.RoundToEven(f*float64(u.Months()/12)*12)), 1)
	}
}

// unitSet has a bit for each Unit.
type unitSet uint32

const (
	secondUnits unitSet = 1<<Microseconds | 1<<Milliseconds | 1<<Seconds
	clockUnits          = secondUnits | 1<<Minutes | 1<<Hours
)

// parse reads the tokens from the right, so that each unit is known before its number.
func (s *intervalSum) parse(src []byte, m IntervalModifier) fault {
	var t tokens
	if !t.split(src) {
		return badFormat
	}
	var seen unitSet
	unit, ago := m.smallest(), false
	for i := t.n - 1; i >= 0 && !s.overflow; i-- {
		var found unitSet
		var bad fault
		switch text := t.at(i); {
		case string(text) == "ago":
			unit, ago = 0, true
		case t.shape(i) == wordShape:
			if unit = FindUnit(text); unit == 0 || unit >= Epoch {
				bad = badFormat
			}
		case t.shape(i) == timeShape || (t.shape(i) == signedShape && bytes.IndexByte(text, ':') > 0):
			unit, found, bad = Days, clockUnits, s.setClock(text, m.Fields == minuteBit|secondBit)
		default:
			unit, found, bad = s.addNumber(text, unit)
		}
		if bad != 0 || s.overflow {
			return bad
		} else if found&seen != 0 {
			return badFormat
		}
		seen |= found
	}
	if seen == 0 {
		return badFormat
	}
	if ago {
		s.overflow = s.micros == math.MinInt64 || min(s.years, s.months, s.days) == math.MinInt32
		s.years, s.months, s.days, s.micros = -s.years, -s.months, -s.days, -s.micros
	}
	return 0
}

func (s *intervalSum) setClock(text []byte, minutesFirst bool) fault {
	negative, unsigned := ascii.CutSign(text)
	c, bad := parseClock(unsigned, minutesFirst)
	micros, ok := MulAdd(c.hour, Hour, Clock(0, c.minute, c.second)+c.micros)
	if s.micros = micros; negative {
		s.micros = -micros
	}
	switch {
	case bad == 0 && ok:
		return 0
	case bad == badFormat || len(unsigned) < len(text):
		return badFormat
	}
	return fieldOverflow
}

// addNumber adds a number of a unit, or years-months, and returns the unit of a bare number before it.
func (s *intervalSum) addNumber(text []byte, unit Unit) (Unit, unitSet, fault) {
	n, rest, hasDigits := ascii.CutInt(text)
	if hasDigits && abs(n) == math.MaxInt64 {
		var err error
		if n, err = strconv.ParseInt(string(text[:len(text)-len(rest)]), 10, 64); err != nil {
			return 0, 0, fieldOverflow
		}
	}
	sign := int64(1)
	if text[0] == '-' {
		sign = -1
	}
	if ascii.Peek(rest) == '-' {
		months, after, _ := ascii.CutInt(rest[1:])
		total, ok := MulAdd(n, 12, sign*months)
		if months < 0 || months > 11 || !ok {
			return 0, 0, fieldOverflow
		} else if len(after) > 0 {
			return 0, 0, badFormat
		}
		unit, n, rest = Months, total, nil
	}
	f, bad := fraction(rest)
	if bad != 0 || unit == 0 || unit == Quarters || unit > Millennia {
		return 0, 0, badFormat
	}
	s.add(unit, n, float64(sign)*f)
	switch {
	case unit == Seconds && f != 0:
		return unit, secondUnits, 0
	case unit == Hours:
		return Days, 1 << Hours, 0
	}
	return unit, 1 << unit, 0
}
