package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// query is what all parts of a running query share.
type query struct {
	Context
	// top is the root of the plan.
	top plan.Node
	// oneScan is plan.Query's.
	oneScan bool
	// frozen is the transaction as it was at the start, for a query that may outlast later ones.
	frozen table.Txn
	budget spill.Budget
	root   builder
	// profile is nil except under EXPLAIN ANALYZE.
	profile *profile
}

func (q *query) start(top plan.Node, c *Context) {
	q.top, q.Context = top, *c
	q.budget.Limit, q.budget.Share = cmp.Or(c.Memory, DefaultMemory), c.Share
	q.root.start(c.Env.Ctx, q, nil)
}

// A builder opens nodes, and owns the goroutines, scans, memory and files of
// their streams until it closes. A part of the query that ends early or runs
// many times has a child builder.
type builder struct {
	*query
	parent *builder
	ctx    context.Context
	cancel context.CancelFunc
	// scope evaluates the expressions of the nodes. It points at ownScope.
	scope    *expr.Scope
	ownScope expr.Scope
	// repeats says that the query may open these same nodes again.
	repeats bool
	binding

	// workers counts the goroutines of this builder and of all below it.
	workers sync.WaitGroup
	mu      sync.Mutex
	closers []func()
	results map[any]any
}

func (b *builder) start(ctx context.Context, q *query, outer map[expr.ColumnID]types.Datum) {
	b.query, b.scope = q, &b.ownScope
	b.ownScope = expr.Scope{Env: q.Env, Params: q.Params, Outer: outer, Subquery: b.subquery}
	b.ctx, b.cancel = context.WithCancel(ctx)
}

// child returns a builder that the caller must close, before b closes.
func (b *builder) child() *builder {
	c := &builder{parent: b, repeats: b.repeats}
	c.start(b.ctx, b.query, b.scope.Outer)
	return c
}

// ownedChild returns a builder that closes with b, if it has not before.
func (b *builder) ownedChild() *builder {
	c := b.child()
	b.onClose(c.close)
	return c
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
	b.closers, b.results = nil, nil
}

// space returns somewhere for a node to keep rows, until the builder closes.
func (b *builder) space(node plan.Node) *spill.Space {
	var written *atomic.Int64
	if b.profile != nil {
		written = &b.profile.of(node).spilled
	}
	s := spill.NewSpace(b.ctx, &b.budget, written)
	b.onClose(s.Close)
	return s
}

// sequence yields the rows of each stream that open returns, until it returns
// nil. Each has a builder of its own, which closes when the stream ends.
func (b *builder) sequence(open func(*builder) (stream.Stream, error)) stream.Stream {
	var current *builder
	end := func() {
		if current != nil {
			current.close()
		}
	}
	b.onClose(end)
	return stream.Chain(func() (stream.Stream, error) {
		end()
		if err := spill.Cancelled(b.ctx); err != nil {
			return nil, err
		}
		current = b.child()
		return open(current)
	})
}

// open returns the streams of a node, of which there is at least one.
func (b *builder) open(node plan.Node) ([]stream.Stream, error) {
	streams, err := b.openPending(node)
	switch node.(type) {
	case *plan.Scan, *plan.Filter, *plan.Project, *plan.Join:
		for i, s := range streams {
			streams[i] = stream.Expanded(s)
		}
	}
	return streams, err
}

// openPending is open for a reader that takes pending vectors.
func (b *builder) openPending(node plan.Node) ([]stream.Stream, error) {
	if b.profile != nil {
		return b.profile.of(node).measure(func() ([]stream.Stream, error) { return b.openNode(node) })
	}
	return b.openNode(node)
}

func (b *builder) openNode(node plan.Node) ([]stream.Stream, error) {
	switch n := node.(type) {
	case *plan.Scan:
		return b.openScan(n)
	case *plan.Values:
		return one(b.openValues(n), nil)
	case *plan.CopyIn:
		return one(b.source(n.Format.Reader(b.CopyData, &b.Env.Context)), nil)
	case *plan.Filter:
		return b.openFilter(n)
	case *plan.Project:
		return b.openProject(n)
	case *plan.Expand:
		return b.openExpand(n)
	case *plan.Append:
		return one(b.openAppend(n), nil)
	case *plan.Aggregate:
		return one(b.openAggregate(n))
	case *plan.Window:
		return one(b.openWindow(n))
	case *plan.Sort:
		return one(b.openSort(n))
	case *plan.Limit:
		return one(b.openLimit(n))
	case *plan.Unique:
		return one(b.openUnique(n))
	case *plan.Join:
		return b.openJoin(n)
	case *plan.With:
		return b.openWith(n)
	case *plan.Materialize:
		return one(b.openMaterialize(n))
	case *plan.Recursive:
		return one(b.openRecursive(n), nil)
	case *plan.Shared:
		return one(b.bound(n.Of).rows(), nil)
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
	return b.gather(streams), nil
}

// openEach returns the streams of a node, each passed through wrap.
func (b *builder) openEach(node plan.Node, wrap func(stream.Stream) (stream.Stream, error)) ([]stream.Stream, error) {
	return wrapEach(wrap)(b.open(node))
}

// wrapEach returns a function that passes each of the streams just opened through wrap.
func wrapEach(wrap func(stream.Stream) (stream.Stream, error)) func([]stream.Stream, error) ([]stream.Stream, error) {
	return func(streams []stream.Stream, err error) ([]stream.Stream, error) {
		for i := 0; i < len(streams) && err == nil; i++ {
			streams[i], err = wrap(streams[i])
		}
		return streams, err
	}
}

func one(s stream.Stream, err error) ([]stream.Stream, error) { return []stream.Stream{s}, err }
