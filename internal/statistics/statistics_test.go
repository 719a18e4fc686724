package statistics

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"pghbase/catalog"
	"pghbase/internal/ranges"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

const tableRows = 10_000_000

// summarize samples runs of neighbours from a table of one column, whose i-th row has value(i).
func summarize(oid types.OID, value func(i int) types.Datum) *catalog.Statistics {
	const runs, runRows = 192, 64
	random, sample := rand.New(rand.NewPCG(1, 1)), &table.Sample{Rows: tableRows}
	batch, first := vector.NewBatch([]types.Type{oid.Type()}), 0
	for run := range runs {
		batch.Reset(runRows)
		// A survey's runs often touch.
		if first += runRows; run%2 == 0 {
			first = run*tableRows/runs + random.IntN(tableRows/runs)
		}
		for i := range runRows {
			batch.Cols[0].Set(i, value(first+i))
		}
		sample.Add(batch, batch.Sel)
	}
	return Summarize(&catalog.Table{Columns: []catalog.Column{{ID: 1, Type: oid.Type()}}}, []int{0}, sample)
}

func integer(n int) types.Datum { return types.Datum{Int: int64(n)} }

func text(format string, n int) types.Datum { return types.Datum{Bytes: fmt.Appendf(nil, format, n)} }

func TestDistinctValues(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for name, c := range map[string]struct {
		value func(i int) int
		want  float32
	}{
		"a few":                    {func(int) int { return random.IntN(7) }, 7},
		"many, scattered":          {func(int) int { return random.IntN(200_000) }, 200_000},
		"all different":            {func(i int) int { return i }, tableRows},
		"four neighbours alike":    {func(i int) int { return i / 4 }, tableRows / 4},
		"two hundred alike":        {func(i int) int { return i / 200 }, tableRows / 200},
		"one for many sample runs": {func(i int) int { return i / 1_000_000 }, 10},
	} {
		got := summarize(types.Text, func(i int) types.Datum { return text("%d", c.value(i)) }).Columns[1].Distinct
		if got < c.want/2 || got > c.want*2 {
			t.Errorf("%s: got %v, want about %v", name, got, c.want)
		}
	}
}

func TestShares(t *testing.T) {
	// A tenth are null, three tenths are 500, and the rest are spread from 0 to 9999.
	random := rand.New(rand.NewPCG(3, 3))
	d := summarize(types.Int4, func(i int) types.Datum {
		return [...]types.Datum{types.Null, integer(500), integer(500), integer(500), integer(random.IntN(10_000))}[min(i%10, 4)]
	}).Columns[1]
	between := func(lo, hi int) ranges.Interval { return ranges.Between(integer(lo), integer(hi)) }
	for _, c := range []struct {
		null      bool
		intervals []ranges.Interval
		want      float64
	}{
		{true, nil, 0.1},
		{false, []ranges.Interval{between(500, 500)}, 0.3},
		{false, []ranges.Interval{between(7, 7), between(9, 9)}, 0.00012},
		{false, []ranges.Interval{between(0, 999)}, 0.36},
		{false, []ranges.Interval{between(5000, 5099)}, 0.006},
		{false, []ranges.Interval{between(20_000, 30_000)}, 0.6 * beyondBounds},
		{true, []ranges.Interval{{Lo: ranges.Cut{Side: ranges.Bottom}, Hi: ranges.Cut{Side: ranges.Top}}}, 1},
	} {
		if got := Share(d, ranges.NewSet(types.Int4.Type(), c.null, c.intervals...)); math.Abs(got-c.want) > c.want/4 {
			t.Errorf("%v, null %v: got %v, want about %v", c.intervals, c.null, got, c.want)
		}
	}
}

func TestInfinitiesGiveAShare(t *testing.T) {
	odd := []float64{math.Inf(-1), -1e308, 0, 1e308, math.Inf(1), math.NaN()}
	d := &catalog.Distribution{Type: types.Float8, Distinct: 100}
	for _, f := range odd {
		d.Bounds = append(d.Bounds, types.Datum{Float: f})
	}
	for i, lo := range d.Bounds {
		for _, hi := range d.Bounds[i:] {
			if got := Share(d, ranges.NewSet(types.Float8.Type(), false, ranges.Between(lo, hi))); !(got > 0 && got <= 1) {
				t.Errorf("from %v to %v: %v", lo.Float, hi.Float, got)
			}
		}
	}
}

func TestStatisticsAreSmall(t *testing.T) {
	s := summarize(types.Text, func(i int) types.Datum { return text("%d"+strings.Repeat("é", 200), i) })
	for _, bound := range s.Columns[1].Bounds {
		if len(bound.Bytes) > maxValueBytes || !utf8.Valid(bound.Bytes) {
			t.Fatalf("a bound is %q", bound.Bytes)
		}
	}
	for id := range 200 {
		s.Columns[id] = s.Columns[1]
	}
	for room, bounds := range map[int]int{1 << 20: maxBounds, 128 << 10: 5, 16 << 10: 0, 200: -1} {
		fitted, got := Fit(*s, room), -1
		if d := fitted.Columns[1]; d != nil {
			got = len(d.Bounds)
		}
		if stored, err := json.Marshal(fitted); err != nil || len(stored) > room || fitted.Rows != tableRows || got != bounds {
			t.Errorf("in %d bytes: %d bytes with %d bounds, want %d (%v)", room, len(stored), got, bounds, err)
		}
	}
}
