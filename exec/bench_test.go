package exec

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"pghbase/internal/expr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// events has a bigint that counts, the same numbers shuffled, one of 100 short
// strings, and a longer string made of the shuffled number.
func events(n int) *generated {
	return &generated{types: []types.Type{bigint, bigint, text, text}, count: n, fill: func(out []*vector.Vector, i, number int) {
		var buffer [64]byte
		shuffled := int64(number) * 1_000_003 % int64(n)
		out[0].Ints[i], out[1].Ints[i] = int64(number), shuffled
		out[2].Bytes[i] = out[2].Keep(strconv.AppendInt(buffer[:0], shuffled%100, 10))
		out[3].Bytes[i] = out[3].Keep(strconv.AppendInt(append(buffer[:0], "/customers/objects/"...), shuffled, 10))
	}}
}

func workloads(n int) map[string]plan.Node {
	input, other, ordered := scan(events(n)), scan(events(n)), scan(events(n).inOrder())
	by := func(places ...int) (keys []*expr.Expr) {
		for _, i := range places {
			keys = append(keys, col(input, i))
		}
		return keys
	}
	sortBy := func(i int, top *expr.Expr) plan.Node {
		return &plan.Sort{Unary: over(input), Keys: []plan.SortKey{{Value: col(input, i)}}, Top: top}
	}
	distinct := aggregateCall("count", col(input, 1))
	distinct.Distinct = true
	sliding := aggregateCall("max", col(ordered, 1))
	sliding.Frame = &plan.Frame{Unit: plan.Rows, Start: boundAt(col(ordered, 0), -5000), End: boundAt(nil, 0)}
	return map[string]plan.Node{
		"scan":           countOf(input),
		"group few":      groupBy(input, by(2), aggregateCall("count"), aggregateCall("max", col(input, 0))),
		"group many":     groupBy(input, by(1), aggregateCall("count")),
		"group two keys": groupBy(input, by(2, 3), aggregateCall("count")),
		"count distinct": groupBy(input, nil, distinct),
		"sort integers":  sortBy(1, nil),
		"sort strings":   sortBy(3, nil),
		"top ten":        sortBy(1, constant(10)),
		"join":           countOf(&plan.Join{Left: input, Right: other, Keys: []plan.JoinKey{{Left: col(input, 1), Right: col(other, 0)}}}),
		"sliding window": &plan.Window{Unary: over(ordered), Calls: []*plan.AggregateCall{sliding}},
	}
}

func BenchmarkOperators(b *testing.B) {
	const rows = 1_000_000
	all := workloads(rows)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				drain(all[name], newContext(b.Context(), 0))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}

func BenchmarkSelectParameter(b *testing.B) {
	node, c := selectParameter()
	b.ReportAllocs()
	for b.Loop() {
		drain(node, c)
	}
}

// BenchmarkReopening times the plans that open a part of themselves again and again.
func BenchmarkReopening(b *testing.B) {
	const times = 100_000
	recursion := counting(project(noFrom(), constant(1)), func(last plan.Node) plan.Node {
		return project(&plan.Filter{Unary: over(last), Where: op(col(last, 0), "<", constant(times))}, op(col(last, 0), "+", constant(1)))
	})
	walk := counting(project(noFrom(), constant(0)), func(last plan.Node) plan.Node {
		edges := scan(series(times))
		keys := []plan.JoinKey{{Left: op(col(last, 0), "+", constant(1)), Right: col(edges, 0)}}
		return project(&plan.Join{Left: last, Right: edges, Keys: keys}, col(edges, 0))
	})
	left := scan(series(times).inOrder())
	three := &plan.Expand{Unary: over(noFrom()), Results: columns(bigint), Calls: []*expr.Expr{
		call("generate_series", col(left, 0), op(col(left, 0), "+", constant(2))),
	}}
	lateral := &plan.Join{Method: plan.Loop, Left: left, Right: groupBy(three, nil, aggregateCall("max", col(three, 0)))}
	for name, node := range map[string]plan.Node{"recursion": recursion, "walk": walk, "lateral": lateral} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				drain(node, newContext(b.Context(), 0))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/times, "ns/time")
		})
	}
}
