package mapped

import (
	"context"

	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// Gauge implements table.Sampler.
func (t *Table) Gauge(ctx context.Context) (float64, error) { return t.keys.Gauge(ctx, t.store) }

// Sample implements table.Sampler. It leaves out rows whose keys do not fit the mapping.
func (t *Table) Sample(ctx context.Context, request *table.Request) (*table.Sample, error) {
	view := request.Txn.View(t.store)
	survey, err := t.keys.Survey(ctx, view)
	if err != nil {
		return nil, err
	}
	d := t.decoderOf(t.lenientProjection(request.Ordinals))
	return table.SampleKeys(survey, func(keys [][]byte) (*vector.Batch, error) {
		block, err := view.Get(ctx, d.read, keys)
		if err != nil {
			return nil, err
		}
		// The batch shares the block's bytes, so the block is left to the collector.
		d.rows = d.rows[:0]
		for i, key := range keys {
			if row := block.Row(i); len(row) > 0 && t.splitKey(d.parts, key) == nil {
				d.rows = append(d.rows, row)
			}
		}
		return d.decode(d.rows)
	})
}

// lenientProjection reads columns as if each had the option on_error 'null'.
func (t *Table) lenientProjection(ordinals []int) *projection {
	p := t.newProjection(ordinals, nil)
	for _, outputs := range [][]output{p.keys, p.cells, p.wildcards, p.stamps} {
		for i := range outputs {
			outputs[i].column = new(*outputs[i].column)
			outputs[i].lenient = true
		}
	}
	return p
}
