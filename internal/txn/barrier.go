package txn

import (
	"context"
	"slices"
	"time"
)

// Barrier waits for every statement, on any gateway, that began before the call,
// and for the transaction of each that wrote or keeps its snapshot. Statements
// that it does not wait for see every commit made before it, and get an Epoch that
// counts those. The caller must have no such statement or transaction open itself.
func (g *Gateway) Barrier(ctx context.Context) error {
	t, err := g.ticket(ctx)
	if err != nil {
		return err
	}
	return g.pass(ctx, t.stamp)
}

// pass waits until every pin has reached a stamp.
func (g *Gateway) pass(ctx context.Context, stamp int64) error {
	return g.poll(ctx, func(s *snapshot) bool {
		// A member that commits keeps its pin until the commit has landed.
		return !slices.ContainsFunc(g.members, func(m *member) bool { return m.oldestPin() < stamp }) &&
			!slices.ContainsFunc(s.records, func(r *record) bool { return g.foreign(r) && r.pin < stamp })
	})
}

// AwaitEpoch returns once no gateway's Epoch can be less than this one's is now.
// That takes no longer than a second, and no time if there is no other gateway.
func (g *Gateway) AwaitEpoch(ctx context.Context) error {
	g.mu.Lock()
	epoch := g.epoch
	known := func(s *snapshot) bool {
		return s.epoch >= epoch && !slices.ContainsFunc(s.records, func(r *record) bool { return g.foreign(r) && r.epoch < epoch })
	}
	done := known(g.latest)
	g.mu.Unlock()
	if done {
		return nil
	}
	trusted, cancel := context.WithTimeout(ctx, trustFor)
	defer cancel()
	if g.poll(trusted, known) != nil {
		<-trusted.Done()
	}
	return ctx.Err()
}

// poll takes snapshots until one satisfies done, which runs with g.mu held.
func (g *Gateway) poll(ctx context.Context, done func(*snapshot) bool) error {
	for began := time.Now(); g.life.Err() == nil; {
		s, err := g.snapshot(ctx)
		if err != nil {
			return err
		}
		g.mu.Lock()
		over := done(s)
		g.mu.Unlock()
		if over {
			return nil
		}
		if err := sleep(ctx, time.Millisecond+pollAfter(began, beatEvery)); err != nil {
			return err
		}
	}
	return errClosed
}
