package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// PostgreSQL's limits.
const (
	maxGroupingSets = 4096
	maxGroupingArgs = 31
)

// groupingCall is a use of GROUPING(), whose value is known once the sets are.
type groupingCall struct {
	result plan.Column
	args   []*expr.Expr
	at     int32
}

// groupingSets returns the sets that an item of GROUP BY stands for.
func (b *binder) groupingSets(g *grouping, n *ast.Node, list *selectList) [][]int {
	item := n.GetGroupingSet()
	if item == nil {
		return [][]int{b.groupKeys(g, n, list)}
	}
	sets := [][]int{nil}
	switch item.Kind {
	case ast.GroupingSetKind_GROUPING_SET_ROLLUP:
		for _, step := range item.Content {
			sets = append(sets, slices.Concat(sets[len(sets)-1], b.groupKeys(g, step, list)))
		}
	case ast.GroupingSetKind_GROUPING_SET_CUBE:
		for _, side := range item.Content {
			sets = b.crossSets(sets, [][]int{b.groupKeys(g, side, list), nil})
		}
	case ast.GroupingSetKind_GROUPING_SET_SETS:
		sets = nil
		for _, member := range item.Content {
			sets = append(sets, b.groupingSets(g, member, list)...)
		}
	}
	return sets
}

// crossSets returns the union of each set on the left with each on the right.
func (b *binder) crossSets(left, right [][]int) (sets [][]int) {
	if len(left)*len(right) > maxGroupingSets {
		b.fail(nowhere, pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
		return [][]int{nil}
	}
	for _, l := range left {
		for _, r := range right {
			set := slices.Concat(l, r)
			slices.Sort(set)
			sets = append(sets, slices.Compact(set))
		}
	}
	return sets
}

// repeatForSets makes one aggregation serve all the sets: each row is repeated
// beside each set's number, which becomes a key and nulls the keys that the set
// lacks. It returns that key.
func (b *binder) repeatForSets(node *plan.Aggregate, g *grouping) *expr.Expr {
	number := b.Column("set", types.Int4.Type())
	numbers := &plan.Values{Leaf: plan.Leaf{Cols: []plan.Column{number}}}
	for i, set := range g.sets {
		numbers.Rows = append(numbers.Rows, []*expr.Expr{integer(types.Int4, i)})
		if len(set) == 0 {
			node.Always = append(node.Always, append(slices.Repeat([]types.Datum{types.Null}, len(g.keys)), types.Datum{Int: int64(i)}))
		}
	}
	keyed := b.Extend(node.Input, node.Keys)
	for k, key := range plan.Refs(keyed.Cols[len(keyed.Cols)-len(node.Keys):]) {
		if node.Keys[k] = key; g.always(k) {
			continue
		}
		within := expr.Predicate(expr.In, number.Expr())
		for i, set := range g.sets {
			if slices.Contains(set, k) {
				within.Args = append(within.Args, integer(types.Int4, i))
			}
		}
		node.Keys[k] = &expr.Expr{Op: expr.Case, Type: key.Type, Args: []*expr.Expr{within, key, null(key.Type)}}
	}
	node.Input = &plan.Join{Left: keyed, Right: numbers}
	node.Keys, node.KeyCols = append(node.Keys, number.Expr()), append(node.KeyCols, b.copyOf(number.Expr()))
	return node.KeyCols[len(g.keys)].Expr()
}

func (b *binder) groupingFunc(f *ast.GroupingFunc) *expr.Expr {
	q := b.scope.query
	switch {
	case q.forbids != "" && !q.allowsAggregates:
		return b.fail(f.Location, pgerr.GroupingError, "grouping operations are not allowed in %s", q.forbids)
	case len(f.Args) > maxGroupingArgs:
		return b.fail(f.Location, pgerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1)
	}
	args := b.exprs(f.Args)
	for _, earlier := range q.groupings {
		if slices.EqualFunc(earlier.args, args, expr.Equal) {
			return earlier.result.Expr()
		}
	}
	call := groupingCall{b.Column("grouping", types.Int4.Type()), args, f.Location}
	q.groupings = append(q.groupings, call)
	return call.result.Expr()
}

// groupingValues computes each GROUPING() from the set's number, which is nil
// if there is one set.
func (b *binder) groupingValues(g *grouping, number *expr.Expr) map[expr.ColumnID]*expr.Expr {
	values := map[expr.ColumnID]*expr.Expr{}
	for _, call := range b.scope.query.groupings {
		masks := make([]int, len(g.sets))
		for _, arg := range call.args {
			key := indexOf(g.keys, arg)
			if key < 0 {
				b.fail(call.at, pgerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
			}
			for i, set := range g.sets {
				if masks[i] *= 2; !slices.Contains(set, key) {
					masks[i]++
				}
			}
		}
		value := integer(types.Int4, masks[0])
		if number != nil {
			choice := &expr.Expr{Op: expr.Case, Type: value.Type}
			for i, mask := range masks[1:] {
				choice.Args = append(choice.Args, b.operator(nowhere, "=", number, integer(types.Int4, i+1)), integer(types.Int4, mask))
			}
			choice.Args = append(choice.Args, value)
			value = choice
		}
		values[call.result.ID] = value
	}
	return values
}
