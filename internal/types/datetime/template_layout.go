package datetime

import "pghbase/internal/types/ascii"

// layout is a template in which every field has a fixed place, as in most logs
// and row keys. Text that fits it exactly is read without the scanner's searching.
type layout struct {
	size     int
	literals []literalAt
	fields   []fieldAt
}

type literalAt struct {
	at int
	b  byte
}

type fieldAt struct {
	at, width int
	code      code
}

// layoutOf returns nil unless the template has only plain fields, each once.
func layoutOf(nodes []node) *layout {
	l := &layout{literals: make([]literalAt, 0, len(nodes)), fields: make([]fieldAt, 0, len(nodes))}
	var seen [codeOffset]bool
	for i := range nodes {
		n := &nodes[i]
		if n.pattern == nil {
			if len(n.text) > 1 || n.numeric() {
				return nil
			}
			l.literals, l.size = append(l.literals, literalAt{l.size, n.text[0]}), l.size+1
			continue
		}
		width, place := n.width, n.code
		switch n.code {
		case codeMonth, codeDay, codeHour24, codeMinute, codeSecond, codeMillis, codeMicros, codeZoneMinute, codeYear:
		case codeMonthShort:
			width, place = len("Jan"), codeMonth
		case codeZoneHour:
			width = len("+00")
		default:
			return nil
		}
		// An open number would go on into the digits of the next.
		runsOn := n.open && i+1 < len(nodes) && nodes[i+1].numeric()
		if seen[place] || runsOn || n.ordinal != 0 || (n.code == codeYear && width < len("YYYY")) {
			return nil
		}
		seen[place] = true
		l.fields, l.size = append(l.fields, fieldAt{l.size, width, n.code}), l.size+width
	}
	return l
}

// read fills in the scanner's values, if its text fits.
func (l *layout) read(s *scanner) bool {
	if l == nil || len(s.src) != l.size {
		return false
	}
	for _, literal := range l.literals {
		if s.src[literal.at] != literal.b {
			return false
		}
	}
	for _, f := range l.fields {
		text := s.src[f.at : f.at+f.width]
		switch f.code {
		case codeMonthShort:
			if s.values[codeMonth] = shortMonth(text); s.values[codeMonth] == 0 {
				return false
			}
			continue
		case codeZoneHour:
			if text[0] != '+' && text[0] != '-' {
				return false
			}
			s.zoneSign, text = ','-int64(text[0]), text[1:] // the comma lies between the signs
		case codeZoneMinute:
			s.zoneSign |= 1
		}
		var value int32
		for _, b := range text {
			if !ascii.IsDigit(b) {
				return false
			}
			value = 10*value + int32(b-'0')
		}
		s.values[f.code] = value
	}
	return true
}

// shortMonth returns the month that three letters name, or zero.
func shortMonth(s []byte) int32 {
	a, b, c := ascii.Upper(s[0]), ascii.Lower(s[1]), ascii.Lower(s[2])
	for i, name := range monthNames {
		if name[0] == a && name[1] == b && name[2] == c {
			return int32(i + 1)
		}
	}
	return 0
}
