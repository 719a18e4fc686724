package function

import (
	"pghbase/internal/types/datetime"
)

const formattingTitle = "Formatting"

func init() {
	const doc = "Writes the value by a template."
	for _, t := range timestampTypes {
		register(formattingTitle, t.zoned(scalar("to_char", sig(t.oid, tText), tText, perCall(timestampToChar), doc,
			"to_char("+t.literal("2024-02-29 13:47")+", 'Dy DD Mon YYYY HH12:MI am')", "Thu 29 Feb 2024 01:47 pm")))
	}
	register(formattingTitle,
		scalar("to_char", sig(tInterval, tText), tText, perCall(intervalToChar), doc, "to_char(interval '26:05', 'HH24\"h\"MI')", "26h05"),
		scalar("to_timestamp", sig(tText, tText), tTimestamptz, perCall(textToTime), "Reads a time by a template.",
			"to_timestamp('10/Oct/2000:13:55:36 -0700', 'DD/Mon/YYYY:HH24:MI:SS TZHTZM')", "2000-10-10 20:55:36+00").stable(),
		scalar("to_date", sig(tText, tText), tDate, perCall(textToTime), "Reads a date by a template.", "to_date('20240229', 'YYYYMMDD')", "2024-02-29"),
	)
}

func timeTemplates() func([]byte) (*datetime.Template, error) {
	return remember(func(text []byte) (*datetime.Template, error) { return datetime.CompileTemplate(string(text)), nil })
}

func timestampToChar(c *Call) kernelMaker {
	compile := timeTemplates()
	var zone *datetime.Zone
	if c.Args[0].OID == tTimestamptz {
		zone = new(zoneFor(c, tTimestamptz))
	}
	return appendBinary(func(dst []byte, ts int64, template []byte) ([]byte, error) {
		if len(template) == 0 || datetime.IsInfinite(ts) {
			return dst, errNull
		}
		t, _ := compile(template)
		return t.AppendTimestamp(dst, ts, zone), nil
	})
}

func intervalToChar(*Call) kernelMaker {
	compile := timeTemplates()
	return appendBinary(func(dst, iv, template []byte) ([]byte, error) {
		if len(template) == 0 {
			return dst, errNull
		}
		t, _ := compile(template)
		return t.AppendInterval(dst, datetime.IntervalOf(iv))
	})
}

func textToTime(c *Call) kernelMaker {
	compile, zone := timeTemplates(), zoneFor(c, c.Ret.OID)
	return binary(func(text, template []byte) (int64, error) {
		t, _ := compile(template)
		switch r, err := t.Parse(text); {
		case err != nil:
			return 0, err
		case c.Ret.OID == tTimestamptz:
			return r.Instant(zone)
		case !datetime.ValidDate(r.Date):
			return 0, fieldOverflow(`date out of range: "%s"`, text)
		default:
			return r.Date, nil
		}
	})
}
