package datetime

import (
	"strings"
	"unicode/utf8"

	"pghbase/internal/types/ascii"
)

// Template is a compiled pattern of to_char, to_date and to_timestamp, such as YYYY-MM-DD.
type Template struct {
	nodes  []node
	layout *layout
}

// node is a pattern, or else one character of literal text.
type node struct {
	*pattern
	text string
	// loose marks unquoted punctuation or space, which matches any such character or none.
	loose bool
	// fill is the prefix FM, and translate TM. Neither pads.
	fill, translate bool
	// ordinal is 'T' for the suffix TH, and 't' for th.
	ordinal byte
	// open says that no digit follows, so that a number may have any length.
	open bool
}

// pattern is a keyword of a template.
type pattern struct {
	name string
	code code
	// width is the number of digits of a numeric pattern, and zero for the others.
	width    int
	calendar calendar
}

type calendar uint8

const (
	gregorian calendar = iota + 1
	isoWeeks
)

type code uint8

// The codes from codeWeekday on need a date, and so do not suit an interval.
const (
	codeHour12 code = iota
	codeHour24
	codeMinute
	codeSecond
	codeMillis
	codeMicros
	codeFraction
	codeDaySeconds
	codeMeridiem
	codeYear
	codeYearComma
	codeISOYear
	codeCentury
	codeQuarter
	codeMonth
	codeRomanMonth
	codeWeek
	codeISOWeek
	codeMonthWeek
	codeDay
	codeJulian
	codeISOYearDay
	codeYearDay
	codeFixed
	codeWeekday
	codeISOWeekday
	codeDayName
	codeDayShort
	codeMonthName
	codeMonthShort
	codeEra
	codeZone
	codeZoneHour
	codeZoneMinute
	codeOffset
)

// patterns has longer names before those that they start with. Each is also known in lower case.
var patterns = func() (all []pattern) {
	for _, p := range []pattern{
		{"A.D.", codeEra, 0, 0}, {"AD", codeEra, 0, 0}, {"B.C.", codeEra, 0, 0}, {"BC", codeEra, 0, 0},
		{"A.M.", codeMeridiem, 0, 0}, {"AM", codeMeridiem, 0, 0}, {"P.M.", codeMeridiem, 0, 0}, {"PM", codeMeridiem, 0, 0},
		{"CC", codeCentury, 2, 0}, {"DAY", codeDayName, 0, 0}, {"Day", codeDayName, 0, 0},
		{"DY", codeDayShort, 0, 0}, {"Dy", codeDayShort, 0, 0},
		{"DDD", codeYearDay, 3, gregorian}, {"DD", codeDay, 2, gregorian}, {"D", codeWeekday, 1, gregorian},
		{"FF1", codeFraction, 1, 0}, {"FF2", codeFraction, 2, 0}, {"FF3", codeFraction, 3, 0},
		{"FF4", codeFraction, 4, 0}, {"FF5", codeFraction, 5, 0}, {"FF6", codeFraction, 6, 0}, {"FX", codeFixed, 0, 0},
		{"HH24", codeHour24, 2, 0}, {"HH12", codeHour12, 2, 0}, {"HH", codeHour12, 2, 0},
		{"IDDD", codeISOYearDay, 3, isoWeeks}, {"ID", codeISOWeekday, 1, isoWeeks}, {"IW", codeISOWeek, 2, isoWeeks},
		{"IYYY", codeISOYear, 4, isoWeeks}, {"IYY", codeISOYear, 3, isoWeeks},
		{"IY", codeISOYear, 2, isoWeeks}, {"I", codeISOYear, 1, isoWeeks}, {"J", codeJulian, 1, 0},
		{"MI", codeMinute, 2, 0}, {"MM", codeMonth, 2, gregorian}, {"MS", codeMillis, 3, 0},
		{"MONTH", codeMonthName, 0, gregorian}, {"Month", codeMonthName, 0, gregorian},
		{"MON", codeMonthShort, 0, gregorian}, {"Mon", codeMonthShort, 0, gregorian},
		{"OF", codeOffset, 0, 0}, {"Q", codeQuarter, 1, 0}, {"RM", codeRomanMonth, 0, gregorian},
		{"SSSSS", codeDaySeconds, 5, 0}, {"SSSS", codeDaySeconds, 4, 0}, {"SS", codeSecond, 2, 0},
		{"TZH", codeZoneHour, 0, 0}, {"TZM", codeZoneMinute, 2, 0}, {"TZ", codeZone, 0, 0}, {"US", codeMicros, 6, 0},
		{"WW", codeWeek, 2, gregorian}, {"W", codeMonthWeek, 1, gregorian},
		{"Y,YYY", codeYearComma, 5, gregorian}, {"YYYY", codeYear, 4, gregorian}, {"YYY", codeYear, 3, gregorian},
		{"YY", codeYear, 2, gregorian}, {"Y", codeYear, 1, gregorian},
	} {
		all = append(all, p)
		p.name = strings.ToLower(p.name)
		all = append(all, p)
	}
	return all
}()

