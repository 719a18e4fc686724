package exec

import (
	"pghbase/exec/group"
	"pghbase/exec/stream"
	"pghbase/exec/window"
	"pghbase/planner/plan"
)

func (b *builder) openAggregate(n *plan.Aggregate) (stream.Stream, error) {
	below := b.child()
	defer below.close()
	inputs, err := below.openPending(n.Input)
	if err != nil {
		return nil, err
	}
	a, err := group.New(n, len(inputs), b.scope, b.space(n))
	if err != nil {
		return nil, err
	}
	if err := below.inParallel(inputs, a.Consume); err != nil {
		return nil, err
	}
	return a.Results()
}

func (b *builder) openWindow(n *plan.Window) (stream.Stream, error) {
	input, err := b.openOne(n.Input)
	if err != nil {
		return nil, err
	}
	return window.Open(n, input, b.scope, b.space(n))
}
