package columnar

import (
	"context"

	"pghbase/internal/table"
	"pghbase/internal/table/owned"
)

// Table is an owned table with its copy. It is safe for concurrent use.
type Table struct {
	*owned.Table
	Copy *Copy
}

// OfOwned has a table's writers keep its copy, and its scans use that. It does no I/O.
func OfOwned(base *owned.Table, site owned.Site, cache *Cache) *Table {
	t := &Table{Table: base, Copy: ofOwned(base, site, cache)}
	base.Keep(t.Copy)
	return t
}

// Scan serves a request by the copy if that is quicker.
func (t *Table) Scan(ctx context.Context, request *table.Request) (table.Scan, error) {
	switch p, err := t.Copy.Plan(ctx, request); {
	case err != nil:
		return nil, err
	case p != nil:
		return p.scanLogged(ctx)
	}
	return t.Table.Scan(ctx, request)
}
