package exec

import (
	"fmt"
	"testing"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

func subquery(s *plan.Subquery, args ...*expr.Expr) *expr.Expr {
	e := &expr.Expr{Op: expr.Subquery, Type: types.Bool.Type(), Plan: s, Args: args, Name: "SubPlan 1"}
	if s.Kind == plan.Scalar {
		e.Type = s.Root.Columns()[0].Type
	}
	return e
}

// in is "(operands) IN (root)".
func in(root plan.Node, hashable bool, operands ...*expr.Expr) *expr.Expr {
	s := &plan.Subquery{Kind: plan.Any, Root: root, Operands: columns(plan.Types(root.Columns())...), Hashable: hashable}
	var terms []*expr.Expr
	for i, operand := range s.Operands {
		terms = append(terms, op(operand.Expr(), "=", col(root, i)))
	}
	s.Test = expr.AllOf(terms)
	return subquery(s, operands...)
}

func countOf(node plan.Node) plan.Node { return groupBy(node, nil, aggregateCall("count")) }

func TestUncorrelatedSubqueryRunsOnceAndOnlyIfNeeded(t *testing.T) {
	inner := series(10)
	outer := scan(series(5000))
	test := op(col(outer, 0), "<", subquery(&plan.Subquery{Root: countOf(scan(inner))}))
	wantRows(t, run(t, countOf(&plan.Filter{Unary: over(outer), Where: test}), 0), "10")
	if read := inner.read.Load(); read != 10 {
		t.Errorf("the subquery read %d rows", read)
	}

	for rows, fails := range []bool{false, true} {
		outer = scan(series(rows))
		outer.Where = op(col(outer, 0), "=", subquery(&plan.Subquery{Root: scan(inner)}))
		if fails {
			wantError(t, outer, 0, pgerr.CardinalityViolation)
		} else {
			wantRows(t, run(t, outer, 0))
		}
	}
}

func TestCorrelatedSubqueryIsMemoised(t *testing.T) {
	table, bound := series(10), columns(bigint)[0]
	inner, outer := scan(table), scan(series(3000).inOrder())
	inner.Where = op(col(inner, 0), "<", bound.Expr())
	count := subquery(&plan.Subquery{Root: countOf(inner), Outer: []expr.ColumnID{bound.ID}}, op(col(outer, 0), "%", constant(3)))
	wantRows(t, run(t, groupBy(outer, nil, aggregateCall("sum", count)), 0), "3000")
	if len(table.advice) != 3 {
		t.Errorf("the subquery ran %d times", len(table.advice))
	}
}

func TestHashedInAgreesWithTestingEachRow(t *testing.T) {
	for _, key := range keyLayouts {
		for _, size := range []int{0, 6, 6000} {
			values := []int{3 * size, size / 20, size / 100}[len(key)-1] + 9
			columns, candidates := randomRows(1, size, values, key...)
			_, rows := randomRows(2, 200, values, key...)
			inner, outer := scan(tableOf(columns, candidates)), scan(tableOf(columns, append(rows, row{{}, types.Null, types.Null, types.Null})).inOrder())
			root, operands := project(inner, plan.Refs(inner.Cols[1:])...), plan.Refs(outer.Cols[1:])
			want := run(t, project(outer, in(root, false, operands...)), 0)
			for _, memory := range budgets {
				t.Run(fmt.Sprint(key, size, memory), func(t *testing.T) {
					wantRows(t, run(t, project(outer, in(root, true, operands...)), memory), want...)
				})
			}
		}
	}
	outer := scan(tableOf([]types.Type{bigint}, []row{{integer(1)}, {integer(2)}, {types.Null}}).inOrder())
	inner := scan(tableOf([]types.Type{bigint}, []row{{integer(1)}, {types.Null}}))
	wantRows(t, run(t, project(outer, in(inner, true, col(outer, 0))), 0), "t", "NULL", "NULL")
}

func sharedOf(node plan.Node) *plan.Shared {
	return &plan.Shared{Leaf: plan.Leaf{Cols: columns(bigint)}, Of: node}
}

func TestWithRunsItsQueryOnce(t *testing.T) {
	for _, memory := range budgets {
		table := series(20_000)
		with := &plan.With{Query: scan(table)}
		left, right := sharedOf(with), sharedOf(with)
		with.Body = countOf(&plan.Join{Left: left, Right: right, Keys: []plan.JoinKey{{Left: col(left, 0), Right: col(right, 0)}}})
		wantRows(t, run(t, with, memory), "20000")
		if read := table.read.Load(); read != 20_000 {
			t.Errorf("read %d rows", read)
		}
	}
}

// counting is a recursive query from the rows of seed, with step making a row of each.
func counting(seed plan.Node, step func(last plan.Node) plan.Node) *plan.Recursive {
	r := &plan.Recursive{Name: "r", Cols: columns(bigint), Seed: seed}
	r.Step = step(sharedOf(r))
	return r
}

func TestLimitEndsAnEndlessRecursion(t *testing.T) {
	with := &plan.With{Query: counting(project(noFrom(), constant(1)), func(last plan.Node) plan.Node {
		return project(last, op(col(last, 0), "+", constant(1)))
	})}
	with.Body = limit(sharedOf(with), 3)
	wantRows(t, run(t, with, 0), "1", "2", "3")
}

func TestRecursionDropsRepeats(t *testing.T) {
	for _, memory := range budgets {
		r := counting(scan(series(3000)), func(last plan.Node) plan.Node {
			return project(last, op(op(col(last, 0), "+", constant(2000)), "%", constant(15_001)))
		})
		r.Distinct = true
		wantRows(t, run(t, countOf(r), memory), "15001")
	}
}

func TestRecursionHoldsAJoinedTableOnce(t *testing.T) {
	table := series(500)
	r := counting(project(noFrom(), constant(0)), func(last plan.Node) plan.Node {
		edges := scan(table)
		j := &plan.Join{Left: last, Right: edges, Keys: []plan.JoinKey{{Left: op(col(last, 0), "+", constant(1)), Right: col(edges, 0)}}}
		return project(j, col(edges, 0))
	})
	wantRows(t, run(t, countOf(r), 0), "500")
	if read := table.read.Load(); read != 500 {
		t.Errorf("read %d rows", read)
	}
}

func TestRecursionThroughASpilledJoin(t *testing.T) {
	for _, memory := range budgets {
		r := counting(scan(series(5000)), func(last plan.Node) plan.Node {
			edges := scan(series(30_000))
			j := &plan.Join{Left: last, Right: edges, Keys: []plan.JoinKey{{Left: op(col(last, 0), "+", constant(5000)), Right: col(edges, 0)}}}
			return project(j, col(edges, 0))
		})
		wantRows(t, run(t, groupBy(r, nil, aggregateCall("count"), aggregateCall("sum", col(r, 0))), memory), "30000|449985000")
	}
}

func TestSubqueryOfAWorkTableRunsEachRound(t *testing.T) {
	r := counting(project(noFrom(), constant(1)), func(last plan.Node) plan.Node {
		return project(noFrom(), op(subquery(&plan.Subquery{Root: last}), "*", constant(2)))
	})
	wantRows(t, run(t, limit(r, 4), 0), "1", "2", "4", "8")
}
