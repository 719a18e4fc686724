package jobs

import (
	"context"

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
	return t.checkWritten(func(id uint32) *catalog.Table { return c.byID()[id] })
}
