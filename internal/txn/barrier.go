package txn

import (
	"context"
	"slices"
	"time"

	"pghbase/internal/sleep"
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
	return g.poll(ctx, func(s *snapshot) (bool, error) {
		pin, _ := g.oldestPins(s, nil)
		return pin >= stamp, nil
	})
}

// oldestPins is the method of member, for all gateways.
func (g *Gateway) oldestPins(s *snapshot, but *Txn) (pin, busyPin int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	pin, busyPin = newest, newest
	// A transaction that commits keeps its pin until the commit has landed.
	for _, m := range g.members {
		all, busy := m.oldestPins(but)
		pin, busyPin = min(pin, all), min(busyPin, busy)
	}
	for _, r := range s.records {
		if g.foreign(r) {
			pin, busyPin = min(pin, r.pin), min(busyPin, r.busyPin)
		}
	}
	return pin, busyPin
}

// Barrier is the gateway's, from inside a transaction. It does not wait for that
// one, nor for others that are at such a barrier and have written nothing. If it
// waits for one that in turn waits for it, one of the two gets 40P01.
func (t *Txn) Barrier(ctx context.Context) error {
	s, err := t.Statement(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	g, wrote := t.g, t.wrote()
	first, err := g.ticket(ctx)
	// Only a transaction that holds keys can be part of a cycle.
	if err == nil && wrote {
		err = s.hold(true)
	}
	if err != nil {
		return err
	}
	g.mu.Lock()
	turn := &waiter{wait: wait{who: t.id, key: atBarrier, since: first.stamp, pin: t.oldestPin()}}
	if t.parked = !wrote; wrote {
		g.queue.waiters = append(g.queue.waiters, turn)
	}
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		t.parked = false
		g.leave(turn, false)
	}()
	return g.poll(ctx, func(now *snapshot) (bool, error) {
		if _, pin := g.oldestPins(now, t); pin >= first.stamp || !wrote {
			return pin >= first.stamp, nil
		}
		return false, g.checkDeadlock(turn, g.waits(now))
	})
}

// AwaitEpoch returns once no gateway's Epoch can be less than this one's is now.
// That takes no longer than a second, which ctx cannot cut short, and no time if
// there is no other gateway.
func (g *Gateway) AwaitEpoch(ctx context.Context) {
	g.mu.Lock()
	epoch, latest := g.epoch, g.latest
	g.mu.Unlock()
	known := func(s *snapshot) (bool, error) {
		g.mu.Lock()
		defer g.mu.Unlock()
		return s.epoch >= epoch && !slices.ContainsFunc(s.records, func(r *record) bool { return g.foreign(r) && r.epoch < epoch }), nil
	}
	if done, _ := known(latest); done {
		return
	}
	trusted, cancel := context.WithTimeout(context.WithoutCancel(ctx), trustFor)
	defer cancel()
	if g.poll(trusted, known) != nil {
		<-trusted.Done()
	}
}

// poll takes snapshots until one satisfies done.
func (g *Gateway) poll(ctx context.Context, done func(*snapshot) (bool, error)) error {
	for began := time.Now(); g.life.Err() == nil; {
		s, err := g.snapshot(ctx)
		if err != nil {
			return err
		}
		if over, err := done(s); over || err != nil {
			return err
		}
		if err := sleep.For(ctx, time.Millisecond+pollAfter(began, beatEvery)); err != nil {
			return err
		}
	}
	return errClosed
}
