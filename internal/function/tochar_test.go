package function

import (
	"strings"
	"testing"
)

// Each of these has patterns for one field, which a template gets only once.
var (
	intervalPatterns = []string{"HH HH12 HH24 hh24", "MI", "SS", "MS", "US FF1 FF4", "SSSS", "AM p.m.", "MM RM rm", "DD", "DDD CC",
		"W", "WW", "Q", `"T" "a\"b" x`, "BC a.d."}
	datePatterns = append([]string{"Y,YYY IYYY IY YYYY YY", "MONTH Month mon Mon", "DAY Day dy D ID", "IDDD", "IW", "J", "TZ tz OF", "TZH", "TZM"}, intervalPatterns...)
)

func (x *crossCheck) timeTemplate(fields []string) typedText {
	var b strings.Builder
	for _, i := range x.r.Perm(len(fields))[:1+x.r.IntN(4)] {
		b.WriteString(x.pick("", "", "", "", "FM", "TM") + x.word(fields[i]) + x.pick("", "", "", "", "th") + x.pick("", " ", "-", ":", ", "))
	}
	return typedText{tText, b.String()}
}

func TestTimeTemplatesAgreeWithPostgres(t *testing.T) {
	x := newCrossCheck(t, "America/St_Johns")
	for range 1500 {
		x.call("to_char", x.random(tInterval), x.timeTemplate(append([]string{"YYYY YYY YY Y yyyy"}, intervalPatterns...)))
		template := x.timeTemplate(datePatterns)
		x.call("to_char", x.random(tTimestamp), template)
		x.call("to_char", x.random(tTimestamptz), template)
		x.call(x.word("to_timestamp to_date"), typedText{tText, x.cases[len(x.cases)-1].Got}, template)
	}
	for _, c := range [][2]string{
		{"2000    JUN", "YYYY MON"}, {"2000 - JUN", "YYYY-MON"}, {"2000JUN", "YYYY///MON"}, {"2000    JUN", "FXYYYY MON"}, {"2000 -10", "YYYY TZH"},
		{"2000y6m1d", `yyyy"y"MM"m"DD"d"`}, {"20001", "YYYYMMDD"}, {"2024-02-30", "YYYY-MM-DD"}, {"13 pm", "HH12 am"}, {"", "YYYY"}, {"x", ""},
		{"1 2", "DD DD"}, {"99999999999", "YYYY"}, {"2024 xyz", "YYYY Mon"}, {"12:3", "SS.MS"}, {"2024-1x", "YYYY-MMDD"}, {"2024-01-01 junk", "YYYY-MM-DD"},
	} {
		x.call("to_timestamp", typedText{tText, c[0]}, typedText{tText, c[1]})
	}
}

func (x *crossCheck) numberTemplate() string {
	return x.pick("", "", "FM") + x.pick("", "", "", "", "S", "MI", "SG", "PL", "L", `"n="`) + x.pick("9", "0", "999", "0999", "990", "9,999", "9G999G990") +
		x.pick("", "", ".", ".9", ".99", "D00", ".0099", "V99") + x.pick("", "", "", "", "S", "MI", "PR", "PL", "th", "EEEE", " %")
}

func TestNumberTemplatesAgreeWithPostgres(t *testing.T) {
	x := newCrossCheck(t, "UTC")
	for range 1500 {
		template := typedText{tText, x.numberTemplate()}
		if x.r.IntN(30) == 0 {
			template.text = x.pick("RN", "FMRN", "rn", ".99", "FM.90", "S.9", "")
		}
		x.call("to_char", typedText{sig(tInt4, tInt8)[x.r.IntN(2)], x.word("0 1 -1 12 -485 3999 1234567")}, template)
		value := x.word("0 0.1 -0.1 0.004 -0.004 1 12.5 -12.345 485 999.999 -1234.5 1234567.891 NaN")
		if strings.HasSuffix(template.text, "th") && value == "NaN" {
			continue
		}
		x.call("to_char", typedText{sig(tFloat4, tFloat8)[x.r.IntN(2)], value}, template)
		x.call("to_char", typedText{tNumeric, value}, template)
		x.call("to_number", typedText{tText, x.pick(x.cases[len(x.cases)-1].Got, value)}, template)
	}
}
