package format

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"pghbase/internal/types"
)

// withLogTimes adds two spellings that logs use and SQL lacks: a web server's
// 01/Feb/2024:10:30:00 +0100, and syslog's Feb  1 10:30:00. The second gets
// the given year or, with none, the last in which it precedes the time modified.
// Any other spelling goes to otherwise.
func withLogTimes(parse, otherwise types.Parser, year int, modified *time.Time) types.Parser {
	var iso []byte
	return func(buf, src []byte) (types.Datum, []byte, error) {
		if len(src) >= len("01/Feb/2024:10:30:00") && src[2] == '/' && src[6] == '/' && src[11] == ':' && isNumber(src[:2]) && monthOf(src[3:]) > 0 {
			iso = appendMonthAndDay(append(iso[:0], src[7:11]...), monthOf(src[3:]), small(src[:2]))
			iso = append(append(iso, src[12:20]...), bytes.TrimLeft(src[20:], " ")...)
			return parse(buf, iso)
		}
		if yearlessLength(src) != len(src) || len(src) == 0 {
			return otherwise(buf, src)
		}
		digits, clock, _ := cutByte(bytes.TrimLeft(src[3:], " "), ' ')
		month, day, year := monthOf(src), small(digits), year
		if year == 0 {
			// Two days allow for any time zone, and for a clock that is wrong.
			latest := modified.UTC().AddDate(0, 0, 2)
			if year = latest.Year(); month > int(latest.Month()) || month == int(latest.Month()) && day > latest.Day() {
				year--
			}
		}
		iso = append(appendMonthAndDay(strconv.AppendInt(iso[:0], int64(year), 10), month, day), clock...)
		return parse(buf, iso)
	}
}

func appendMonthAndDay(dst []byte, month, day int) []byte {
	return append(dst, '-', byte('0'+month/10), byte('0'+month%10), '-', byte('0'+day/10), byte('0'+day%10), ' ')
}

// monthOf numbers the month whose short name starts a text, or is 0.
func monthOf(text []byte) int {
	if len(text) < 3 || text[0] < 'A' {
		return 0
	}
	name := [3]byte{text[0] &^ 0x20, text[1] | 0x20, text[2] | 0x20}
	return (strings.Index("JanFebMarAprMayJunJulAugSepOctNovDec", string(name[:])) + 3) / 3
}

// yearlessLength measures the time of syslog that starts a text, or is 0.
func yearlessLength(text []byte) int {
	if monthOf(text) == 0 || len(text) < len("Feb 1 10:30:00") || text[3] != ' ' {
		return 0
	}
	day, rest, _ := cutByte(bytes.TrimLeft(text[3:], " "), ' ')
	clock, _, _ := cutByte(rest, ' ')
	if !isNumber(day) || len(day) > 2 || len(clock) < len("10:30:00") || clock[2] != ':' {
		return 0
	}
	return len(text) - len(rest) + len(clock)
}
