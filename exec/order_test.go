package exec

import (
	"fmt"
	"slices"
	"testing"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func TestSortAgreesWithComparing(t *testing.T) {
	for layout, key := range keyLayouts {
		columns, rows := randomRows(1, 20_000, []int{4000, 60, 15}[len(key)-1], key...)
		input := scan(tableOf(columns, rows))
		var by []plan.SortKey
		for i := range key {
			by = append(by, plan.SortKey{Value: col(input, 1+i), Desc: (layout+i)%2 == 1, NullsFirst: (layout+i)%4 > 1})
		}
		var want []string
		for _, r := range sortedBy(by, rows) {
			want = append(want, format(columns, r))
		}
		for _, memory := range budgets {
			t.Run(fmt.Sprint(key, memory), func(t *testing.T) {
				input.Table.(*generated).ordered = true
				wantRows(t, run(t, &plan.Sort{Unary: over(input), Keys: by}, memory), want...)

				// Parallel streams leave ties in any order, so the row's number settles them.
				input.Table.(*generated).ordered = false
				total := append(slices.Clone(by), plan.SortKey{Value: col(input, 0)})
				for _, top := range []int{1, 700, len(rows)} {
					wantRows(t, run(t, limit(&plan.Sort{Unary: over(input), Keys: total, Top: constant(top)}, top), memory), want[:top]...)
				}
			})
		}
	}
}

func sortedBy(by []plan.SortKey, rows []row) []row {
	rows = slices.Clone(rows)
	for i, key := range slices.Backward(by) {
		compare := comparer(key.Value.Type)
		slices.SortStableFunc(rows, func(x, y row) int {
			a, b := x[1+i], y[1+i]
			if null := a.Null || b.Null; null && key.NullsFirst || !null && key.Desc {
				return compare(b, a)
			}
			return compare(a, b)
		})
	}
	return rows
}

func TestLimit(t *testing.T) {
	input := scan(series(5000).inOrder())
	wantRows(t, run(t, &plan.Limit{Unary: over(input), Offset: constant(1023), Count: constant(2)}, 0), "1023", "1024")
	wantRows(t, run(t, &plan.Limit{Unary: over(input), Offset: constant(4999)}, 0), "4999")
	wantError(t, limit(input, -1), 0, pgerr.InvalidRowCountInLimit)
	wantError(t, &plan.Limit{Unary: over(input), Offset: constant(-1)}, 0, pgerr.InvalidRowCountInOffset)
	for _, c := range []struct{ run, count, want int }{{1, 5, 5}, {10, 5, 10}, {1024, 1024, 1024}, {3000, 1, 3000}, {1500, 1501, 3000}} {
		l := limit(input, c.count)
		l.Ties = []*expr.Expr{op(col(input, 0), "/", constant(c.run))}
		if got := len(run(t, l, 0)); got != c.want {
			t.Errorf("%+v: got %d rows", c, got)
		}
	}
}

func TestLimitStopsItsInput(t *testing.T) {
	endless := series(1 << 50)
	parts := &plan.Append{Cols: columns(bigint), Parts: []plan.Node{limit(scan(endless), 2), limit(scan(endless), 0)}}
	if rows, read := len(run(t, parts, 0)), endless.read.Load(); rows != 2 || read > 3*1024 {
		t.Errorf("got %d rows after reading %d", rows, read)
	}
}

func TestUnique(t *testing.T) {
	input := scan(series(4000).inOrder())
	unique := &plan.Unique{Unary: over(input), Keys: []*expr.Expr{op(col(input, 0), "/", constant(1500))}}
	wantRows(t, run(t, unique, 0), "0", "1500", "3000")
}
