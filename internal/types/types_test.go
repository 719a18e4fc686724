package types

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/jsonb"
)

// outcome is a result's text, or its error's SQLSTATE.
func outcome(text string, err error) string {
	if err != nil {
		return string(pgerr.From(err).Code)
	}
	return text
}

func TestLookup(t *testing.T) {
	const dayToSecond, year, allFields = 7176, 4, 0x7FFF
	for _, c := range []struct {
		name      string
		modifiers []int32
		want      string
	}{
		{"int4", nil, "integer"}, {"_text", nil, "text[]"}, {"varchar", []int32{8}, "character varying(8)"},
		{"_bpchar", []int32{2}, "character(2)[]"}, {"numeric", []int32{12}, "numeric(12,0)"}, {"numeric", []int32{3, -2}, "numeric(3,-2)"},
		{"timestamptz", []int32{0}, "timestamp(0) with time zone"}, {"time", []int32{9}, "time(6) without time zone"},
		{"interval", []int32{dayToSecond, 3}, "interval day to second(3)"}, {"interval", []int32{year}, "interval year"},
		{"interval", []int32{allFields}, "interval"}, {"interval", []int32{3}, "22023"},
		{"varchar", []int32{0}, "22023"}, {"numeric", []int32{1001}, "22023"}, {"numeric", []int32{1, 2, 3}, "22023"},
		{"int4", []int32{1}, "42601"}, {"money", nil, "0A000"}, {"nothing", nil, "42704"}, {"_void", nil, "42704"}, {"", nil, "42704"},
	} {
		typ, err := Lookup(c.name, c.modifiers)
		if got := outcome(typ.String(), err); got != c.want {
			t.Errorf("%s%v is %s, want %s", c.name, c.modifiers, got, c.want)
		}
	}
}

func TestTemplatesOfColumns(t *testing.T) {
	c := zoneContext(t, testZone)
	for _, test := range []struct {
		oid                        OID
		template, text, want, back string
	}{
		{Timestamptz, accessLogTemplate, "10/Oct/2000:13:55:36 -0700", "2000-10-10 16:55:36-04", "10/Oct/2000:16:55:36 -0400"},
		{Timestamptz, "YYYYMMDDHH24MISS", "20240310023000", "2024-03-10 03:30:00-04", "20240310033000"},
		{Timestamp, `YYYY-MM-DD"T"HH24:MI:SS.MS"Z"`, "2024-03-10T02:30:00.250Z", "2024-03-10 02:30:00.25", "2024-03-10T02:30:00.250Z"},
		{Date, "YYYYMM", "202402", "2024-02-01", "202402"},
		{Time, "HH12:MI AM", "01:05 PM", "13:05:00", "01:05 PM"},
		{Timestamptz, accessLogTemplate, "10/Oct/2000", "22007", ""},
		{Timestamptz, "DD/Mon/YYYY:HH24:MI:SS", "10/Oct/2000:13:55:36 -0700", "22007", ""},
		{Date, "YYYYMMDD", "", "22007", ""},
		{Date, "YYYYMMDD", "20230229", "22008", ""},
		{Timestamptz, "YYYY TZ", "", "0A000", ""},
		{Int4, "YYYY", "", "42804", ""},
	} {
		typ, back := test.oid.Type(), ""
		var d Datum
		parse, err := TemplateParser(typ, test.template, c)
		if err == nil {
			d, _, err = parse(nil, []byte(test.text))
		}
		if err == nil {
			format, _ := TemplateFormatter(typ, test.template, c)
			back = string(format(nil, d))
		}
		if got := outcome(string(TextFormatter(typ, c)(nil, d)), err); got != test.want || back != test.back {
			t.Errorf("%q by %s gives %s and %q, want %s and %q", test.text, test.template, got, back, test.want, test.back)
		}
	}
}

