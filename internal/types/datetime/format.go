package datetime

import (
	"strconv"

	"pghbase/internal/types/ascii"
)

func append2(dst []byte, n int64) []byte {
	return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
}

// appendDay appends a date but for its era, and reports whether that is BC.
func appendDay(dst []byte, date int64) ([]byte, bool) {
	year, month, day := Civil(date)
	bc := year <= 0
	if bc {
		year = 1 - year
	}
	if year < 10000 {
		dst = append2(append2(dst, year/100), year%100)
	} else {
		dst = strconv.AppendInt(dst, year, 10)
	}
	return append2(append(append2(append(dst, '-'), month), '-'), day), bc
}

func appendEra(dst []byte, bc bool) []byte {
	if bc {
		return append(dst, " BC"...)
	}
	return dst
}

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

// AppendDate appends a date in the ISO style.
func AppendDate(dst []byte, date int64) []byte {
	if IsInfiniteDate(date) {
		return appendInfinity(dst, date)
	}
	return appendEra(appendDay(dst, date))
}

// AppendTime appends a time of day.
func AppendTime(dst []byte, clock int64) []byte {
	return appendPastHour(append2(dst, clock/Hour), clock%Hour)
}

func appendPastHour(dst []byte, micros int64) []byte {
	seconds, fraction := micros/Second, micros%Second
	dst = append2(append(append2(append(dst, ':'), seconds/60), ':'), seconds%60)
	if fraction == 0 {
		return dst
	}
	dst = append2(append2(append2(append(dst, '.'), fraction/10000), fraction/100%100), fraction%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendOffset appends seconds east of UTC as +HH[:MM[:SS]].
func AppendOffset(dst []byte, seconds int64) []byte { return appendOffset(dst, seconds, false) }

func appendOffset(dst []byte, seconds int64, withMinutes bool) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	if dst = append(dst, sign); seconds >= 100*3600 {
		dst = append(dst, '1')
	}
	if dst = append2(dst, seconds/3600%100); withMinutes || seconds%3600 != 0 {
		dst = append2(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = append2(append(dst, ':'), seconds%60)
	}
	return dst
}

// Style is a way to write a timestamp.
type Style uint8

// The styles. XSD, which JSON uses, has a T before the time and minutes in every offset.
const (
	ISO Style = iota
	XSD
)

// AppendTimestamp appends a timestamp, or with a zone a timestamptz.
func AppendTimestamp(dst []byte, ts int64, zone *Zone, style Style) []byte {
	if IsInfinite(ts) {
		return appendInfinity(dst, ts)
	}
	var offset int64
	if zone != nil {
		offset = zone.Offset(ts)
	}
	date, clock := Split(ts + offset*Second)
	dst, bc := appendDay(dst, date)
	dst = AppendTime(append(dst, " T"[style]), clock)
	if zone != nil {
		dst = appendOffset(dst, offset, style == XSD)
	}
	return appendEra(dst, bc)
}

// AppendText appends the interval in the postgres style.
func (iv Interval) AppendText(dst []byte) []byte {
	start, afterNegative := len(dst), false
	begin := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if afterNegative && n > 0 {
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	units := [...]string{" year", " mon", " day"}
	for i, n := range [...]int32{iv.Months / 12, iv.Months % 12, iv.Days} {
		if n == 0 {
			continue
		}
		begin(int64(n))
		if dst = append(strconv.AppendInt(dst, int64(n), 10), units[i]...); n != 1 {
			dst = append(dst, 's')
		}
	}
	if iv.Micros == 0 && len(dst) > start {
		return dst
	}
	if begin(iv.Micros); iv.Micros < 0 {
		dst = append(dst, '-')
	}
	return appendPastHour(ascii.AppendPadded(dst, abs(iv.Micros/Hour), 2), abs(iv.Micros%Hour))
}

func abs(n int64) int64 { return max(n, -n) }
