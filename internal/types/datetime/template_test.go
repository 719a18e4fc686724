package datetime

import (
	"testing"

	"pghbase/internal/types/oracle"
)

func TestLayoutReadsAsTheScannerDoes(t *testing.T) {
	r, zone := oracle.Rand(t), FixedZone(-7*3600)
	for _, text := range []string{"DD/Mon/YYYY:HH24:MI:SS TZHTZM", "YYYYMMDDHH24MISSMS", `YYYY-MM-DD"T"HH24:MI:SS.USTZH:TZM`, "[MON DD, YYYY]"} {
		fast := CompileTemplate(text)
		if fast.layout == nil {
			t.Fatalf("%s has no layout", text)
		}
		slow := &Template{nodes: fast.nodes}
		for range 2000 {
			src := fast.AppendTimestamp(nil, r.Int64N(10000*Day), &zone)
			for range r.IntN(3) {
				src[r.IntN(len(src))] = "0139 -+:ajN"[r.IntN(11)]
			}
			got, gotErr := fast.Parse(src)
			if want, err := slow.Parse(src); got != want || (gotErr == nil) != (err == nil) {
				t.Fatalf("%q by %s gives %v, %v; want %v, %v", src, text, got, gotErr, want, err)
			}
		}
	}
}
