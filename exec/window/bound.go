package window

import (
	"cmp"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// bound is one end of a frame, which moves forward as the current row does.
type bound struct {
	unit plan.FrameUnit
	kind plan.BoundKind
	end  bool
	// delta is how many rows, or groups of peers, the bound is past the current one.
	delta int64
	// values is set instead in a Range frame with an offset.
	values *valueRange
	at     int
	cursor cursor
}

func (w *window) partitionEnd() *bound {
	return &bound{kind: plan.Unbounded, end: true, cursor: w.cursor()}
}

func (w *window) peersEnd() *bound {
	return &bound{unit: plan.Groups, kind: plan.CurrentRow, end: true, cursor: w.cursor()}
}

func (w *window) newBound(unit plan.FrameUnit, node plan.Bound, end bool) (*bound, error) {
	b := &bound{unit: unit, kind: node.Kind, end: end, cursor: w.cursor()}
	if node.Kind == plan.Unbounded || node.Kind == plan.CurrentRow {
		return b, nil
	}
	which := "starting"
	if end {
		which = "ending"
	}
	offset, err := expr.Value(node.Offset, w.scope)
	switch {
	case err != nil:
		return nil, err
	case offset.Null:
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "frame %s offset must not be null", which)
	case unit == plan.Range:
		b.values, err = w.newValueRange(node, offset)
	case offset.Int < 0:
		return nil, pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", which)
	case node.Kind == plan.Preceding:
		b.delta = -offset.Int
	default:
		b.delta = offset.Int
	}
	return b, err
}

func (b *bound) begin(batch *vector.Batch) error {
	if b.values == nil {
		return nil
	}
	return b.values.begin(batch)
}

// find returns the number of the frame's first row, or of the row after its last.
func (b *bound) find(r *row) int {
	switch {
	case b.kind == plan.Unbounded && !b.end:
		return r.partitionStart
	case b.kind == plan.CurrentRow && b.unit == plan.Rows && b.end:
		return r.number + 1
	}
	for b.at = max(b.at, r.partitionStart); ; b.at++ {
		i, ok := b.cursor.seek(b.at)
		if !ok || b.cursor.partitions[i] != r.partition {
			return b.at
		}
		var side int
		switch {
		case b.kind == plan.Unbounded:
		case b.values != nil:
			side = b.values.side(b.cursor.batch, i, r)
		case b.unit == plan.Rows:
			side = cmp.Compare(int64(b.at-r.number), b.delta)
		default:
			side = cmp.Compare(b.cursor.peers[i]-r.peers, b.delta)
		}
		if side > 0 || side == 0 && !b.end {
			return b.at
		}
	}
}

// valueRange is a bound that lies where the order key reaches an edge.
type valueRange struct {
	plan.SortKey
	preceding bool
	// negative says that the offset is, which is an error once a row has a key.
	negative bool
	key      int
	compare  func(a, b types.Datum) int
	edge     *expr.Program
	isNaN    func(types.Datum) bool
	// keys and edges belong to the current batch. Where a key has a null edge, that overflowed.
	keys, edges, patched *vector.Vector
}

func (w *window) newValueRange(node plan.Bound, offset types.Datum) (*valueRange, error) {
	v := &valueRange{SortKey: w.node.Order[0], preceding: node.Kind == plan.Preceding, key: w.columns.Add(node.Key)}
	v.compare, v.patched = types.Comparer(node.Edge.Type), vector.New(node.Edge.Type)
	t, text := node.Offset.Type.OID.Type(), &w.scope.Env.Context
	zero, _, err := types.TextParser(t, text)(nil, []byte("0"))
	if err != nil {
		return nil, err
	}
	v.negative = types.Comparer(t)(offset, zero) < 0 || nanTest(t, text)(offset)
	v.isNaN = nanTest(node.Edge.Type, text)
	v.edge, err = expr.Compile(node.Edge, w.layout, w.scope)
	return v, err
}

func nanTest(t types.Type, text *types.Context) func(types.Datum) bool {
	nan, _, err := types.TextParser(t, text)(nil, []byte("NaN"))
	compare := types.Comparer(t)
	return func(d types.Datum) bool { return err == nil && compare(d, nan) == 0 }
}

func (v *valueRange) begin(b *vector.Batch) (err error) {
	v.keys = b.Cols[v.key]
	for _, i := range b.Sel {
		if v.negative && !v.keys.Nulls[i] {
			return pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
		}
	}
	if v.edges, err = v.edge.Eval(b); !overflowed(err) {
		return err
	}
	v.edges = v.patched
	v.edges.Reset(b.Span())
	one := vector.Batch{Cols: b.Cols}
	for k, i := range b.Sel {
		one.Sel = b.Sel[k : k+1]
		switch edge, err := v.edge.Eval(&one); {
		case overflowed(err):
			v.edges.SetNull(int(i))
		case err != nil:
			return err
		default:
			v.edges.Set(int(i), edge.Get(int(i)))
		}
	}
	return nil
}

func overflowed(err error) bool {
	return pgerr.Is(err, pgerr.NumericValueOutOfRange) || pgerr.Is(err, pgerr.DatetimeFieldOverflow)
}

// side says whether position i of b comes before, at or after r's edge.
func (v *valueRange) side(b *vector.Batch, i int, r *row) int {
	key, own, edge := b.Cols[v.key].Get(i), v.keys.Get(r.position), v.edges.Get(r.position)
	switch {
	case key.Null && own.Null:
		return 0
	case key.Null || own.Null:
		return sign(key.Null != v.NullsFirst)
	case v.isNaN(key) && !v.isNaN(own):
		return sign(!v.Desc)
	case edge.Null:
		return sign(v.preceding)
	case v.isNaN(edge) && !v.isNaN(own):
		return 0 // Infinity less infinity reaches every number.
	}
	return v.compare(key, edge) * sign(!v.Desc)
}

func sign(positive bool) int {
	if positive {
		return 1
	}
	return -1
}
