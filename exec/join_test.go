package exec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// joinCase is two sides from randomRows, in order of key.
type joinCase struct {
	columns     []types.Type
	left, right []row
	nullsEqual  bool
	on          bool
}

// pairs lists each left row's partners, by trying every pair.
func (c *joinCase) pairs() [][]int {
	partners, compare := make([][]int, len(c.left)), byKeys(c.columns)
	for i, l := range c.left {
		if !c.nullsEqual && slices.ContainsFunc(l, func(d types.Datum) bool { return d.Null }) {
			continue
		}
		for k, r := range c.right {
			if (!c.on || (l[0].Int+r[0].Int)%97 == 0) && compare(l, r) == 0 {
				partners[i] = append(partners[i], k)
			}
		}
	}
	return partners
}

// want lists the numbers of the rows that each result row is made of.
func (c *joinCase) want(kind plan.JoinKind, partners [][]int) (lines []string) {
	is := func(kinds ...plan.JoinKind) bool { return slices.Contains(kinds, kind) }
	matched := make([]bool, len(c.right))
	for i, l := range c.left {
		for _, k := range partners[i] {
			if matched[k] = true; is(plan.Inner, plan.Left, plan.Right, plan.Full, plan.Single) {
				lines = append(lines, fmt.Sprint(l[0].Int, "|", c.right[k][0].Int))
			}
		}
		if none := len(partners[i]) == 0; none && is(plan.Left, plan.Full, plan.Single) {
			lines = append(lines, fmt.Sprint(l[0].Int, "|NULL"))
		} else if none && is(plan.Anti) || !none && is(plan.Semi) {
			lines = append(lines, fmt.Sprint(l[0].Int))
		}
	}
	for k, r := range c.right {
		if !matched[k] && is(plan.Right, plan.Full) {
			lines = append(lines, fmt.Sprint("NULL|", r[0].Int))
		} else if !matched[k] && is(plan.RightAnti) || matched[k] && is(plan.RightSemi) {
			lines = append(lines, fmt.Sprint(r[0].Int))
		}
	}
	return lines
}

func (c *joinCase) plan(kind plan.JoinKind, method plan.JoinMethod) plan.Node {
	leftTable, rightTable := tableOf(c.columns, c.left), tableOf(c.columns, c.right)
	leftTable.ordered, rightTable.ordered = method == plan.Merge, method == plan.Merge
	left, right := scan(leftTable), scan(rightTable)
	j := &plan.Join{Kind: kind, Method: method, Left: left, Right: right}
	var on []*expr.Expr
	for i := 1; i < len(c.columns); i++ {
		key := plan.JoinKey{Left: col(left, i), Right: col(right, i), NullsEqual: c.nullsEqual}
		switch {
		case method == plan.Loop && c.nullsEqual:
			on = append(on, expr.Predicate(expr.NotDistinct, key.Left, key.Right))
		case method == plan.Loop:
			on = append(on, op(key.Left, "=", key.Right))
		default:
			j.Keys = append(j.Keys, key)
		}
		if method == plan.Lookup {
			right.Narrowed = append(right.Narrowed, plan.Narrowing{Join: j, Key: i - 1, Value: key.Right})
		} else if method == plan.Hash && !slices.Contains([]plan.JoinKind{plan.Left, plan.Full, plan.Anti, plan.Single}, kind) {
			left.Narrowed = append(left.Narrowed, plan.Narrowing{Join: j, Key: i - 1, Value: key.Left})
		}
	}
	if c.on {
		on = append(on, op(op(op(col(left, 0), "+", col(right, 0)), "%", constant(97)), "=", constant(0)))
	}
	if j.On = expr.AllOf(on); len(j.Columns()) == len(c.columns) {
		return project(j, col(j, 0))
	}
	return project(j, col(left, 0), col(right, 0))
}

func (c *joinCase) check(t *testing.T, methods ...plan.JoinMethod) {
	compare := byKeys(c.columns)
	slices.SortStableFunc(c.left, compare)
	slices.SortStableFunc(c.right, compare)
	partners := c.pairs()
	for kind := plan.Inner; kind <= plan.Single; kind++ {
		want := c.want(kind, partners)
		for _, method := range methods {
			if method != plan.Hash && slices.Contains([]plan.JoinKind{plan.Right, plan.Full, plan.RightSemi, plan.RightAnti}, kind) ||
				method == plan.Merge && kind == plan.Single {
				continue
			}
			for _, memory := range budgets {
				t.Run(fmt.Sprint(joinMethods[method], joinKinds[kind], " ", memory), func(t *testing.T) {
					if kind == plan.Single && slices.ContainsFunc(partners, func(p []int) bool { return len(p) > 1 }) {
						wantError(t, c.plan(kind, method), memory, pgerr.CardinalityViolation)
					} else {
						wantSet(t, run(t, c.plan(kind, method), memory), want...)
					}
				})
			}
		}
	}
}

func TestJoinsAgreeWithTryingEveryPair(t *testing.T) {
	for i, key := range keyLayouts {
		t.Run(fmt.Sprint(key), func(t *testing.T) {
			values := []int{900, 40, 12}[len(key)-1]
			c := joinCase{nullsEqual: i%2 == 1, on: i%3 == 2}
			c.columns, c.left = randomRows(1, 1200, values, key...)
			_, c.right = randomRows(2, 1500, values, key...)
			c.check(t, plan.Hash, plan.Merge, plan.Lookup)
			c.left, c.right = c.left[len(c.left)-40:], c.right[len(c.right)-60:]
			c.check(t, plan.Loop)
		})
	}
}

func TestJoinsOfUnusualSides(t *testing.T) {
	columns, many := randomRows(1, 2500, 3, bigint)
	_, few := randomRows(2, 150, 5, bigint)
	unique := make([]row, 2000)
	for i := range unique {
		unique[i] = row{integer(i), keyValue(bigint, i)}
	}
	for name, c := range map[string]*joinCase{
		"skewed":      {columns: columns, left: few, right: many, on: true},
		"unique":      {columns: columns, left: many, right: unique},
		"no keys":     {columns: columns[:1], left: few, right: many, on: true, nullsEqual: true},
		"empty left":  {columns: columns, right: few},
		"empty right": {columns: columns, left: few},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, plan.Hash, plan.Merge, plan.Lookup) })
	}
}

func TestKeysNarrowTheOtherSide(t *testing.T) {
	for keys, want := range map[int]string{3: "IN ('0'::bigint, '1'::bigint, '2'::bigint)", maxListedKeys + 1: fmt.Sprint("<= '", maxListedKeys)} {
		large := series(50_000)
		left, right := scan(large), scan(series(keys).inOrder())
		j := &plan.Join{Left: left, Right: right, Keys: []plan.JoinKey{{Left: col(left, 0), Right: col(right, 0)}}}
		left.Narrowed = []plan.Narrowing{{Join: j, Value: col(left, 0)}}
		wantRows(t, run(t, groupBy(j, nil, aggregateCall("count")), 0), fmt.Sprint(keys))
		if advice := large.advice[0].String(); !strings.Contains(advice, want) {
			t.Errorf("%d keys narrow the scan to %s, want %s in it", keys, advice, want)
		}
	}
}
