// Package catalog holds what every gateway of a cluster must agree on: schemas,
// tables and roles. It lives in the store, as rows under transactions, and is read
// as immutable snapshots.
//
// Any number of gateways share one catalog. A change commits together with the rest
// of its transaction. Its own gateway sees it at once, and so does any other that
// calls Refresh. A change to an existing object is seen by all before it returns.
package catalog

import (
	"context"
	"sync/atomic"

	"pghbase/internal/store"
	"pghbase/internal/txn"
)

// Catalog is one gateway's handle on the shared catalog. It is safe for concurrent use.
type Catalog struct {
	gateway *txn.Gateway
	table   string
	latest  atomic.Pointer[Snapshot]
	// turn is held while loading, so that callers share a read. It is a channel so
	// that waiting can be cancelled.
	turn chan struct{}
}

// Change edits a draft of the next snapshot. It must not wait for anything: while
// it runs for a commit, no other transaction can change the catalog.
type Change func(*Draft) error

// Open reads the catalog in the gateway's namespace, and creates it if there is none.
func Open(ctx context.Context, s store.Store, g *txn.Gateway, namespace string) (*Catalog, error) {
	c := &Catalog{gateway: g, table: namespace + ":catalog", turn: make(chan struct{}, 1)}
	if err := txn.EnsureTable(ctx, s, txn.Layout(c.table, nil)); err != nil {
		return nil, err
	}
	c.latest.Store(initial())
	if _, err := c.Refresh(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// Snapshot returns the catalog as it was at most a second ago. The pointer stays
// the same for as long as the catalog does, and then it does no I/O.
func (c *Catalog) Snapshot(ctx context.Context) (*Snapshot, error) {
	epoch, err := c.gateway.Epoch(ctx)
	if err != nil {
		return nil, err
	}
	return c.atLeast(ctx, epoch)
}

// Refresh returns a snapshot with every change made before the call.
func (c *Catalog) Refresh(ctx context.Context) (*Snapshot, error) {
	epoch, err := c.gateway.FreshEpoch(ctx)
	if err != nil {
		return nil, err
	}
	return c.atLeast(ctx, epoch)
}

func (c *Catalog) atLeast(ctx context.Context, epoch int64) (*Snapshot, error) {
	if s := c.latest.Load(); s.epoch >= epoch {
		return s, nil
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if known := c.latest.Load(); known.epoch < epoch {
		s, err := c.load(ctx, known)
		if err != nil {
			return nil, err
		}
		c.adopt(s)
	}
	return c.latest.Load(), nil
}

// adopt makes a snapshot the latest, unless that is as new.
func (c *Catalog) adopt(s *Snapshot) {
	for old := c.latest.Load(); old.epoch < s.epoch; old = c.latest.Load() {
		c.latest.CompareAndSwap(old, s)
	}
}

// Update applies changes to the newest catalog, in a transaction of their own.
func (c *Catalog) Update(ctx context.Context, changes ...Change) error {
	tx := c.gateway.Begin()
	defer tx.Rollback(ctx)
	staged, err := c.Stage(ctx, tx, changes...)
	if err == nil {
		err = tx.Commit(ctx)
	}
	if err == nil {
		staged.Committed(ctx)
	}
	return err
}

// Staged is a new catalog that a transaction has written.
type Staged struct {
	catalog *Catalog
	// Old is the catalog that New replaces.
	Old, New *Snapshot
	// alters says that an existing object changed.
	alters bool
}

// Stage applies changes to the newest catalog and writes the result, as the last
// thing that a transaction does. Other changes wait until that ends.
func (c *Catalog) Stage(ctx context.Context, tx *txn.Txn, changes ...Change) (*Staged, error) {
	tx.Repeatable = false
	st, err := tx.Statement(ctx)
	if err != nil {
		return nil, err
	}
	defer st.Close()
	var b txn.Batch
	b.Row(txn.Op{Table: c.table, Key: []byte(lockKey), Expect: txn.Anything}, false)
	if _, err := st.Write(ctx, &b); err != nil {
		return nil, err
	}
	s := &Staged{catalog: c}
	if s.Old, err = c.Refresh(ctx); err != nil {
		return nil, err
	}
	if s.New, err = s.Old.With(changes...); err != nil {
		return nil, err
	}
	b.Reset()
	if err := s.fill(&b); err != nil {
		return nil, err
	}
	tx.ChangesCatalog = b.Len() > 0
	_, err = st.Write(ctx, &b)
	return s, err
}

// Committed must be called once the transaction has committed. If an existing
// object changed, it waits, for at most a second, until no gateway trusts the old catalog.
func (s *Staged) Committed(ctx context.Context) {
	if s.catalog.adopt(s.New); s.alters {
		s.catalog.gateway.AwaitEpoch(ctx)
	}
}

// Vacuum removes old versions of the catalog's rows.
func (c *Catalog) Vacuum(ctx context.Context, h txn.Horizon) error {
	_, err := c.gateway.Vacuum(ctx, h, c.table, store.Range{})
	return err
}
