package jobs

import (
	"context"
	"slices"
	"time"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/txn"
	"pghbase/planner/plan"
)

// vacuumPatience is how long VACUUM waits for open transactions, before it
// settles for what none of them can see.
const vacuumPatience = 2 * time.Second

// Vacuum runs the statement. The caller has no statement open.
func (db *Database) Vacuum(ctx context.Context, c *plan.Vacuum) (notices []pgerr.Notice, err error) {
	tables := c.Tables
	if tables == nil {
		if tables, err = db.vacuumable(ctx); err != nil {
			return nil, err
		}
		tables = slices.DeleteFunc(tables, func(def *catalog.Table) bool { return !c.Rights.Inherits(def.Owner) })
	}
	// This comes before the horizon, so that what it leaves goes too.
	if err := db.refreshCopies(ctx, tables); err != nil {
		return nil, err
	}
	horizon, err := db.gateway.Horizon(ctx, vacuumPatience)
	if err == nil && c.Tables == nil {
		err = db.catalog.Vacuum(ctx, horizon)
	}
	if err != nil {
		return nil, err
	}
	for _, def := range tables {
		if !hasVersions(def) {
			notices = append(notices, pgerr.Warning(pgerr.New(pgerr.GeneralWarning,
				"skipping %q --- cannot vacuum non-tables or special system tables", def.Name)))
			continue
		}
		swept, err := db.vacuumTable(ctx, horizon, def)
		if err != nil {
			return notices, err
		}
		if c.Verbose {
			notices = append(notices, pgerr.Note(pgerr.New(pgerr.SuccessfulCompletion,
				"vacuumed %q: removed versions of %d of its %d rows and index entries", def.Name, swept.Cleaned, swept.Keys)))
		}
	}
	return notices, nil
}

// hasVersions reports whether a table has rows or index entries that transactions write.
func hasVersions(def *catalog.Table) bool { return def.Kind == catalog.Owned || len(def.Indexes) > 0 }

func (db *Database) vacuumable(ctx context.Context) ([]*catalog.Table, error) {
	snapshot, err := db.catalog.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Collect(snapshot.All()), func(def *catalog.Table) bool { return !hasVersions(def) }), nil
}

// vacuumTable passes over storage that has been dropped meanwhile.
func (db *Database) vacuumTable(ctx context.Context, horizon txn.Horizon, def *catalog.Table) (total txn.Swept, err error) {
	for _, storage := range def.Storages() {
		if storage == 0 || storage == def.Copy {
			continue
		}
		name, keys, err := db.config.site().Place(def, storage)
		if err != nil {
			return total, err
		}
		swept, err := db.gateway.Vacuum(ctx, horizon, name, keys)
		if err != nil && !pgerr.Is(err, pgerr.FDWTableNotFound) {
			return total, err
		}
		total.Keys, total.Cleaned = total.Keys+swept.Keys, total.Cleaned+swept.Cleaned
	}
	return total, db.vacuumCopy(ctx, horizon, def)
}
