package jobs

import (
	"context"
	"errors"
	"fmt"

	"pghbase/catalog"
	"pghbase/index"
	"pghbase/index/columnar"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/txn"
)

// sharing stands for a table without options, whose storage is in the shared HBase table as a copy's always is.
func sharing() *catalog.Table { return new(catalog.Table) }

// copied returns an owned table with its columnar copy, or nil if there is no such thing.
func (c *Catalog) copied(id uint32) (*columnar.Table, error) {
	source, err := c.TableByID(id)
	t, _ := index.Base(source).(*columnar.Table)
	return t, err
}

// noteCopies counts the rows that a transaction has left in the logs of copies.
func (db *Database) noteCopies(tallies table.Tallies) {
	for _, tally := range tallies {
		if def := tally.Table; def.Copy != 0 && tally.Changed > 0 {
			db.config.cache.Committed(def.ID, def.Copy, int(tally.Changed))
		}
	}
}

// refreshWhatIsDue does no I/O unless this gateway has written or read a long log.
func (db *Database) refreshWhatIsDue(ctx context.Context) (failed error) {
	for _, id := range db.config.cache.Backlog.TakeDue() {
		if !db.config.ManualRefresh {
			failed = errors.Join(failed, db.refreshCopy(ctx, id, false))
		}
	}
	return failed
}

// refreshCopy brings the copy of an owned table up to date, if it has one.
func (db *Database) refreshCopy(ctx context.Context, id uint32, thorough bool) error {
	for {
		settled, err := db.gateway.Settled(ctx)
		pass := &columnar.Refresh{Settled: settled, Thorough: thorough}
		if err == nil {
			err = db.refreshOnce(ctx, id, pass)
		}
		if err != nil || !pass.Again {
			return err
		}
	}
}

func (db *Database) refreshOnce(ctx context.Context, id uint32, pass *columnar.Refresh) (err error) {
	defer pgerr.Catch(&err)
	t := db.Begin()
	defer t.Owned.Rollback(ctx)
	if err := t.BeginStatement(ctx); err != nil {
		return err
	}
	// The snapshot comes first, so that the catalog is no older.
	if _, err := t.Statement.Epoch(ctx); err != nil {
		return err
	}
	c, err := t.Catalog(ctx)
	if err != nil {
		return err
	}
	copied, err := c.copied(id)
	if copied == nil {
		return err
	}
	if err = copied.Refresh(ctx, t.Txn, pass); err == nil {
		err = t.Commit(ctx)
	}
	if err != nil {
		return fmt.Errorf("table %q: %w", copied.Def().Name, err)
	}
	if pass.Garbage > 0 {
		db.churn.Add(id, int64(pass.Garbage))
	}
	return nil
}

// refreshCopies brings up to date the copies of some tables, owned or mapped.
func (db *Database) refreshCopies(ctx context.Context, tables []*catalog.Table) error {
	for _, def := range tables {
		if def.Copy != 0 {
			if err := db.refreshCopy(ctx, def.ID, true); err != nil {
				return err
			}
		}
		for _, i := range def.Indexes {
			for done := !i.Columnar || i.State != catalog.Readable; !done; {
				err := db.withIndex(ctx, indexID{def.ID, i.ID}, func(ix *index.Index, tx *table.Txn) (err error) {
					done, err = ix.CatchUp(ctx, tx)
					return err
				})
				if errors.Is(err, errIndexDropped) {
					break
				} else if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// vacuumCopy removes what refreshes have left of a table's copy.
func (db *Database) vacuumCopy(ctx context.Context, horizon txn.Horizon, def *catalog.Table) error {
	snapshot, err := db.catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	copied, err := db.opened(snapshot).copied(def.ID)
	if copied == nil {
		return err
	}
	site := db.config.site()
	if err := copied.Vacuum(ctx, db.gateway, horizon, site); err != nil {
		return err
	}
	name, keys, err := site.Place(sharing(), def.Copy)
	if err == nil {
		_, err = db.gateway.Vacuum(ctx, horizon, name, keys)
	}
	return err
}
