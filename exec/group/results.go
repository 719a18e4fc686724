package group

import (
	"slices"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// results yields the groups in the table, and then those of each partition.
func (g *groups) results() (stream.Stream, error) {
	for _, c := range g.calls {
		if err := c.finish(g.count()); err != nil {
			return nil, err
		}
	}
	var own stream.Stream = &emitter{groups: g, out: vector.NewBatch(plan.Types(g.node.Columns()))}
	if g.overflow == nil {
		return own, nil
	}
	a, depth, partitions := g.Aggregation, g.depth+1, g.overflow.Spools[:]
	return stream.Chain(func() (next stream.Stream, _ error) {
		if own != nil {
			next, own = own, nil
			return next, nil
		}
		if len(partitions) == 0 {
			return nil, nil
		}
		var rows *spill.Spool
		rows, partitions = partitions[0], partitions[1:]
		return a.regroup(rows, depth)
	}), g.overflow.Seal()
}

// emitter yields the groups of one table.
type emitter struct {
	groups *groups
	next   int
	ids    []int32
	out    *vector.Batch
}

func (e *emitter) Next() (*vector.Batch, error) {
	g := e.groups
	if e.next == g.count() {
		e.groups = nil
		g.account.Release()
		return nil, nil
	}
	n, err := g.feedLazy(e.next, min(g.count()-e.next, vector.BatchSize))
	if err != nil {
		return nil, err
	}
	e.ids = stream.Count(e.ids, e.next, n)
	e.next += n
	g.keysOf(e.out, e.ids)
	for i, c := range g.calls {
		ids := e.ids
		if c.lazy() {
			ids = vector.All(n)
		}
		if err := c.state.Result(e.out.Cols[len(g.keyTypes)+i], ids); err != nil {
			return nil, err
		}
	}
	return e.out, g.space.Err()
}

// feedLazy gives the lazy calls a new state for up to n groups from first on. It
// stops once the states are large, and returns how many groups they have.
func (g *groups) feedLazy(first, n int) (fed int, err error) {
	lazy := slices.DeleteFunc(slices.Clone(g.calls), func(c *call) bool { return !c.lazy() })
	if len(lazy) == 0 {
		return n, nil
	}
	for _, c := range lazy {
		c.state = NewState(c.node, g.scope.Env)
	}
	for size := 0; fed < n && size < 8*g.space.ChunkBytes(); fed++ {
		size = 0
		for _, c := range lazy {
			c.state.Grow(fed + 1)
			if err := c.sorted.feed(c.state, first, first+fed, g.charge); err != nil {
				return 0, err
			}
			size += c.state.Footprint()
		}
	}
	return fed, g.charge()
}
