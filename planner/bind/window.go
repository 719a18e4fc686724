package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// The bits of WindowDef.FrameOptions. Each bit for a start has the end's next to it.
const (
	frameGiven     = 0x00001
	frameRows      = 0x00004
	frameGroups    = 0x00008
	startCurrent   = 0x00200
	startPreceding = 0x00800
	startFollowing = 0x02000
	excludeCurrent = 0x08000
	excludeGroup   = 0x10000
	excludeTies    = 0x20000
)

// windowSpec is a bound OVER or WINDOW clause.
type windowSpec struct {
	partition []*expr.Expr
	order     []plan.SortKey
	frame     plan.Frame
	framed    bool
}

func (q *query) readsWindow(e *expr.Expr) bool {
	return slices.ContainsFunc(q.windows, func(w *plan.Window) bool { return reads(e, w.Calls) })
}

func (b *binder) namedWindows(definitions []*ast.Node) {
	q := b.scope.query
	for _, n := range definitions {
		def := n.GetWindowDef()
		if q.named[def.Name] != nil {
			b.fail(def.Location, pgerr.WindowingError, "window %q is already defined", def.Name)
		}
		if q.named == nil {
			q.named = map[string]*windowSpec{}
		}
		q.named[def.Name] = b.windowSpec(def)
	}
}

func (b *binder) namedWindow(at int32, name string) *windowSpec {
	if spec := b.scope.query.named[name]; spec != nil {
		return spec
	}
	b.fail(at, pgerr.UndefinedObject, "window %q does not exist", name)
	return &windowSpec{}
}

func (b *binder) windowSpec(def *ast.WindowDef) *windowSpec {
	defer b.forbid(limits{forbids: "window definitions", allowsAggregates: true})()
	spec := &windowSpec{order: b.sortKeys(def.OrderClause, b.expr), framed: def.FrameOptions&frameGiven != 0}
	for _, n := range def.PartitionClause {
		spec.partition = append(spec.partition, b.comparable(equality, n, b.expr(n)))
	}
	if def.Refname != "" {
		base := b.namedWindow(def.Location, def.Refname)
		switch {
		case spec.partition != nil:
			b.fail(def.Location, pgerr.WindowingError, "cannot override PARTITION BY clause of window %q", def.Refname)
		case spec.order != nil && base.order != nil:
			b.fail(def.Location, pgerr.WindowingError, "cannot override ORDER BY clause of window %q", def.Refname)
		case base.framed:
			b.fail(def.Location, pgerr.WindowingError, "cannot copy window %q because it has a frame clause", def.Refname)
		}
		spec.partition, spec.order = base.partition, append(spec.order, base.order...)
	}
	b.frame(spec, def)
	return spec
}

func (b *binder) frame(spec *windowSpec, def *ast.WindowDef) {
	f, options := &spec.frame, def.FrameOptions
	switch {
	case options&frameRows != 0:
		f.Unit = plan.Rows
	case options&frameGroups != 0:
		f.Unit = plan.Groups
		if spec.order == nil {
			b.fail(def.Location, pgerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
		}
	}
	switch {
	case options&excludeCurrent != 0:
		f.Exclude = plan.ExcludeCurrentRow
	case options&excludeGroup != 0:
		f.Exclude = plan.ExcludeGroup
	case options&excludeTies != 0:
		f.Exclude = plan.ExcludeTies
	}
	f.Start, f.End = b.bound(spec, options, def.StartOffset), b.bound(spec, options>>1, def.EndOffset)
}

func (b *binder) bound(spec *windowSpec, options int32, offset *ast.Node) (bound plan.Bound) {
	switch {
	case options&startCurrent != 0:
		return plan.Bound{Kind: plan.CurrentRow}
	case options&startPreceding != 0:
		bound.Kind = plan.Preceding
	case options&startFollowing != 0:
		bound.Kind = plan.Following
	default:
		return bound
	}
	if spec.frame.Unit != plan.Range {
		bound.Offset = b.count("ROWS", offset)
		return bound
	}
	if len(spec.order) != 1 {
		b.fail(location(offset), pgerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
		return bound
	}
	at, key := location(offset), spec.order[0]
	scale, ok := rangeScales[key.Value.Type.OID]
	if ok {
		bound.Offset, ok = b.tryCoerce(at, b.rowIndependent("RANGE", offset, b.expr), scale.offset.Type(), function.Implicit)
	}
	if !ok {
		b.unsupported(at, "RANGE with this offset for column type %s", key.Value.Type)
		return bound
	}
	symbol := "+"
	if key.Desc != (bound.Kind == plan.Preceding) {
		symbol = "-"
	}
	bound.Key = b.coerce(at, key.Value, scale.key.Type(), function.Implicit)
	bound.Edge = b.operator(at, symbol, bound.Key, bound.Offset)
	return bound
}

// rangeScales gives, for the type of an order key, the types in which a RANGE
// offset is added to it. A time becomes an interval so that it does not wrap.
var rangeScales = map[types.OID]struct{ key, offset types.OID }{
	types.Int2: {types.Int8, types.Int8}, types.Int4: {types.Int8, types.Int8}, types.Int8: {types.Int8, types.Int8},
	types.Float4: {types.Float8, types.Float8}, types.Float8: {types.Float8, types.Float8},
	types.Numeric: {types.Numeric, types.Numeric},
	types.Date:    {types.Timestamp, types.Interval}, types.Timestamp: {types.Timestamp, types.Interval},
	types.Timestamptz: {types.Timestamptz, types.Interval},
	types.Time:        {types.Interval, types.Interval}, types.Interval: {types.Interval, types.Interval},
}

func (b *binder) windowCall(c *ast.FuncCall, call *plan.AggregateCall) *expr.Expr {
	q := b.scope.query
	if q.forbids != "" {
		return b.fail(c.Location, pgerr.WindowingError, "window functions are not allowed in %s", q.forbids)
	}
	b.refuse(c.Location, feature{"DISTINCT in a window function", call.Distinct},
		feature{"ORDER BY in a window function", call.Order != nil},
		feature{"FILTER on a window function that is not an aggregate", call.Func.Window && call.Filter != nil})
	if slices.ContainsFunc(call.Args, q.readsWindow) || q.readsWindow(call.Filter) {
		return b.fail(c.Location, pgerr.WindowingError, "window function calls cannot be nested")
	}
	var spec *windowSpec
	if c.Over.Name != "" {
		spec = b.namedWindow(c.Over.Location, c.Over.Name)
	} else {
		spec = b.windowSpec(c.Over)
	}
	call.Frame = new(spec.frame)
	i := slices.IndexFunc(q.windows, func(w *plan.Window) bool {
		return slices.EqualFunc(w.Partition, spec.partition, expr.Equal) && sameOrder(w.Order, spec.order)
	})
	if i < 0 {
		i = len(q.windows)
		q.windows = append(q.windows, &plan.Window{Partition: slices.Clone(spec.partition), Order: slices.Clone(spec.order)})
	}
	return addCall(&q.windows[i].Calls, call)
}

func sameFrame(a, b *plan.Frame) bool {
	return a == nil || a.Unit == b.Unit && a.Exclude == b.Exclude && a.Start.Kind == b.Start.Kind && a.End.Kind == b.End.Kind
}

// windows stacks the query's windows on the input, each over a sort.
func (b *binder) windows(input plan.Node) plan.Node {
	for _, w := range b.scope.query.windows {
		var keys []plan.SortKey
		for _, e := range w.Partition {
			keys = append(keys, plan.SortKey{Value: e})
		}
		w.Input = sorted(input, append(keys, w.Order...))
		input = w
	}
	return input
}
