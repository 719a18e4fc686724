package jobs

import (
	"context"
	"maps"
	"time"

	"pghbase/catalog"
	"pghbase/internal/statistics"
	"pghbase/internal/table"
	"pghbase/planner/plan"
)

// maxStatisticsBytes bounds one table's, since every gateway holds them all.
const maxStatisticsBytes = 32 << 10

// Analyze runs ANALYZE in a transaction whose statement has begun. The statistics
// are stored at once, unless the transaction has changed definitions: then they
// wait with those.
func (t *Txn) Analyze(ctx context.Context, a *plan.Analyze, tempSchema string) error {
	current, err := t.Catalog(ctx)
	if err != nil {
		return err
	}
	tables := a.Tables
	for def := range current.All() {
		if a.All && a.Rights.Inherits(def.Owner) && def.Kind == catalog.Owned && (!catalog.IsTemporary(def.Schema) || def.Schema == tempSchema) {
			tables = append(tables, plan.Analyzed{Table: def})
		}
	}
	var changes []catalog.Change
	for _, each := range tables {
		change, err := t.sample(ctx, current, each)
		if err != nil {
			return err
		}
		*t.Tallies.Of(each.Table) = table.Tally{Table: each.Table}
		changes = append(changes, change)
	}
	if len(t.changes) == 0 {
		return t.db.catalog.Update(ctx, changes...)
	}
	t.changes, t.own = append(t.changes, changes...), nil
	return nil
}

// sample returns the change that stores a table's new statistics. That never fails.
func (t *Txn) sample(ctx context.Context, c *Catalog, a plan.Analyzed) (catalog.Change, error) {
	source, err := c.source(a.Table)
	if err != nil {
		return nil, err
	}
	ordinals, taken := a.Ordinals, time.Now()
	for i := 0; a.Ordinals == nil && i < len(a.Table.Columns); i++ {
		ordinals = append(ordinals, i)
	}
	gauge, err := source.(table.Sampler).Gauge(ctx)
	if err != nil {
		return nil, err
	}
	sample, err := source.(table.Sampler).Sample(ctx, &table.Request{Ordinals: ordinals, Txn: t.Txn})
	if err != nil {
		return nil, err
	}
	s := statistics.Summarize(a.Table, ordinals, sample)
	s.Taken, s.Gauge = taken, gauge
	return func(draft *catalog.Draft) error {
		storeStatistics(draft, a.Table, *s)
		return nil
	}, nil
}

// storeStatistics does nothing if the table has been dropped or truncated meanwhile.
func storeStatistics(draft *catalog.Draft, sampled *catalog.Table, s catalog.Statistics) {
	def := draft.ByID(sampled.ID)
	if def == nil || def.Storage != sampled.Storage {
		return
	}
	s.Columns = maps.Clone(s.Columns)
	for ordinal, column := range def.Columns {
		if old := def.Distribution(ordinal); old != nil && s.Columns[column.ID] == nil && s.Rows > 0 {
			s.Columns[column.ID] = old
		}
	}
	def = def.Clone()
	def.Statistics = statistics.Fit(s, maxStatisticsBytes)
	draft.PutTable(def)
}
