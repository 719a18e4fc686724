package txn

import (
	"context"
	"slices"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// persist repeats a call whose reply was lost. The store has done what it can about other failures.
func persist(ctx context.Context, call func() error) error {
	for try := 1; ; try++ {
		err := call()
		if !pgerr.Is(err, pgerr.StatementCompletionUnknown) || ctx.Err() != nil {
			return err
		}
		if try == tries {
			// None of these calls commits anything, so 40003 would mislead.
			return pgerr.New(pgerr.ConnectionFailure, "HBase does not answer: %v", err)
		}
	}
}

// send writes cells with timestamps of their own, which is safe to repeat. It
// reports whether a write went unanswered, and so may yet land a second time.
func (g *Gateway) send(ctx context.Context, parts []store.Exchange) (unanswered bool, err error) {
	err = persist(ctx, func() error {
		err := g.store.Exchange(ctx, parts)
		for i := 0; err != nil && i < len(parts); i++ {
			unanswered = unanswered || slices.Contains(parts[i].Outcomes, store.Unknown)
		}
		return err
	})
	return unanswered, err
}

// changes builds the parts of an exchange, with one change to each key.
type changes struct {
	parts     []store.Exchange
	mutations []store.Mutation
	cells     []store.Change
	values    arena
}

func (c *changes) reset() {
	c.parts, c.mutations, c.cells, c.values = c.parts[:0], c.mutations[:0], c.cells[:0], c.values[:0]
}

// grow makes room for some changes, and the bytes of their values.
func (c *changes) grow(count, bytes int) {
	c.mutations, c.cells, c.values = slices.Grow(c.mutations, count), slices.Grow(c.cells, count), slices.Grow(c.values, bytes)
}

// begin starts a part. It can be lazy, because the commit that makes it matter is not.
func (c *changes) begin(table string) *store.Exchange {
	c.parts = append(c.parts, store.Exchange{Read: Cells(table), Lazy: true})
	return &c.parts[len(c.parts)-1]
}

func (c *changes) add(key []byte, kind store.ChangeKind, stamp int64, value []byte) {
	c.cells = append(c.cells, store.Change{Kind: kind, Column: versions[0], Timestamp: stamp, Value: value})
	c.mutations = append(c.mutations, store.Mutation{Row: key, Changes: c.cells[len(c.cells)-1:]})
	part := &c.parts[len(c.parts)-1]
	part.Mutations = c.mutations[len(c.mutations)-len(part.Mutations)-1:]
}

func (c *changes) put(key []byte, stamp int64, h *header, value []byte) {
	start := len(c.values)
	c.values = append(h.append(c.values), value...)
	c.add(key, store.Put, stamp, c.values[start:])
}

// withdraw deletes one version, starting a part if its table is not that of the last.
func (c *changes) withdraw(table string, key []byte, stamp int64) {
	if len(c.parts) == 0 || c.parts[len(c.parts)-1].Table != table {
		c.begin(table)
	}
	c.add(key, store.DeleteVersion, stamp, nil)
}
