package main

import (
	"strings"
	"testing"

	"pghbase/internal/testenv"
)

func TestDoctorExitsWithItsVerdict(t *testing.T) {
	quorum := testenv.HBase(t)
	for _, test := range []struct {
		args []string
		well bool
		says string
	}{
		{[]string{"--hbase", quorum}, true, "ok     hbase:meta: can be read\n"},
		{[]string{"--hbase", quorum + "/other"}, false, "Use --hbase " + quorum + "/hbase.\npghbase: error: 1 of 2 checks found a fault"},
		{nil, false, "name a cluster"},
	} {
		output, err := command(t, nil, binary, append([]string{"doctor"}, test.args...)...).CombinedOutput()
		if (err == nil) != test.well || !strings.Contains(string(output), test.says) {
			t.Errorf("doctor %q ended with %v:\n%s", test.args, err, output)
		}
	}
}
