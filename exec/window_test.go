package exec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// windowRows are in order, with columns of a number, a partition and an order key. The key of a row is 3 times its group of peers.
func windowRows(sizes ...int) (rows []row) {
	random := rand.New(rand.NewPCG(1, 2))
	for partition, size := range sizes {
		for key := 0; size > 0; size-- {
			rows = append(rows, row{integer(len(rows)), integer(partition), integer(key)})
			key += 3 * random.IntN(2)
		}
	}
	return rows
}

// inFrame applies the definition of a frame to one pair of rows.
func inFrame(f *plan.Frame, current, other row) bool {
	distance := other[2].Int - current[2].Int
	peer, self := distance == 0, other[0].Int == current[0].Int
	if f.Unit == plan.Rows {
		distance = other[0].Int - current[0].Int
	} else if f.Unit == plan.Groups {
		distance /= 3
	}
	offset := func(b *plan.Bound) int64 {
		switch b.Kind {
		case plan.Preceding:
			return -b.Offset.Value.Int
		case plan.Following:
			return b.Offset.Value.Int
		}
		return 0
	}
	return other[1].Int == current[1].Int &&
		(f.Start.Kind == plan.Unbounded || distance >= offset(&f.Start)) && (f.End.Kind == plan.Unbounded || distance <= offset(&f.End)) &&
		!(f.Exclude == plan.ExcludeCurrentRow && self || f.Exclude == plan.ExcludeGroup && peer || f.Exclude == plan.ExcludeTies && peer && !self)
}

// boundAt is so far after the current row. The extremes of an int are unbounded.
func boundAt(key *expr.Expr, offset int) plan.Bound {
	switch {
	case offset == math.MinInt || offset == math.MaxInt:
		return plan.Bound{}
	case offset < 0:
		return plan.Bound{Kind: plan.Preceding, Offset: constant(-offset), Key: key, Edge: op(key, "-", constant(-offset))}
	case offset > 0:
		return plan.Bound{Kind: plan.Following, Offset: constant(offset), Key: key, Edge: op(key, "+", constant(offset))}
	}
	return plan.Bound{Kind: plan.CurrentRow}
}

func windowOver(input plan.Node, frame *plan.Frame, calls ...*plan.AggregateCall) plan.Node {
	w := &plan.Window{Unary: over(input), Partition: []*expr.Expr{col(input, 1)}, Order: []plan.SortKey{{Value: col(input, 2)}}, Calls: calls}
	for _, c := range calls {
		c.Frame = frame
	}
	return project(w, plan.Refs(w.Columns()[3:])...)
}

func TestFramesAgreeWithTheirDefinition(t *testing.T) {
	rows := windowRows(1, 2, 70, 2300, 5)
	input := scan(tableOf([]types.Type{bigint, bigint, bigint}, rows).inOrder())
	id, key := col(input, 0), col(input, 2)
	bounds := [][2]int{{math.MinInt, 0}, {math.MinInt, math.MaxInt}, {0, math.MaxInt}, {-2, 3}, {-1100, 40}, {-90, -4}, {5, math.MaxInt - 1}, {4, 2}}
	for i, ends := range bounds {
		for unit := plan.Range; unit <= plan.Groups; unit++ {
			frame := &plan.Frame{Unit: unit, Start: boundAt(key, ends[0]), End: boundAt(key, ends[1]), Exclude: plan.Exclusion((i + int(unit)) % 4)}
			var want []string
			for _, current := range rows {
				sum, first, last := types.Null, types.Null, types.Null
				for _, other := range rows {
					if !inFrame(frame, current, other) {
						continue
					}
					if sum, last = integer(int(sum.Int+other[0].Int)), other[0]; first.Null {
						first = last
					}
				}
				want = append(want, format([]types.Type{bigint, bigint, bigint}, row{sum, first, last}))
			}
			for _, memory := range budgets {
				t.Run(fmt.Sprint(ends, unit, memory), func(t *testing.T) {
					w := windowOver(input, frame, aggregateCall("sum", id), aggregateCall("first_value", id), aggregateCall("last_value", id))
					wantRows(t, run(t, w, memory), want...)
				})
			}
		}
	}
}

func TestBadFrameOffsets(t *testing.T) {
	input := scan(tableOf([]types.Type{bigint, bigint, bigint}, windowRows(3)).inOrder())
	for unit := plan.Range; unit <= plan.Groups; unit++ {
		for d, code := range map[*types.Datum]pgerr.Code{{Int: -1}: pgerr.InvalidPrecedingOrFollowingSize, {Null: true}: pgerr.NullValueNotAllowed} {
			frame := &plan.Frame{Unit: unit, Start: boundAt(col(input, 2), -1)}
			frame.Start.Offset = expr.NewConst(bigint, *d)
			wantError(t, windowOver(input, frame, aggregateCall("count")), 0, code)
		}
	}
}

func TestWindowReadsOnlyAsFarAsItLooks(t *testing.T) {
	endless := scan(series(1 << 50).inOrder())
	input := project(endless, col(endless, 0), constant(0), col(endless, 0))
	frame := &plan.Frame{Unit: plan.Rows, End: boundAt(col(input, 2), 1)}
	w := windowOver(input, frame, aggregateCall("row_number"), aggregateCall("lag", col(input, 0)), aggregateCall("array_agg", col(input, 0)))
	wantRows(t, run(t, limit(w, 2), 0), "1|NULL|{0,1}", "2|0|{0,1,2}")
}
