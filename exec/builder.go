package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// query is what all parts of a running query share.
type query struct {
	Context
	budget    spill.Budget
	root      builder
	rootScope expr.Scope
}

func (q *query) start(c *Context) {
	q.Context = *c
	q.budget.Limit = cmp.Or(c.Memory, DefaultMemory)
	q.rootScope = expr.Scope{Env: c.Env, Params: c.Params}
	q.root.query, q.root.scope = q, &q.rootScope
	q.root.ctx, q.root.cancel = context.WithCancel(c.Env.Ctx)
}

// A builder opens nodes, and owns the goroutines, scans, memory and files of
// their streams until it closes. A part of the query that ends early or runs
// many times has a child builder.
type builder struct {
	*query
	parent *builder
	ctx    context.Context
	cancel context.CancelFunc
	// scope evaluates the expressions of the nodes.
	scope *expr.Scope

	// workers counts the goroutines of this builder and of all below it.
	workers sync.WaitGroup
	mu      sync.Mutex
	closers []func()
}

// onClose has release called once no goroutine can be using the builder's streams.
func (b *builder) onClose(release func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closers = append(b.closers, release)
}

// close ends the builder's streams, none of which the caller may be reading.
func (b *builder) close() {
	b.cancel()
	b.workers.Wait()
	for _, release := range slices.Backward(b.closers) {
		release()
	}
	b.closers = nil
}

// open returns the streams of a node, of which there is at least one.
func (b *builder) open(node plan.Node) ([]stream.Stream, error) {
	switch n := node.(type) {
	case *plan.Modify:
		return one(b.openModify(n))
	}
	return nil, pgerr.New(pgerr.InternalError, "unknown plan node %T", node)
}

// openOne returns all the rows of a node as one stream.
func (b *builder) openOne(node plan.Node) (stream.Stream, error) {
	streams, err := b.open(node)
	if err != nil {
		return nil, err
	}
	return streams[0], nil
}

func one(s stream.Stream, err error) ([]stream.Stream, error) { return []stream.Stream{s}, err }
