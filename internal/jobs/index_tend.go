package jobs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"pghbase/catalog"
	"pghbase/index"
	"pghbase/internal/sleep"
	"pghbase/internal/table"
	"pghbase/planner/plan"
)

// followIndexes returns a step that gives each index of a mapped table a goroutine to follow it.
func (db *Database) followIndexes() func(context.Context) error {
	var following sync.Map
	return func(ctx context.Context) error {
		snapshot, err := db.catalog.Snapshot(ctx)
		if err != nil {
			return err
		}
		for _, id := range findIndexes(snapshot, func(i *catalog.Index) bool {
			return i.Memo != 0 && i.State == catalog.Readable && (!i.Columnar || !db.config.ManualRefresh)
		}) {
			if _, known := following.LoadOrStore(id, nil); !known {
				db.background(func(ctx context.Context) {
					defer following.Delete(id)
					db.follow(ctx, id)
				})
			}
		}
		return nil
	}
}

func findIndexes(snapshot *catalog.Snapshot, test func(*catalog.Index) bool) (ids []indexID) {
	for def := range snapshot.All() {
		for _, i := range def.Indexes {
			if test(i) {
				ids = append(ids, indexID{def.ID, i.ID})
			}
		}
	}
	return ids
}

// follow runs until the index is dropped.
func (db *Database) follow(ctx context.Context, id indexID) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var follower index.Follower
	repeat(ctx, "follow a foreign table", func(ctx context.Context) error {
		err := db.withIndex(ctx, id, func(ix *index.Index, tx *table.Txn) error {
			replaced, err := follower.Step(ctx, ix, tx)
			if replaced > 0 {
				db.churn.Add(id.table, int64(replaced))
			}
			return err
		})
		if errors.Is(err, errIndexDropped) {
			stop()
		}
		return err
	})
}

// clearIndexes removes what drops and dead gateways' builds have left.
func (db *Database) clearIndexes(ctx context.Context) error {
	snapshot, err := db.catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	if _, err := db.dropAbandoned(ctx, snapshot, findIndexes(snapshot, func(i *catalog.Index) bool { return i.Builder != 0 })); err != nil {
		return err
	}
	dropped := findIndexes(snapshot, (*catalog.Index).Dropped)
	if dropped == nil {
		return nil
	}
	if err := db.gateway.Barrier(ctx); err != nil {
		return err
	}
	return db.catalog.Update(ctx, func(d *catalog.Draft) error {
		for _, id := range dropped {
			if def := d.ByID(id.table); def != nil {
				def = def.Clone()
				def.Indexes = slices.DeleteFunc(def.Indexes, func(i *catalog.Index) bool { return i.ID == id.index })
				d.PutTable(def)
			}
		}
		return nil
	})
}

// dropAbandoned drops those of some unfinished indexes that nobody is building, and reports whether that was all of them.
func (db *Database) dropAbandoned(ctx context.Context, snapshot *catalog.Snapshot, ids []indexID) (all bool, _ error) {
	builders := map[indexID]uint64{}
	for _, id := range ids {
		builders[id] = snapshot.ByID(id.table).Index(id.index).Builder
	}
	builders, err := abandoned(ctx, db, builders)
	if len(builders) > 0 {
		err = db.catalog.Update(ctx, dropUnfinished(slices.Collect(maps.Keys(builders))))
	}
	return len(builders) == len(ids), err
}

// awaitNamesake waits while the index that a command asks for is being built already.
// If its gateway was killed, the name comes free once that is noticed.
func (t *Txn) awaitNamesake(ctx context.Context, c *plan.CreateIndex) error {
	for waited := false; ; waited = true {
		snapshot, err := t.db.catalog.Refresh(ctx)
		if err != nil {
			return err
		}
		ids := slices.DeleteFunc(findIndexes(snapshot, func(i *catalog.Index) bool {
			return i.Builder != 0 && (i.Name == c.Index.Name || c.Index.Name == "" && slices.Equal(i.Keys, c.Index.Keys))
		}), func(id indexID) bool { return id.table != c.Table.ID })
		// A transaction that has done anything may be what the other build waits for.
		if gone, err := t.db.dropAbandoned(ctx, snapshot, ids); err != nil || gone || !t.Single {
			if err == nil && waited {
				err = t.BeginStatement(ctx)
			}
			return err
		}
		t.Owned.Rollback(ctx)
		t.Owned = t.Gateway.Begin()
		if err := sleep.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}
