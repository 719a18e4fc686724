package exec

import (
	"sync"
	"sync/atomic"
	"time"

	"pghbase/exec/stream"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// profile is what EXPLAIN ANALYZE learns of each node.
type profile struct{ nodes sync.Map }

// actuals are a node's totals over all the times that it was opened.
type actuals struct {
	loops, rows atomic.Int64
	// nanos includes the node's inputs. Time in parallel streams counts as their mean.
	nanos   atomic.Int64
	spilled atomic.Int64
	// reads, and the first run's access, are for a scan.
	reads  store.Stats
	access atomic.Pointer[table.Access]
}

func (p *profile) of(node plan.Node) *actuals {
	a, ok := p.nodes.Load(node)
	if !ok {
		a, _ = p.nodes.LoadOrStore(node, new(actuals))
	}
	return a.(*actuals)
}

func (a *actuals) measure(open func() ([]stream.Stream, error)) ([]stream.Stream, error) {
	start := time.Now()
	streams, err := open()
	a.loops.Add(1)
	a.nanos.Add(int64(time.Since(start)))
	for i, s := range streams {
		streams[i] = stream.Func(func() (*vector.Batch, error) {
			start := time.Now()
			b, err := s.Next()
			a.nanos.Add(int64(time.Since(start)) / int64(len(streams)))
			if b != nil {
				a.rows.Add(int64(b.Len()))
			}
			return b, err
		})
	}
	return streams, err
}
