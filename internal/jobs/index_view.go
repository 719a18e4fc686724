package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pghbase/catalog"
	"pghbase/index"
	"pghbase/index/columnar"
	"pghbase/internal/system"
	"pghbase/internal/types"
)

func init() {
	system.Register(system.Relation{
		Schema: catalog.OwnViews, Name: "indexes", OID: 15000,
		Columns: "schema_name table_name index_name method state text, bytes rows segments int8, watermark timestamptz, tail int8, problem text",
		Rows: func(c *system.Context, add system.Add) error {
			return c.Env.Indexes.(*Indexes).describeAll(c.Env.Ctx, add)
		},
	})
}

// description is a row of the view pghbase.indexes, after the names. Nil is null.
type description struct {
	method                                                 string
	state, bytes, rows, segments, watermark, tail, problem any
}

// describeAll adds a row for each index and each columnar copy.
func (s *Indexes) describeAll(ctx context.Context, add system.Add) error {
	for _, def := range slices.SortedFunc(s.Catalog.All(), func(a, b *catalog.Table) int { return cmp.Compare(a.ID, b.ID) }) {
		schema, shown := s.shownSchema(def)
		if !shown {
			continue
		}
		show := func(name any, d description, err error) error {
			if err == nil {
				add(schema, def.Name, name, d.method, d.state, d.bytes, d.rows, d.segments, d.watermark, d.tail, d.problem)
			}
			return err
		}
		if def.Copy != 0 {
			d, err := s.describeCopy(ctx, def)
			if err := show(nil, d, err); err != nil {
				return err
			}
		}
		for _, i := range slices.DeleteFunc(slices.Clone(def.Indexes), (*catalog.Index).Dropped) {
			d, err := s.describeIndex(ctx, indexID{def.ID, i.ID})
			if err := show(i.Name, d, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Indexes) describeCopy(ctx context.Context, def *catalog.Table) (d description, _ error) {
	t, err := s.Catalog.copied(def.ID)
	if err != nil {
		return d, err
	}
	status, err := s.measure(ctx, t.Copy, &d)
	if d.state, d.tail = "ready", status.Logged; status.Refreshed != 0 {
		d.watermark = time.UnixMilli(status.Refreshed)
	}
	return d, err
}

func (s *Indexes) measure(ctx context.Context, c *columnar.Copy, d *description) (status columnar.Status, _ error) {
	in, err := c.Inspect(ctx, s.txn())
	if err != nil {
		return status, err
	}
	defer in.Close()
	status = in.Status()
	d.method, d.bytes, d.rows, d.segments = "columnar", status.Bytes, status.Rows, status.Segments
	return status, nil
}

func (s *Indexes) describeIndex(ctx context.Context, id indexID) (d description, _ error) {
	ix, err := s.Catalog.index(id)
	if err != nil {
		return d, err
	}
	status, err := s.status(ctx, ix)
	if err != nil {
		return d, err
	}
	d.state, d.watermark, d.problem = status[0], status[2], status[3]
	if ix.Copy != nil {
		_, err = s.measure(ctx, ix.Copy, &d)
	} else {
		d.method = "btree"
		d.rows, d.bytes, err = ix.Size(ctx, s.Statement)
	}
	if err == nil {
		d.tail, err = s.tailOf(ctx, ix)
	}
	return d, err
}

// tailOf is null for an index that is not in use. That of an owned table is never behind.
func (s *Indexes) tailOf(ctx context.Context, ix *index.Index) (any, error) {
	switch def := ix.Definition; {
	case def.State != catalog.Readable:
		return types.Null, nil
	case def.Memo == 0:
		return 0, nil
	}
	mark, err := ix.Mark(ctx, s.txn())
	if err != nil || mark.Problem != "" {
		return types.Null, err
	}
	return ix.TailRows(ctx, s.txn(), mark)
}
