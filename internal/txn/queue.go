package txn

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"pghbase/internal/pgerr"
	"pghbase/internal/sleep"
)

const (
	// longestPoll bounds the pause between looks at a key that another gateway holds.
	longestPoll = 50 * time.Millisecond
	// localPoll is the pause behind a transaction of this gateway, which says when it is
	// done. Those looks only serve to find deadlocks.
	localPoll = 500 * time.Millisecond
	// deadlockAfter outlasts a cycle that only seems one because records lag.
	deadlockAfter = time.Second
)

// queue is the gateway's waiters, for all keys. It needs g.mu.
type queue struct {
	waiters []*waiter
	// events counts the occasions on which a key may have come free.
	events uint64
	// changed is closed and replaced at each of them.
	changed chan struct{}
}

// waiter is a row that could not be written at once.
type waiter struct {
	// wait, events and queued need g.mu. The rival was seen after that many events.
	wait
	events uint64
	// queued says that the rival may only be ahead in the queue, and not hold the key.
	queued bool

	// cleared says that the last look found no rival.
	cleared bool
	// met is when the rival was first seen, and encircled when a deadlock was.
	met, encircled time.Time
}

func (q *queue) announce() uint64 {
	if q.events++; len(q.waiters) > 0 {
		close(q.changed)
		q.changed = make(chan struct{})
	}
	return q.events
}

// leave takes a waiter, which may be nil, out of the queue. It needs g.mu.
func (g *Gateway) leave(w *waiter, holdsKey bool) {
	if w == nil {
		return
	}
	q := &g.queue
	q.waiters = slices.DeleteFunc(q.waiters, func(other *waiter) bool { return other == w })
	events := q.announce()
	if !holdsKey {
		g.tellOthers()
		return
	}
	// Those behind need not look to know whom they wait for now.
	for _, other := range q.waiters {
		if other.key == w.key && other.who != w.who {
			other.rival, other.events, other.queued = w.who, events, false
		}
	}
}

// tellOthers publishes the queue, if there is anyone to read it. It needs g.mu.
func (g *Gateway) tellOthers() {
	if len(g.latest.records) > len(g.members) {
		g.publish()
	}
}

// waits lists the waiters of all gateways.
func (g *Gateway) waits(s *snapshot) (all []wait) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, r := range s.records {
		if len(r.waits) > 0 && g.foreign(r) {
			all = append(all, r.waits...)
		}
	}
	for _, w := range g.queue.waiters {
		all = append(all, w.wait)
	}
	return all
}

// blockedLocally reports whether this gateway will announce what a waiter needs. It needs g.mu.
func (g *Gateway) blockedLocally(w *waiter) bool {
	if slices.ContainsFunc(g.queue.waiters, func(other *waiter) bool { return other.precedes(w.who, w.key, w.since) }) {
		return true
	}
	return !w.queued && slices.ContainsFunc(g.members, func(m *member) bool {
		rival := m.open[w.rival.serial]
		return m.id == w.rival.gateway && rival != nil && rival.released <= w.events
	})
}

func (w *wait) precedes(who id, key uint64, since int64) bool {
	return w.key == key && w.who != who && w.since < since
}

func (o *Op) hash() uint64 { return xxh3.HashSeed(o.Key, xxh3.HashString(o.Table)) | 1 }

// ahead returns the transaction that has waited longest for an op's key, if longer than this one.
func (w *writer) ahead(o *op) (first id) {
	if len(w.waits) == 0 || o.Expect == Blind {
		return id{}
	}
	key, since := o.hash(), int64(newest)
	if w.turn != nil && o.row == w.next {
		since = w.turn.since
	}
	for i := range w.waits {
		if other := &w.waits[i]; other.precedes(w.self, key, since) {
			first, since = other.who, other.since
		}
	}
	return first
}

// enqueue notes what the next row waits for.
func (w *writer) enqueue(o *op, rival id) {
	g, key := w.g, o.hash()
	g.mu.Lock()
	defer g.mu.Unlock()
	if w.turn == nil {
		w.turn = &waiter{wait: wait{who: w.self, since: w.ticket.stamp, pin: w.t.oldestPin()}}
		// Other gateways must learn of the first waiter soon. Commits will tell them of the rest.
		if !slices.ContainsFunc(g.queue.waiters, func(other *waiter) bool { return other.key == key }) {
			g.tellOthers()
		}
		g.queue.waiters = append(g.queue.waiters, w.turn)
	}
	t := w.turn
	if t.rival != rival {
		t.met = time.Now()
	}
	t.key, t.rival, t.events, t.cleared = key, rival, w.events, false
	t.queued = slices.ContainsFunc(w.waits, func(other wait) bool { return other.who == rival && other.key == key })
}

func (w *writer) clearTurn() {
	w.g.mu.Lock()
	defer w.g.mu.Unlock()
	w.turn.rival, w.turn.cleared, w.turn.encircled = id{}, true, time.Time{}
}

// awaitTurn pauses until another look at the waiting row is worth its cost.
func (w *writer) awaitTurn(ctx context.Context) (err error) {
	g := w.g
	if limit := w.t.LockTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, w.turn.met.Add(limit), errLockTimeout)
		defer cancel()
		defer func() {
			if errors.Is(context.Cause(ctx), errLockTimeout) {
				err = errLockTimeout
			}
		}()
	}
	poll := time.NewTimer(localPoll)
	defer poll.Stop()
	for woken := false; ; woken = true {
		g.mu.Lock()
		blocked, changed := g.blockedLocally(w.turn), g.queue.changed
		g.mu.Unlock()
		switch {
		case !blocked && woken:
			return nil
		case !blocked:
			return sleep.For(ctx, pollAfter(w.turn.met, longestPoll))
		}
		select {
		case <-changed:
		case <-poll.C:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// checkDeadlock fails the waiter that was the last to join a lasting cycle.
func (g *Gateway) checkDeadlock(t *waiter, waits []wait) error {
	g.mu.Lock()
	self := t.wait
	g.mu.Unlock()
	switch {
	case !self.closesCycle(waits):
		t.encircled = time.Time{}
	case t.encircled.IsZero():
		t.encircled = time.Now()
	case time.Since(t.encircled) >= deadlockAfter:
		return pgerr.New(pgerr.DeadlockDetected, "deadlock detected").
			WithDetail("The transaction waits for another, which in turn waits for it.")
	}
	return nil
}

// closesCycle reports whether earlier waits lead from this one back to it.
func (w wait) closesCycle(waits []wait) bool {
	for reached, i := []wait{w}, 0; i < len(reached); i++ {
		if i > 0 && reached[i].needs(&w) {
			return true
		}
		for _, other := range waits {
			if other.since < w.since && reached[i].needs(&other) && !slices.Contains(reached, other) {
				reached = append(reached, other)
			}
		}
	}
	return false
}

// needs reports whether w cannot end before the transaction of another wait does.
func (w *wait) needs(other *wait) bool {
	return w.rival == other.who || w.key == atBarrier && w.who != other.who && other.pin < w.since
}

func (s *Statement) takePlace() *waiter { return s.swapPlace(nil) }

func (s *Statement) swapPlace(w *waiter) (old *waiter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, s.place = s.place, w
	return old
}

var errLockTimeout = pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout")
