package session

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/vector"
)

// heldRows is rows in memory.
type heldRows struct{ batches []*vector.Batch }

func (h *heldRows) Next() (*vector.Batch, error) {
	if len(h.batches) == 0 {
		return nil, nil
	}
	next := h.batches[0]
	h.batches = h.batches[1:]
	return next, nil
}

func (h *heldRows) Close() {}

// holdRest runs a suspended write to its end and keeps the rows not yet sent,
// since a client that fetches only some of them still means the whole write.
func (p *Portal) holdRest() error {
	held, bytes := &heldRows{}, 0
	for batch, sel := p.batch, p.unsent; ; sel = batch.Sel {
		if len(sel) > 0 {
			kept := &vector.Batch{Sel: vector.All(len(sel))}
			for _, column := range batch.Cols {
				v := vector.New(column.Type)
				v.Append(column, sel)
				kept.Cols, bytes = append(kept.Cols, v), bytes+v.Footprint()
			}
			held.batches = append(held.batches, kept)
		}
		if int64(bytes) > p.context.Memory {
			return pgerr.New(pgerr.OutOfMemory, "the rows of RETURNING that wait to be fetched exceed work_mem").
				WithHint("Fetch them with no row limit, or raise work_mem.")
		}
		var err error
		if batch, err = p.rows.Next(); err != nil {
			return err
		}
		if batch == nil {
			p.rows.Close()
			p.rows, p.batch, p.unsent = held, nil, nil
			return nil
		}
	}
}
