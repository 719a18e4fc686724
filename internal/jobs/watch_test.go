package jobs

import (
	"testing"
	"time"

	"pghbase/catalog"
	"pghbase/internal/table"
)

func TestWhenWritesOutdateStatistics(t *testing.T) {
	fresh, rested := &catalog.Statistics{Rows: 1e6, Taken: time.Now()}, &catalog.Statistics{Rows: 1e6, Taken: time.Now().Add(-time.Hour)}
	for name, c := range map[string]struct {
		s     *catalog.Statistics
		since table.Tally
		want  bool
	}{
		"a first few rows":          {nil, table.Tally{Changed: 10, Added: 10}, false},
		"a first load":              {nil, table.Tally{Changed: 100, Added: 100}, true},
		"a load that doubles it":    {fresh, table.Tally{Changed: 1e6, Added: 1e6}, true},
		"busy updates, too soon":    {fresh, table.Tally{Changed: 1e7}, false},
		"updates after a rest":      {rested, table.Tally{Changed: 2e5}, true},
		"a few writes after a rest": {rested, table.Tally{Changed: 1e4, Added: 1e4}, false},
	} {
		if got := outdated(c.s, c.since); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestQueriesAskForOneLookInARest(t *testing.T) {
	var w watch
	if w.worthALook(&catalog.Statistics{Taken: time.Now()}) || !w.worthALook(nil) || w.worthALook(nil) {
		t.Error("want a look only at the first query without statistics")
	}
}
