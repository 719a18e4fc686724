package types

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pghbase/internal/pgerr"
)

func fuzzedTypes() (all []Type) {
	for _, e := range entries {
		if all = append(all, e.oid.Type()); e.array != 0 {
			all = append(all, e.array.Type())
		}
	}
	return append(all, NumericType(6, 2), Type{Bpchar, 3 + modOffset})
}

// checkRoundTrip requires a coded error, or a value that reads back from both its forms.
func checkRoundTrip(t *testing.T, typ Type, c *Context, parse Parser, src []byte) {
	d, _, err := parse(nil, src)
	if err != nil {
		if pgerr.Is(err, pgerr.InternalError) {
			t.Fatalf("%s: %v", typ, err)
		}
		return
	}
	key, text := KeyFormatter(typ), TextFormatter(typ, c)(nil, d)
	fromText, _, err := TextParser(typ, c)(nil, text)
	// PostgreSQL too cannot read back the most negative interval.
	if !strings.Contains(string(text), "-2562047788:00:54.775808") && (err != nil || !bytes.Equal(key(nil, fromText), key(nil, d))) {
		t.Fatalf("%s %q does not read back from %q: %v", typ, src, text, err)
	}
	fromBinary, _, err := BinaryParser(typ)(nil, BinaryFormatter(typ)(nil, d))
	if err != nil || Comparer(typ)(fromBinary, d) != 0 {
		t.Fatalf("%s %q does not read back from binary: %v", typ, src, err)
	}
}

func FuzzParsers(f *testing.F) {
	all, c := fuzzedTypes(), zoneContext(f, testZone)
	for i, typ := range all {
		for k, text := range inputs(f)[typ.OID.Name()] {
			if d, _, err := TextParser(typ, c)(nil, []byte(text)); err == nil && k%4 == 0 && len(d.Bytes) < 100 {
				f.Add(uint8(i), []byte(text))
				f.Add(uint8(i), BinaryFormatter(typ)(nil, d))
				f.Add(uint8(i+1), []byte(`[0:0][1:2]={{"`+text+`",NULL}}`))
			}
		}
	}
	for oid, text := range map[OID]string{Char: `\351`, ObjectID: "-1", Regclass: "-", Int2Vector: "1 -2", OIDVector: "", ACLItem: `"a=b"=r*w/c`} {
		f.Add(uint8(slices.Index(all, oid.Type())), []byte(text))
	}
	f.Fuzz(func(t *testing.T, which uint8, src []byte) {
		typ := all[int(which)%len(all)]
		checkRoundTrip(t, typ, c, TextParser(typ, c), src)
		checkRoundTrip(t, typ, c, BinaryParser(typ), src)
	})
}

func FuzzTemplates(f *testing.F) {
	f.Add(accessLogTemplate, "10/Oct/2000:13:55:36 -0700")
	f.Add(`FXIYYY-IW-ID "at" FMHH12th a.m. FF3`, "2024-09-4 at 1st p.m. 123")
	f.Add("CC Y,YYY DDD J RM BC Day", "21 2,024 060 1 II AD Monday")
	c, typ := zoneContext(f, testZone), Timestamptz.Type()
	f.Fuzz(func(t *testing.T, template, text string) {
		format, _ := TemplateFormatter(typ, template, c)
		if parse, err := TemplateParser(typ, template, c); err == nil {
			checkRoundTrip(t, typ, c, parse, []byte(text))
			checkRoundTrip(t, typ, c, parse, format(nil, Datum{Int: int64(len(text)) * 1e15}))
		}
	})
}

func FuzzZones(f *testing.F) {
	for _, name := range []string{"asia/tokyo", "-3.5", "<+04>-4", "CET-1CEST,M3.5.0,M10.5.0/3", "interval '1:30'"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		zone, err := LoadZone(name)
		if err != nil {
			return
		}
		again, err := LoadZone(zone.String())
		show := func(c Context) string { return string(TextFormatter(Timestamptz.Type(), &c)(nil, Datum{})) }
		if err != nil || show(Context{Zone: zone}) != show(Context{Zone: again}) {
			t.Fatalf("%q is shown as %q, which is another zone: %v", name, zone, err)
		}
	})
}
