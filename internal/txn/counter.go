package txn

import "context"

// Reserve adds n to a named counter, which starts at 0, and returns the sum. For
// a positive n, the n values up to the sum are the caller's alone; 0 only reads.
// Counters stand outside transactions, and skip values after a lost reply.
func (g *Gateway) Reserve(ctx context.Context, name string, n int64) (sum int64, err error) {
	err = persist(ctx, func() error {
		sum, err = g.add(ctx, name, n)
		return err
	})
	return sum, err
}

// ResetCounter gives a named counter a value. A Reserve at the same time may make it skip some.
func (g *Gateway) ResetCounter(ctx context.Context, name string, value int64) error {
	// A put would be stamped by the store's clock, which a busy counter runs ahead of.
	now, err := g.Reserve(ctx, name, 0)
	if err == nil {
		_, err = g.add(ctx, name, value-now)
	}
	return err
}

func (g *Gateway) add(ctx context.Context, name string, n int64) (int64, error) {
	return g.store.Increment(ctx, g.state.row.Table, []byte("counter/"+name), counterCell, n)
}
