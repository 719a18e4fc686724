package jobs

import (
	"context"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
)

// claimID is the key under which a claim is held. Storage is held by its number,
// and a temporary schema by its name.
type claimID uint32

// hold keeps something from being swept away until the transaction ends.
func (t *Txn) hold(key any) {
	t.db.held.Store(key, t)
	t.held = append(t.held, key)
}

func (t *Txn) holds(key any) bool {
	holder, _ := t.db.held.Load(key)
	return holder == t
}

func (db *Database) gatewayID() uint64 { return 0 }

func (db *Database) createStorage(ctx context.Context, def *catalog.Table, storage uint64) error {
	if err := db.ledger.enter(ctx, storage, db.gatewayID(), def.Counter); err != nil || def.Kind == catalog.Sequence {
		return err
	}
	return db.config.site().Create(ctx, def, storage)
}

func (t *Txn) claim(*function.Env, *catalog.Table, string) error {
	return pgerr.Unsupported("adding a constraint to an existing table")
}
