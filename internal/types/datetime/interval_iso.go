package datetime

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"pghbase/internal/types/ascii"
)

// isoHalf describes the date or the time of an ISO 8601 duration.
type isoHalf struct {
	// letters name the units, as in P1Y2M3D. The first three may instead be
	// written in order, with the separator between them or in compactSize digits.
	letters     string
	units       []Unit
	separator   byte
	compactSize int
}

var (
	isoDateHalf = isoHalf{"YMDW", []Unit{Years, Months, Days, Weeks}, '-', len("YYYYMMDD")}
	isoTimeHalf = isoHalf{"HMS", []Unit{Hours, Minutes, Seconds}, ':', len("hhmmss")}
)

func (s *intervalSum) parseISO(src []byte) fault {
	if len(src) < 2 || src[0] != 'P' {
		return badFormat
	}
	half := &isoDateHalf
	for text := range bytes.SplitSeq(src[1:], []byte("T")) {
		if half == nil {
			return badFormat
		}
		if bad := s.addHalf(text, half); bad != 0 {
			return bad
		}
		if half == &isoTimeHalf && len(text) > 0 && !ascii.IsLetter(text[len(text)-1]) {
			half = nil // a time without letters ends the text
		} else {
			half = &isoTimeHalf
		}
	}
	return 0
}

func (s *intervalSum) addHalf(text []byte, half *isoHalf) fault {
	for first := true; len(text) > 0 && !s.overflow; first = false {
		n, f, rest, bad := cutISONumber(text)
		if bad != 0 {
			return bad
		}
		if i := strings.IndexByte(half.letters, ascii.Peek(rest)); i >= 0 {
			s.add(half.units[i], n, f)
			text = rest[1:]
			continue
		}
		digits, _ := ascii.CutDigits(bytes.TrimPrefix(text, []byte("-")))
		switch {
		case !first:
			return badFormat
		case len(rest) > 0 || len(digits) != half.compactSize:
			return s.addInOrder(text, half)
		}
		s.add(half.units[0], n/10000, 0)
		s.add(half.units[1], n/100%100, 0)
		s.add(half.units[2], n%100, f)
		break
	}
	return 0
}

func (s *intervalSum) addInOrder(text []byte, half *isoHalf) fault {
	for _, unit := range half.units[:3] {
		n, f, rest, bad := cutISONumber(text)
		if s.add(unit, n, f); bad != 0 || len(rest) == 0 {
			return bad
		}
		if rest[0] != half.separator {
			break
		}
		text = rest[1:]
	}
	return badFormat
}

func cutISONumber(s []byte) (whole int64, part float64, rest []byte, bad fault) {
	end := 0
	if ascii.Peek(s) == '-' {
		end++
	}
	if end = skip(s, end, ascii.IsDigit, "."); ascii.Lower(ascii.Peek(s[end:])) == 'e' {
		_, after, _ := ascii.CutInt(s[end+1:])
		end = len(s) - len(after)
	}
	x, err := strconv.ParseFloat(string(s[:end]), 64)
	if err != nil {
		return 0, 0, nil, badFormat
	}
	if math.Abs(x) > 1e15 {
		return 0, 0, nil, fieldOverflow
	}
	n, part := math.Modf(x)
	return int64(n), part, s[end:], 0
}
