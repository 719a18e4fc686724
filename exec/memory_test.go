package exec

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// heapWatch finds the most live heap at the moments when it is asked to look.
type heapWatch struct {
	// mu is held for reading to make a row.
	mu         sync.RWMutex
	base, peak int64
}

func (w *heapWatch) look() {
	var stats runtime.MemStats
	// Otherwise what other streams allocate during a collection would count as live.
	w.mu.Lock()
	defer w.mu.Unlock()
	live := int64(math.MaxInt64)
	for range 2 {
		runtime.GC()
		runtime.ReadMemStats(&stats)
		live = min(live, int64(stats.HeapAlloc))
	}
	w.base = cmp.Or(w.base, live)
	w.peak = max(w.peak, live-w.base)
}

func TestTenTimesTheBudget(t *testing.T) {
	const budget, rowBytes = 4 << 20, 128
	const rows = 10 * budget / rowBytes
	var watch *heapWatch
	padding := strings.Repeat("x", rowBytes-16)
	table := func() *generated {
		return &generated{types: []types.Type{bigint, text}, count: rows, fill: func(out []*vector.Vector, i, number int) {
			if number%20_011 == 0 {
				watch.look()
			}
			watch.mu.RLock()
			defer watch.mu.RUnlock()
			var buffer [rowBytes]byte
			out[0].Ints[i] = int64(number) * 1_000_003 % rows
			out[1].Bytes[i] = out[1].Keep(fmt.Appendf(buffer[:0], "%08d%s", out[0].Ints[i], padding))
		}}
	}
	input, other, ordered := scan(table()), scan(table()), scan(table().inOrder())
	number, name := col(input, 0), col(input, 1)
	grouped := groupBy(input, []*expr.Expr{name}, aggregateCall("min", number))
	collected := groupBy(input, []*expr.Expr{op(number, "/", constant(512))}, aggregateCall("string_agg", name, expr.NewConst(text, types.Datum{})))
	whole := aggregateCall("count")
	whole.Frame = new(plan.Frame)
	with := &plan.With{Query: input}
	with.Body = &plan.Shared{Leaf: input.Leaf, Of: with}
	// The first column of each has the numbers below count, once each.
	for title, c := range map[string]struct {
		node   plan.Node
		count  int
		sorted bool
	}{
		"group":      {project(grouped, col(grouped, 1)), rows, false},
		"string_agg": {collected, rows / 512, false},
		"sort":       {&plan.Sort{Unary: over(input), Keys: []plan.SortKey{{Value: name}}}, rows, true},
		"join":       {&plan.Join{Left: input, Right: other, Keys: []plan.JoinKey{{Left: name, Right: col(other, 1)}}}, rows, false},
		"skewed":     {&plan.Join{Kind: plan.RightSemi, Left: scan(series(3)), Right: other, Keys: []plan.JoinKey{{Left: constant(1), Right: constant(1)}}}, rows, false},
		"window":     {&plan.Window{Unary: over(ordered), Calls: []*plan.AggregateCall{whole}}, rows, false},
		"with":       {with, rows, false},
	} {
		t.Run(title, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("TMPDIR", dir)
			seen, count := make([]bool, c.count), 0
			watch = new(heapWatch)
			watch.look()
			err := each(t, start(c.node, newContext(t.Context(), budget)), func(b *vector.Batch) {
				for _, i := range b.Sel {
					n := b.Cols[0].Ints[i]
					if seen[n] || c.sorted && n != int64(count) {
						t.Fatalf("row %d is %d", count, n)
					}
					if seen[n], count = true, count+1; count%(c.count/16) == 1 {
						watch.look()
					}
				}
			})
			if err != nil || count != c.count {
				t.Fatalf("got %d rows and error %v", count, err)
			}
			peak := float64(watch.peak) / budget
			if t.Logf("the heap grew by %.2f times the budget", peak); peak > 2 {
				t.Fail()
			}
			if files, _ := os.ReadDir(dir); len(files) > 0 {
				t.Errorf("files are left: %v", files)
			}
		})
	}
}

func TestWhatCannotFitFails(t *testing.T) {
	input := scan(series(1 << 50))
	long := expr.NewConst(text, types.Datum{Bytes: make([]byte, 1000)})
	wantError(t, groupBy(input, nil, aggregateCall("string_agg", long, long)), 1<<20, pgerr.OutOfMemory)
}

func TestUnusableTemporaryDirectory(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	input := scan(series(100_000))
	wantError(t, &plan.Sort{Unary: over(input), Keys: []plan.SortKey{{Value: col(input, 0)}}}, 64<<10, pgerr.IOError)
}
