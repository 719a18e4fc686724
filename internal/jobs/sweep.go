package jobs

import (
	"context"
	"log/slog"
	"time"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/sleep"
)

// Storage, claims and temporary schemas exist before, or apart from, any commit. Each
// carries the ID of its gateway, which holds it in memory while it is in use. So
// whatever goes wrong, someone can tell that it was abandoned: that gateway, or once
// that is dead, any other.

// hold keeps storage, by its number, or a claimID from being swept away until the
// transaction ends or rolls back past this point.
func (t *Txn) hold(key any) {
	t.db.held.Store(key, t)
	t.held = append(t.held, key)
}

func (t *Txn) holds(key any) bool {
	holder, _ := t.db.held.Load(key)
	return holder == t
}

// release lets go of all but the first n things held.
func (t *Txn) release(ctx context.Context, n int) {
	claimed := false
	for _, key := range t.held[n:] {
		_, isClaim := key.(claimID)
		claimed = claimed || isClaim
		t.db.held.Delete(key)
		t.db.littered.Store(true)
	}
	if t.held = t.held[:n]; claimed {
		// The sweeper would do this too, but the client's next write must not meet the claim.
		_ = t.db.sweepCatalog(ctx)
	}
}

func (db *Database) createStorage(ctx context.Context, def *catalog.Table, storage uint64) error {
	if err := db.ledger.enter(ctx, storage, db.gateway.ID(), def.Counter); err != nil || def.Kind == catalog.Sequence {
		return err
	}
	return db.config.site().Create(ctx, def, storage)
}

// abandoned returns those of some things, given with their gateways, that are in nobody's hands.
func abandoned[K comparable](ctx context.Context, db *Database, things map[K]uint64) (map[K]uint64, error) {
	var alive map[uint64]bool
	for key, gateway := range things {
		_, inUse := db.held.Load(key)
		if gateway != db.gateway.ID() {
			if alive == nil {
				var err error
				if alive, err = db.gateway.Alive(ctx); err != nil {
					return nil, err
				}
			}
			inUse = alive[gateway]
		}
		if inUse {
			delete(things, key)
		}
	}
	return things, nil
}

// sweepCatalog removes abandoned claims and temporary schemas.
func (db *Database) sweepCatalog(ctx context.Context) error {
	snapshot, err := db.catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	things := map[any]uint64{}
	for schema, gateway := range snapshot.TemporarySchemas() {
		things[schema] = gateway
	}
	for def := range snapshot.All() {
		for _, claim := range def.Claims {
			things[claimID(claim.ID)] = claim.Gateway
		}
	}
	if things, err = abandoned(ctx, db, things); len(things) == 0 {
		return err
	}
	var changes []catalog.Change
	for thing := range things {
		if schema, ok := thing.(string); ok {
			changes = append(changes, dropTemporary(schema))
		} else {
			changes = append(changes, dropClaim(thing.(claimID)))
		}
	}
	return db.catalog.Update(ctx, changes...)
}

// storageSweeper returns a step that removes unused storage. It looks when the catalog or
// this gateway gives it cause, and once a minute for what dead gateways have left.
func (db *Database) storageSweeper() func(context.Context) error {
	var seen *catalog.Snapshot
	var at time.Time
	return func(ctx context.Context) error {
		snapshot, err := db.catalog.Snapshot(ctx)
		if err != nil || !db.littered.Swap(false) && snapshot == seen && time.Since(at) < time.Minute {
			return err
		}
		seen, at = snapshot, time.Now()
		return db.sweepStorage(ctx)
	}
}

func (db *Database) sweepStorage(ctx context.Context) error {
	makers, err := db.ledger.makers(ctx)
	if err == nil {
		db.ledger.forgetCounters(makers)
		makers, err = abandoned(ctx, db, makers)
	}
	if err == nil {
		err = db.spareUsed(ctx, makers)
	}
	if err != nil || len(makers) == 0 {
		return err
	}
	// Besides readers, this waits for a commit whose outcome its own gateway did not learn.
	if err := db.gateway.Barrier(ctx); err != nil {
		return err
	}
	if err := db.spareUsed(ctx, makers); err != nil {
		return err
	}
	for storage := range makers {
		if err := db.config.site().Drop(ctx, storage); err != nil {
			return err
		}
		if err := db.ledger.strike(ctx, storage); err != nil {
			return err
		}
	}
	return nil
}

// spareUsed takes out of a set the storage that the catalog lists now.
func (db *Database) spareUsed(ctx context.Context, set map[uint64]uint64) error {
	snapshot, err := db.catalog.Refresh(ctx)
	if err != nil {
		return err
	}
	for def := range snapshot.All() {
		for _, storage := range def.Storages() {
			delete(set, storage)
		}
	}
	return nil
}

// sweep runs a step every second until the database closes.
func (db *Database) sweep(what string, step func(context.Context) error) {
	db.background(func(ctx context.Context) { repeat(ctx, what, step) })
}

// repeat runs a step every second until ctx ends. It logs a failure once, however often that recurs.
func repeat(ctx context.Context, what string, step func(context.Context) error) {
	logged := ""
	for sleep.For(ctx, time.Second) == nil {
		switch err := pgerr.Guard(func() error { return step(ctx) }); {
		case err == nil || ctx.Err() != nil:
			logged = ""
		case err.Error() != logged:
			logged = err.Error()
			slog.Warn("could not "+what, "error", err)
		}
	}
}
