package txn

import "context"

// Reserve adds n to a named counter, which starts at 0, and returns the sum. For
// a positive n, the n values up to the sum are the caller's alone; 0 only reads.
// Counters stand outside transactions, and skip values after a lost reply.
func (g *Gateway) Reserve(ctx context.Context, name string, n int64) (sum int64, err error) {
	err = persist(ctx, func() error {
		sum, err = g.store.Increment(ctx, g.state.row.Table, []byte("counter/"+name), counterCell, n)
		return err
	})
	return sum, err
}
