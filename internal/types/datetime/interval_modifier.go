package datetime

import "fmt"

// IntervalModifier is what a type such as "interval day to second(3)" declares.
type IntervalModifier struct {
	// Fields is PostgreSQL's mask of the declared fields, and Precision the digits of a second.
	Fields, Precision int32
}

// The bits of IntervalModifier.Fields.
const (
	monthBit  = 1 << 1
	yearBit   = 1 << 2
	dayBit    = 1 << 3
	hourBit   = 1 << 10
	minuteBit = 1 << 11
	secondBit = 1 << 12
)

// AnyInterval declares nothing.
var AnyInterval = IntervalModifier{0x7FFF, 0xFFFF}

var intervalFields = map[int32]string{
	AnyInterval.Fields: "", yearBit: " year", monthBit: " month", dayBit: " day",
	hourBit: " hour", minuteBit: " minute", secondBit: " second",
	yearBit | monthBit:                       " year to month",
	dayBit | hourBit:                         " day to hour",
	dayBit | hourBit | minuteBit:             " day to minute",
	dayBit | hourBit | minuteBit | secondBit: " day to second",
	hourBit | minuteBit:                      " hour to minute",
	hourBit | minuteBit | secondBit:          " hour to second",
	minuteBit | secondBit:                    " minute to second",
}

// Valid reports whether SQL can declare these fields.
func (m IntervalModifier) Valid() bool {
	_, ok := intervalFields[m.Fields]
	return ok
}

// String is what follows "interval" in the type's name.
func (m IntervalModifier) String() string {
	if m.Precision == AnyInterval.Precision {
		return intervalFields[m.Fields]
	}
	return fmt.Sprintf("%s(%d)", intervalFields[m.Fields], m.Precision)
}

// smallest is the last declared field.
func (m IntervalModifier) smallest() Unit {
	switch {
	case m.Fields&secondBit != 0:
		return Seconds
	case m.Fields&minuteBit != 0:
		return Minutes
	case m.Fields&hourBit != 0:
		return Hours
	case m.Fields&dayBit != 0:
		return Days
	case m.Fields&monthBit != 0:
		return Months
	}
	return Years
}

// Apply drops the fields that are smaller than those declared, and rounds the seconds.
func (m IntervalModifier) Apply(iv Interval) (Interval, error) {
	if unit := m.smallest(); unit != Seconds {
		return iv.Truncate(unit), nil
	}
	rounded := RoundFraction(iv.Micros, int(m.Precision))
	if rounded != 0 && rounded^iv.Micros < 0 {
		return iv, ErrIntervalRange
	}
	iv.Micros = rounded
	return iv, nil
}
