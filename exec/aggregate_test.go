package exec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pghbase/internal/expr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// runsOf sorts rows by key, and returns the rows of each key in their first order.
func runsOf(columns []types.Type, rows []row) (runs [][]row) {
	compare := byKeys(columns)
	for _, r := range slices.SortedStableFunc(slices.Values(rows), compare) {
		if len(runs) == 0 || compare(runs[len(runs)-1][0], r) != 0 {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r)
	}
	return runs
}

func arrayOf(values []int64) string {
	return "{" + strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ",") + "}"
}

func TestGroupsAgreeWithSorting(t *testing.T) {
	for _, key := range keyLayouts {
		columns, rows := randomRows(1, 12_000, []int{4000, 60, 15}[len(key)-1], key...)
		var plain, ordered []string
		for _, group := range runsOf(columns, rows) {
			var sum, odd int64
			var ids, remainders []int64
			for _, r := range slices.Backward(group) {
				id := r[0].Int
				sum, odd, ids, remainders = sum+id, odd+id%2, append(ids, id), append(remainders, id%3)
			}
			remainders = slices.Compact(slices.Sorted(slices.Values(remainders)))
			plain = append(plain, fmt.Sprint(len(group), "|", sum, "|", odd))
			ordered = append(ordered, fmt.Sprint(format(key, group[0][1:]), "|", len(remainders), "|", arrayOf(remainders), "|", arrayOf(ids)))
		}
		for _, memory := range budgets {
			t.Run(fmt.Sprint(key, memory), func(t *testing.T) {
				input := scan(tableOf(columns, rows))
				id, keys := col(input, 0), plan.Refs(input.Cols[1:])
				odd := aggregateCall("count")
				odd.Filter = op(op(id, "%", constant(2)), "=", constant(1))
				a := groupBy(input, keys, aggregateCall("count"), aggregateCall("sum", id), odd)
				wantSet(t, run(t, project(a, plan.Refs(a.Columns()[len(key):])...), memory), plain...)

				// With one stream, a key is spelled as in its first row.
				input.Table.(*generated).inOrder()
				remainder := op(id, "%", constant(3))
				count, distinct, all := aggregateCall("count", remainder), aggregateCall("array_agg", remainder), aggregateCall("array_agg", id)
				count.Distinct, distinct.Distinct, all.Order = true, true, []plan.SortKey{{Value: id, Desc: true}}
				wantSet(t, run(t, groupBy(input, keys, count, distinct, all), memory), ordered...)
			})
		}
	}
}

func TestCountDistinctBeyondTheBudget(t *testing.T) {
	for _, memory := range budgets {
		input := scan(series(100_000))
		count := aggregateCall("count", op(col(input, 0), "%", constant(30_001)))
		count.Distinct = true
		wantRows(t, run(t, groupBy(input, nil, count, aggregateCall("count")), memory), "30001|100000")
	}
}

func TestGroupsOfNoRows(t *testing.T) {
	input := scan(series(0))
	id, count := col(input, 0), aggregateCall("count")
	wantRows(t, run(t, groupBy(input, nil, count, aggregateCall("max", id)), 0), "0|NULL")
	a := groupBy(input, []*expr.Expr{id, constant(1)}, count, aggregateCall("array_agg", id))
	wantRows(t, run(t, a, 0))
	a.Always = [][]types.Datum{{types.Null, integer(3)}}
	wantRows(t, run(t, a, 0), "NULL|3|0|NULL")
}

func TestFilterGuardsArguments(t *testing.T) {
	input := scan(series(4))
	sum := aggregateCall("sum", op(constant(6), "/", col(input, 0)))
	sum.Filter = op(col(input, 0), ">", constant(0))
	wantRows(t, run(t, groupBy(input, nil, sum), 0), "11")
}
