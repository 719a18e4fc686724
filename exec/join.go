package exec

import (
	"slices"

	"pghbase/exec/join"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

func (b *builder) openJoin(n *plan.Join) ([]stream.Stream, error) {
	switch {
	case n.Method == plan.Loop:
		return b.openLoopJoin(n)
	case n.Method == plan.Merge:
		return one(b.openMergeJoin(n))
	case n.Method == plan.Lookup && !b.Options.NoPushdown:
		return one(b.openLookupJoin(n))
	}
	j := join.New(n, b.scope)
	t, err := b.holdRight(n)
	if err != nil || t.Empty() && !j.KeepsLeft() {
		return one(stream.Empty, err)
	}
	narrowed := b.ownedChild()
	if n.Method == plan.Hash {
		narrowed.binding = binding{node: n, keyValues: t.KeyValues, keyBitmap: t.Bitmap}
	}
	left, err := narrowed.openPending(n.Left)
	if err != nil {
		return nil, err
	}
	return j.Probe(t, left)
}

// holdRight loads the right side of a join. Where the join runs many times with
// the same right side, as in a recursive query, it does so once.
func (b *builder) holdRight(n *plan.Join) (*join.Table, error) {
	load := func(owner *builder) (*join.Table, error) {
		below := owner.child()
		defer below.close()
		return owner.load(n, below)
	}
	if !b.repeats || n.MarksRight() {
		return load(b)
	}
	var keys []*expr.Expr
	for _, key := range n.Keys {
		keys = append(keys, key.Right)
	}
	if slices.ContainsFunc(keys, b.varies) || b.nodeVaries(n.Right) {
		return load(b)
	}
	home := b.home(n.Right, keys...)
	return once(home, n, func() (*join.Table, error) { return load(home) })()
}

// load opens the right side of a join under one builder, into a table that b owns.
func (b *builder) load(n *plan.Join, below *builder) (*join.Table, error) {
	right, err := below.openPending(n.Right)
	if err != nil {
		return nil, err
	}
	t := join.New(n, below.scope).NewTable(b.space(n))
	if err := below.inParallel(right, func(_ int, s stream.Stream) error { return t.Load(s) }); err != nil {
		return nil, err
	}
	return t, t.Finish()
}

// varies reports whether an expression may differ from one run to the next.
func (b *builder) varies(e *expr.Expr) bool {
	return e.Volatile() || e.Contains(func(n *expr.Expr) bool {
		_, outer := b.scope.Outer[n.Column]
		return n.Op == expr.Column && outer
	})
}

func (b *builder) nodeVaries(node plan.Node) bool {
	return slices.ContainsFunc(node.Exprs(), func(e **expr.Expr) bool { return b.varies(*e) }) ||
		slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return b.nodeVaries(*input) })
}

// probeOne joins one stream of the left side.
func probeOne(j *join.Join, t *join.Table, left stream.Stream) (stream.Stream, error) {
	streams, err := j.Probe(t, []stream.Stream{left})
	if err != nil {
		return nil, err
	}
	return streams[0], nil
}
