package txn

import "context"

// What follows lets a log be kept in the order of its writers' pins, so that its
// readers can start past all that has been dealt with.

// Pin is the counter's value when the statement began. If the statement writes, Settled
// stays at or below it until the transaction has ended.
func (s *Statement) Pin() int64 { return s.pin }

// Settled returns, without waiting, a number that no open or later transaction writes
// under a lower Pin than. Snapshots taken afterwards show all that was committed under one.
func (g *Gateway) Settled(ctx context.Context) (int64, error) {
	s, err := g.snapshot(ctx)
	if err != nil {
		return 0, err
	}
	pin, _ := g.oldestPins(s, nil)
	return min(pin, s.counter), nil
}

// Recall returns the value that a key had at a horizon, so one that no statement
// sees an older than. It returns nil if there was none, or it has been vacuumed.
func (g *Gateway) Recall(ctx context.Context, h Horizon, table string, key []byte) (value []byte, err error) {
	then, p := judge{snapshot: h.recent, state: g.state}, prober{store: g.store}
	err = p.descend(ctx, Cells(table), []lookup{{key: key, before: h.recent.counter + 1}}, func(_ int, v *Version) (bool, error) {
		status, err := then.status(ctx, v)
		if status == committed && v.liveAt(then.clock) {
			value = append(value, v.Value...)
		}
		return status == committed, err
	})
	return value, err
}

// Expires is the time on the store's clock, in milliseconds, at which the version's life ends, or 0 for never.
func (v *Version) Expires() int64 { return v.expires }
