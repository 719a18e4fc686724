package window

import (
	"math"
	"slices"

	"pghbase/exec/group"
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// aggregate is an ordinary aggregate over frames. Each distinct frame of a batch
// becomes a group of one accumulator.
type aggregate struct {
	node  *plan.AggregateCall
	frame *frame
	// args and filter, which may be -1, are places among the source's columns.
	args   []int
	filter int
	// direct is the size up to which a frame's rows are added one by one.
	direct  int
	adder   adder
	sliders [len(pieces{})]*slider
	state   function.Accumulator
	account *spill.Account
	groups  []int32
	window  *window
}

// smallFrame is about where merging states starts to beat adding rows. Sliding
// floats are added for longer, because that rounds just as PostgreSQL does.
const (
	smallFrame      = 8
	smallFloatFrame = 64
)

func (w *window) newAggregate(node *plan.AggregateCall) (_ call, err error) {
	a := &aggregate{node: node, window: w, filter: -1, account: w.space.Account()}
	a.state, a.adder = a.newState(), a.newAdder()
	for _, arg := range node.Args {
		if node.Filter != nil && arg.Op != expr.Column {
			// The argument may fail on the rows that the filter is there to keep out.
			arg = &expr.Expr{Op: expr.Case, Type: arg.Type, Args: []*expr.Expr{node.Filter, arg, expr.NewConst(arg.Type, types.Null)}}
		}
		a.args = append(a.args, w.columns.Add(arg))
	}
	if node.Filter != nil {
		a.filter = w.columns.Add(node.Filter)
	}
	switch {
	case node.Frame.Start.Kind == plan.Unbounded && node.Frame.Exclude == plan.ExcludeNothing:
		a.direct = smallFrame
	case node.Collects():
		// A slider would keep many states, each as large as a result.
		a.direct = math.MaxInt
	case len(node.Args) > 0 && node.Args[0].Type.Kind() == types.KindFloat:
		a.direct = smallFloatFrame
	default:
		a.direct = smallFrame
	}
	a.frame, err = w.newFrame(node.Frame)
	return a.compute, err
}

func (a *aggregate) newState() function.Accumulator {
	return group.NewState(a.node, a.window.scope.Env)
}

func (a *aggregate) compute(out *vector.Vector, b *vector.Batch, rows []row) error {
	if err := a.frame.begin(b); err != nil {
		return err
	}
	a.state.Reset()
	a.state.Grow(len(rows) + 1)
	// Positions before the first row take group 0, which stays empty.
	a.groups = stream.Sized(a.groups, b.Span())
	clear(a.groups)
	var previous pieces
	var id int32
	for i := range rows {
		if p := a.frame.of(&rows[i]); p != previous {
			previous, id = p, id+1
			if err := a.addFrame(id, &p); err != nil {
				return err
			}
		}
		a.groups[rows[i].position] = id
	}
	if err := a.charge(); err != nil {
		return err
	}
	return a.state.Result(out, a.groups)
}

func (a *aggregate) addFrame(id int32, p *pieces) (err error) {
	direct := p.len() <= a.direct
	for i, piece := range p {
		switch {
		case piece.len() == 0:
		case direct || piece.len() == 1:
			err = a.adder.add(a.state, piece, id, 0)
		default:
			if a.sliders[i] == nil {
				a.sliders[i] = a.newSlider()
			}
			err = a.sliders[i].addTo(a.state, id, piece)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregate) charge() error {
	size := a.state.Footprint()
	for _, s := range a.sliders {
		if s != nil {
			size += s.back.Footprint() + s.blocks.Footprint() + s.front.Footprint()
		}
	}
	return a.account.Hold(size)
}

// adder adds the source's rows to accumulators.
type adder struct {
	call        *aggregate
	cursor      cursor
	cols        []*vector.Vector
	groups, sel []int32
}

func (a *aggregate) newAdder() adder { return adder{call: a, cursor: a.window.cursor()} }

// add adds some rows to the group id, which rises by step with each.
func (d *adder) add(state function.Accumulator, rows span, id, step int32) error {
	for rows.len() > 0 {
		first, ok := d.cursor.seek(rows.start)
		if !ok {
			return d.cursor.source.err
		}
		b := d.cursor.batch
		sel := b.Sel[first:min(b.Len(), first+rows.len())]
		d.groups = stream.Sized(d.groups, b.Len())
		for _, i := range sel {
			d.groups[i], id = id, id+step
		}
		d.cols = stream.Pick(d.cols[:0], b.Cols, d.call.args)
		if counted := d.counted(b, sel); len(counted) > 0 {
			if err := state.Add(d.groups, d.cols, counted); err != nil {
				return err
			}
		}
		// Only a span of many batches can make a state outgrow the budget unseen.
		if rows.start += len(sel); rows.len() > 0 {
			if err := d.call.charge(); err != nil {
				return err
			}
		}
	}
	return nil
}

// counted returns the positions that pass the call's filter, and its rule for nulls.
func (d *adder) counted(b *vector.Batch, sel []int32) []int32 {
	if d.call.filter >= 0 {
		passed := b.Cols[d.call.filter]
		d.sel = slices.DeleteFunc(append(d.sel[:0], sel...), func(i int32) bool { return passed.Nulls[i] || passed.Ints[i] == 0 })
		sel = d.sel
	}
	if d.call.node.Func.CalledOnNull {
		return sel
	}
	return stream.NotNull(&d.sel, d.cols, sel)
}
