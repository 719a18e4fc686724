package importer

import (
	"strings"
	"testing"

	"pghbase/internal/codec"
)

// FuzzGuess holds that the type proposed for some values reads them all.
func FuzzGuess(f *testing.F) {
	for _, seed := range []string{
		"1|-2||-", "1.5|1.0E10", "007|7", "::1|10.0.0.1", "2024-02-29T01:02:03Z|2024-02-29 01:02:03 +0530", "10/Oct/2000:13:55:36 -0700",
		"\x00\x00\x00\x01|\xff\xff\xff\xff", "\x00|\xff", "a\x00|b", "0000-00-00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		var seen evidence
		for value := range strings.SplitSeq(list, "|") {
			seen.add([]byte(value))
		}
		d := seen.guess(false)
		o := codec.Options{Encoding: codec.Encodings[d.Options["encoding"]], Format: d.Options["format"]}
		if null, ok := d.Options["null"]; ok {
			o.Null = &null
		}
		c, err := codec.New(d.Type, o)
		if err != nil {
			t.Fatal(err)
		}
		for value := range strings.SplitSeq(list, "|") {
			if _, _, err := c.Decode(nil, []byte(value)); err != nil {
				t.Errorf("%s %v does not read %q: %v", d.Type, d.Options, value, err)
			}
		}
	})
}
