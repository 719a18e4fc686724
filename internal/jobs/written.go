package jobs

import (
	"context"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
)

// checkWritten fails if another transaction has dropped or truncated a table that this one wrote to.
func (t *Txn) checkWritten(byID func(uint32) *catalog.Table) error {
	for _, def := range t.Written() {
		if now := byID(def.ID); !t.holds(def.Storage) && (now == nil || now.Storage != def.Storage) {
			return pgerr.New(pgerr.SerializationFailure, "could not serialize access: %s %q was dropped or truncated by a concurrent transaction",
				def.Object(), def.Name).WithHint("The transaction might succeed if retried.")
		}
	}
	return nil
}

// checkWrittenNow needs no I/O: a DROP or TRUNCATE that the cached catalog lacks
// has not returned yet, so this transaction may count as the earlier.
func (t *Txn) checkWrittenNow(ctx context.Context) error {
	if len(t.Written()) == 0 {
		return nil
	}
	c, err := t.Catalog(ctx)
	if err != nil {
		return err
	}
	t.awaitDefinitions(ctx, c)
	return t.checkWritten(func(id uint32) *catalog.Table { return c.byID()[id] })
}

// awaitDefinitions holds a commit until all gateways know the definitions that it wrote under.
// One that still read a dropped index, or a truncated table's storage, would miss its rows.
func (t *Txn) awaitDefinitions(ctx context.Context, c *Catalog) {
	known := t.db.known.Load()
	if known == c || known != nil && !slices.ContainsFunc(t.Written(), func(def *catalog.Table) bool { return known.byID()[def.ID] != def }) {
		return
	}
	t.db.gateway.AwaitEpoch(ctx)
	t.db.known.Store(c)
}
