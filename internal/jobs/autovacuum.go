package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/sleep"
	"pghbase/internal/table/owned"
)

const (
	vacuumEvery = 30 * time.Second
	// A table is due once minChurn rows have changed, and one more for each
	// churnShare of its keys. So the work is in proportion to the change.
	minChurn, churnShare = 1000, 5
	// A table rests for so long after a visit. One that had changed is seen again
	// once its deletions may go, and an idle one for what a crash left uncounted.
	restAfterChange, restWhenIdle = 75 * time.Minute, 7 * 24 * time.Hour
)

func (db *Database) autovacuum(ctx context.Context) {
	for sleep.For(ctx, vacuumEvery) == nil {
		if err := db.vacuumWhatIsDue(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("could not vacuum", "error", err)
		}
	}
}

func churnCounter(table uint32) string { return fmt.Sprint("churn ", table) }

// vacuumWhatIsDue adds this gateway's churn to the shared counts, and then visits
// the tables that need it, unless another gateway is doing so.
func (db *Database) vacuumWhatIsDue(ctx context.Context) (err error) {
	defer pgerr.Catch(&err)
	churn := db.churn.Take()
	for table, rows := range churn {
		if churn[table], err = db.gateway.Reserve(ctx, churnCounter(table), rows); err != nil {
			return err
		}
	}
	tables, err := db.vacuumable(ctx)
	if err != nil {
		return err
	}
	s, err := db.openSchedule(ctx)
	if err != nil {
		return err
	}
	sizes, err := s.resting(ctx)
	if err != nil {
		return err
	}
	var due []*catalog.Table
	for _, def := range tables {
		if keys, rests := sizes[def.ID]; !rests || churn[def.ID] >= minChurn+keys/churnShare {
			// This keeps the table in sight if another gateway has the turn now.
			db.churn.Add(def.ID, 0)
			due = append(due, def)
		}
	}
	if _, rests := sizes[catalogID]; rests && due == nil {
		return nil
	}
	return s.inTurn(ctx, func() error { return db.visit(ctx, s, due) })
}

func (db *Database) visit(ctx context.Context, s *schedule, tables []*catalog.Table) (err error) {
	churn := make([]int64, len(tables))
	for i, def := range tables {
		// No query or write may come to ask for this, when rows expire or a gateway has crashed.
		if def.Copy != 0 && !db.config.ManualRefresh {
			if err := db.refreshCopy(ctx, def.ID, false); err != nil {
				slog.Warn("could not refresh a columnar copy", "error", err)
			}
		}
		if churn[i], err = db.gateway.Reserve(ctx, churnCounter(def.ID), 0); err != nil {
			return err
		}
	}
	// The transactions that were counted have to end before the horizon's snapshot.
	if err := db.gateway.Barrier(ctx); err != nil {
		return err
	}
	horizon, err := db.gateway.Horizon(ctx, math.MaxInt64)
	if err != nil {
		return err
	}
	for i, def := range tables {
		swept, err := db.vacuumTable(ctx, horizon, def)
		if err == nil {
			_, err = db.gateway.Reserve(ctx, churnCounter(def.ID), -churn[i])
		}
		if err == nil {
			err = s.rest(ctx, def.ID, swept.Keys, restOf(def, churn[i], swept.Keys))
		}
		if err != nil {
			return fmt.Errorf("table %q: %w", def.Name, err)
		}
	}
	return errors.Join(db.catalog.Vacuum(ctx, horizon), s.rest(ctx, catalogID, 0, restAfterChange), s.vacuum(ctx, horizon))
}

// restOf is how long a table may go unvisited if little changes.
func restOf(def *catalog.Table, churn, keys int64) time.Duration {
	if churn >= max(keys/churnShare, 1) {
		return restAfterChange
	}
	if ttl := owned.TTL(def); ttl > 0 {
		return min(max(ttl/churnShare, restAfterChange), restWhenIdle)
	}
	return restWhenIdle
}
