package jobs

import (
	"bytes"
	"context"

	"pghbase/internal/codec"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
	"pghbase/internal/table/mapped"
	"pghbase/internal/types"
)

// Cells implements function.Definitions. The binder has asked for the server.
func (s *Definitions) Cells(env *function.Env, table string, versions int, start, stop []byte) (func([]types.Datum) (bool, error), error) {
	config := s.Session.db.config
	namespace, _ := store.SplitName(table)
	if err := config.mappable(namespace); err != nil {
		return nil, err
	}
	if versions < 1 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "the number of versions must be at least 1")
	}
	r := &cellReader{ctx: env.Ctx, store: config.Store, block: new(store.Block), scan: store.Scan{
		Read:   store.Read{Table: table, Families: []string{store.EveryFamily}, Versions: versions},
		Ranges: []store.Range{{Start: bytes.Clone(start), Stop: bytes.Clone(stop)}}, Want: firstPage,
	}}
	return r.next, nil
}

// A page is between these many rows.
const firstPage, largestPage = 16, 4096

// cellReader yields cells. Nothing tells it when its caller has had enough, so it
// leaves no scanner open: each page is a scan of its own.
type cellReader struct {
	ctx   context.Context
	store store.Store
	// scan is of the rows after the block.
	scan  store.Scan
	block *store.Block
	rest  store.Row
	text  [4][]byte
}

func (r *cellReader) turnPage() (err error) {
	r.block.Release()
	r.block, r.rest = nil, nil
	left := r.scan.Ranges[0]
	if len(left.Stop) > 0 && bytes.Compare(left.Start, left.Stop) >= 0 {
		return nil
	}
	scanner := r.store.Scan(r.ctx, r.scan)
	defer scanner.Close()
	if r.block, err = scanner.Next(); r.block != nil {
		r.rest, left.Start = r.block.Data, ranges.After(r.block.Row(r.block.Len()-1).Key())
		r.scan.Ranges, r.scan.Want = []store.Range{left}, min(4*r.scan.Want, largestPage)
		r.scan.Bulk = r.scan.Want == largestPage
	}
	return err
}

func (r *cellReader) next(row []types.Datum) (bool, error) {
	if len(r.rest) == 0 && r.block != nil {
		if err := r.turnPage(); err != nil {
			return false, err
		}
	}
	if r.block == nil {
		return false, nil
	}
	var cell store.Cell
	key := r.rest.Key()
	r.rest = r.rest.Next(&cell)
	for i, raw := range [...][]byte{key, cell.Family, cell.Qualifier, cell.Value} {
		r.text[i] = codec.AppendShown(r.text[i][:0], raw)
	}
	written, ok := mapped.TimeOf(cell.Timestamp)
	copy(row, []types.Datum{
		{Bytes: r.text[0]}, {Bytes: r.text[1]}, {Bytes: r.text[2]}, {Int: written, Null: !ok}, {Bytes: r.text[3]},
		{Bytes: key}, {Bytes: cell.Qualifier}, {Int: cell.Timestamp}, {Bytes: cell.Value},
	})
	return true, nil
}
