package owned

import (
	"context"
	"slices"

	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/table/packed"
	"pghbase/internal/txn"
	"pghbase/internal/vector"
)

// writer makes one statement's changes. Each row goes to package txn as the ops
// that image.go works out, and stands or falls with its index entries.
type writer struct {
	ctx       context.Context
	t         *Table
	request   *table.WriteRequest
	statement *txn.Statement
	packer    *packed.Packer

	// before and after are an edit's rows as they were read, and as they are to be.
	before, after image
	hidden        vector.Vector
	batch         *txn.Batch
	ops           []txn.Op
	value         []byte
	// loader is set once plain inserts have filled a batch.
	loader  *txn.Loader
	copying copying

	verdicts []table.Verdict
	// sent has the position of each row of the batch.
	sent     []int32
	existing vector.Vector
	// changed has, by key, a token for each row that turned out stale, or nil if it is gone.
	changed map[string][]byte
	// overtaken has the positions of the last update's rows that changed, but are still there.
	overtaken []int32
	// misses counts the times in a row that a unique entry led to no row that has it.
	misses int
}

// Writer starts one statement's changes.
func (t *Table) Writer(ctx context.Context, request *table.WriteRequest) (table.Writer, error) {
	request.Txn.WillWrite(t.def)
	w := &writer{ctx: ctx, t: t, request: request, statement: request.Txn.Statement, packer: t.shape.NewPacker(), batch: new(txn.Batch)}
	w.existing.Type, w.hidden.Type = bytea, bytea
	return w, nil
}

func (w *writer) Write(edit *table.Edit) (_ []table.Verdict, _ *vector.Vector, err error) {
	span := vector.Span(edit.Sel)
	w.verdicts = slices.Grow(w.verdicts[:0], span)[:span]
	clear(w.verdicts)
	w.request.Txn.Wrote(w.t.def.ID, len(edit.Sel), edit.Kind != table.Insert)
	if edit.Kind == table.Insert && !edit.Tolerant {
		return w.verdicts, nil, w.load(edit)
	}
	if err := w.drain(); err != nil {
		return nil, nil, err
	}
	defer w.batch.Reset()
	if w.sent = w.sent[:0]; edit.Kind == table.Insert {
		return w.verdicts, &w.existing, w.insertUnlessTaken(edit)
	}
	return w.verdicts, nil, w.change(edit)
}

// load adds rows whose only verdict is an error, so that nothing need wait for it.
func (w *writer) load(edit *table.Edit) (err error) {
	if err := w.imagineInsert(edit); err != nil {
		return err
	}
	for _, i := range edit.Sel {
		if w.add(w.opsOf(i, nil, &w.after), false); !w.batch.Full() {
			continue
		}
		if w.loader == nil {
			w.loader = w.statement.Load(w.ctx, w.duplicate)
		}
		if w.batch, err = w.loader.Send(w.batch); err != nil {
			w.batch = new(txn.Batch)
			return err
		}
	}
	w.copyInserted(edit.Sel)
	return nil
}

func (w *writer) add(ops []txn.Op, tolerant bool) {
	w.batch.Row(ops[0], tolerant)
	for _, op := range ops[1:] {
		w.batch.Add(op)
	}
}

func (w *writer) Flush() (stale []int64, err error) {
	w.finishCopying()
	return nil, w.drain()
}

// drain writes the rows that plain inserts have left.
func (w *writer) drain() error {
	defer w.batch.Reset()
	if err := w.wait(); err != nil || w.batch.Len() == 0 {
		return err
	}
	results, err := w.statement.Write(w.ctx, w.batch)
	if row := slices.IndexFunc(results, func(r txn.Result) bool { return r.Verdict != txn.Written }); row >= 0 {
		err = w.duplicate(w.batch, row, results[row])
	}
	return err
}

func (w *writer) wait() error {
	loader := w.loader
	if w.loader = nil; loader == nil {
		return nil
	}
	return loader.Wait()
}

func (w *writer) Interrupted(err error) error {
	if err == nil || w.ctx.Err() != nil {
		w.batch.Reset()
	}
	// PostgreSQL would have met a duplicate among the earlier rows first.
	if earlier := w.drain(); pgerr.Is(earlier, pgerr.UniqueViolation) {
		return earlier
	}
	return err
}

func (w *writer) Load(tokens *vector.Vector, sel []int32, ordinals []int) ([]*vector.Vector, error) {
	p := w.t.project(ordinals)
	rows := vector.NewBatch(p.types)
	rows.Reset(tokens.Len())
	for _, i := range sel {
		if err := p.decode(rows.Cols, int(i), new(readToken(tokens.Bytes[i]))); err != nil {
			return nil, err
		}
	}
	byOrdinal := make([]*vector.Vector, len(w.t.def.Columns))
	for i, ordinal := range ordinals {
		byOrdinal[ordinal] = rows.Cols[i]
	}
	return byOrdinal, nil
}

// Reread does no I/O. The write that met a change brought the row back, and the
// next one will find any other.
func (w *writer) Reread(tokens *vector.Vector, sel []int32) (*vector.Vector, error) {
	now := vector.New(bytea)
	now.Reset(tokens.Len())
	for _, i := range sel {
		token := tokens.Bytes[i]
		if tokens.Nulls[i] {
			token = nil
		} else if newer, changed := w.changed[string(readToken(token).Key)]; changed {
			token = newer
		}
		if now.Bytes[i] = token; token == nil {
			now.SetNull(int(i))
		}
	}
	clear(w.changed)
	return now, nil
}