func TestWordsForNow(t *testing.T) {
	c := zoneContext(t, testZone)
	now, _, _ := TextParser(Timestamptz.Type(), c)(nil, []byte("2024-11-03 01:30:00.5-04"))
	c.Now = now.Int
	for text, want := range map[string]string{
		"now": "2024-11-03 01:30:00.5-04", "today": "2024-11-03 00:00:00-04", "tomorrow 9:00": "2024-11-04 09:00:00-05", "Yesterday": "2024-11-02 00:00:00-04",
	} {
		d, _, err := TextParser(Timestamptz.Type(), c)(nil, []byte(text))
		if got := outcome(string(TextFormatter(Timestamptz.Type(), c)(nil, d)), err); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestRecords(t *testing.T) {
	row := func(n Datum, text string) Datum {
		return Datum{Bytes: AppendField(AppendField(nil, []byte("n"), Int4.Type(), n), []byte("s"), Text.Type(), Datum{Bytes: []byte(text)})}
	}
	typ := Record.Type()
	rising := []Datum{row(Datum{Int: -1}, `a "b\`), row(Datum{Int: 1}, ""), row(Datum{Int: 1}, "a"), row(Null, "a")}
	for i, want := range []string{`(-1,"a ""b\\")`, `(1,"")`, "(1,a)", "(,a)"} {
		if got := string(TextFormatter(typ, nil)(nil, rising[i])); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		key := KeyFormatter(typ)
		if i > 0 && (Comparer(typ)(rising[i-1], rising[i]) >= 0 || bytes.Compare(key(nil, rising[i-1]), key(nil, rising[i])) >= 0) {
			t.Errorf("%s is out of order", want)
		}
	}
	if got := fmt.Sprintf("%x", BinaryFormatter(typ)(nil, rising[3])); got != "00000002"+"00000017ffffffff"+"000000190000000161" {
		t.Errorf("sent as %s", got)
	}
}

func TestDeepRecordsAreRefused(t *testing.T) {
	record := AppendField(nil, nil, Text.Type(), Datum{Bytes: []byte(`"`)})
	for depth := 2; depth <= 40; depth++ {
		record = AppendField(nil, nil, Record.Type(), Datum{Bytes: record})
		if got := outcome("ok", CheckRecord(record)); (depth <= 20 && got != "ok") || (depth >= 30 && got != "54000") {
			t.Errorf("at depth %d: %s", depth, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	ints, _ := ArrayOf(Int4.Type())
	for i, c := range []struct {
		parse     Parser
		src, want string
	}{
		{TextParser(JSONB.Type(), nil), nested(jsonb.MaxDepth), "ok"},
		{TextParser(JSONB.Type(), nil), nested(jsonb.MaxDepth + 1), "54001"},
		{TextParser(JSON.Type(), nil), nested(1 << 20), "54001"},
		{TextParser(ints, nil), strings.Repeat("{", 1<<20), "54000"},
		{TextParser(ints, nil), "[1:2000000000]={1}", "54000"},
		{TextParser(Numeric.Type(), nil), strings.Repeat("9", 1<<20), "22003"},
		{TextParser(Text.Type(), nil), "twelve bytes\x00", "22021"},
		{TextParser(Text.Type(), nil), "\xff", "22021"},
		{BinaryParser(Int4.Type()), "\x00", "08P01"},
		{BinaryParser(Int2.Type()), "\x00\x00\x00", "22P03"},
		{BinaryParser(Date.Type()), "\x7f\xff\xff\xfe", "22008"},
		{BinaryParser(ints), "\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x17\x07\x00\x00\x00\x00\x00\x00\x01", "08P01"},
		{BinaryParser(ints), "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x19", "42804"},
	} {
		if _, _, err := c.parse(nil, []byte(c.src)); outcome("ok", err) != c.want {
			t.Errorf("case %d: got %v, want %s", i, err, c.want)
		}
	}
}

// TestStoredForms pins bytes that tables hold, which no later version may read differently.
func TestStoredForms(t *testing.T) {
	for _, c := range []struct{ name, text, value, key string }{
		{"int4", "-2", "", "7ffffffffffffffe"},
		{"float8", "-1", "", "400fffffffffffff"},
		{"text", "a", "61", "6100"},
		{"bytea", `\x0001`, "0001", "00ff010000"},
		{"numeric", "1.50", "029600000000000000", "048000011000"},
		{"numeric", "-1e19", "f100008ac7230489e80000", "027fffebf4ff"},
		{"inet", "10.0.0.1/8", "040a000000080a000001", "040a000000080a000001"},
		{"interval", "1 mon 2 days 3 us", "00000000000000030000000200000001", "80000000000000200000000000000003"},
		{"jsonb", `{"a": true}`, "076105" + "0200000003000000" + "020000000100", "0700000001610005"},
		{"_text", "{a,NULL}", "61" + "0100000001000080" + "0200000001000000" + "020000000102", "0161000200" + "010000000280000001"},
	} {
		typ, _ := Lookup(c.name, nil)
		d, _, err := TextParser(typ, nil)(nil, []byte(c.text))
		if got := fmt.Sprintf("%x %x", d.Bytes, KeyFormatter(typ)(nil, d)); err != nil || got != c.value+" "+c.key {
			t.Errorf("%s %s: got %s, %v", c.name, c.text, got, err)
		}
	}
}