// CompileTemplate compiles a template. Whatever is not a pattern is literal text.
func CompileTemplate(s string) *Template {
	nodes := make([]node, 0, min(len(s), 32))
	for len(s) > 0 {
		var n node
		if s, n.fill = cutEither(s, "FM", "fm"); !n.fill {
			s, n.translate = cutEither(s, "TM", "tm")
		}
		if n.pattern = findPattern(s); n.pattern == nil {
			nodes, s = appendLiteral(nodes, s)
			continue
		}
		if s = s[len(n.name):]; strings.HasPrefix(s, "TH") || strings.HasPrefix(s, "th") {
			n.ordinal, s = s[0], s[2:]
		} else {
			s = strings.TrimPrefix(s, "SP")
		}
		nodes = append(nodes, n)
	}
	for i := range nodes {
		nodes[i].open = nodes[i].fill || nodes[i].ordinal != 0 || i+1 == len(nodes) || !nodes[i+1].numeric()
	}
	return &Template{nodes, layoutOf(nodes)}
}

func (n *node) numeric() bool {
	if n.pattern == nil {
		return ascii.IsDigit(n.text[0])
	}
	return n.width > 0
}

func cutEither(s, a, b string) (string, bool) {
	if strings.HasPrefix(s, a) || strings.HasPrefix(s, b) {
		return s[len(a):], true
	}
	return s, false
}

func findPattern(s string) *pattern {
	if len(s) == 0 || !ascii.IsLetter(s[0]) {
		return nil
	}
	for i := range patterns {
		if p := &patterns[i]; p.name[0] == s[0] && strings.HasPrefix(s, p.name) {
			return p
		}
	}
	return nil
}

func appendLiteral(nodes []node, s string) ([]node, string) {
	literal, quoted, rest := CutLiteral(s)
	for len(literal) > 0 {
		_, size := utf8.DecodeRuneInString(literal)
		nodes = append(nodes, node{text: literal[:size], loose: !quoted && isSeparator(literal[0])})
		literal = literal[size:]
	}
	return nodes, rest
}

// CutLiteral takes a quoted string or one character off the front of a template for dates or numbers.
func CutLiteral(s string) (literal string, quoted bool, rest string) {
	if !strings.HasPrefix(s, `"`) {
		if strings.HasPrefix(s, `\"`) {
			s = s[1:]
		}
		_, size := utf8.DecodeRuneInString(s)
		return s[:size], false, s[size:]
	}
	var text []byte
	i := 1
	for ; i < len(s) && s[i] != '"'; i++ {
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		text = append(text, s[i])
	}
	return string(text), true, s[min(i+1, len(s)):]
}

func isSeparator(b byte) bool { return ascii.IsSpace(b) || isPunctuation(b) }

// Readable returns an error if the template has a pattern that can only be written.
func (t *Template) Readable() error {
	for i := range t.nodes {
		if n := &t.nodes[i]; n.pattern != nil && (n.code == codeZone || n.code == codeOffset) {
			return writeOnly(n)
		}
	}
	return nil
}

var (
	monthNames = []string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	dayNames    = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
	romanMonths = []string{"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"}
	choiceWords = []string{"AM", "PM", "A.M.", "P.M.", "AD", "BC", "A.D.", "B.C."}
)

// choices returns the two words of an era or meridiem pattern.
func (p *pattern) choices() []string {
	at := len(p.name) - 2
	if p.code == codeEra {
		at += 4
	}
	return choiceWords[at : at+2]
}
