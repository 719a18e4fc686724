// Package catalog holds what every gateway of a cluster must agree on: schemas,
// tables and roles. It lives in the store, and is read as immutable snapshots.
//
// Any number of gateways share one catalog. A change is atomic, and is seen at
// once by the gateway that made it and within a second by the others.
package catalog

import (
	"context"
	"sync/atomic"
	"time"

	"pghbase/internal/store"
)

// trustFor is how long a snapshot serves without a look at the store.
const trustFor = time.Second

// Catalog is one gateway's handle on the shared catalog. It is safe for concurrent use.
type Catalog struct {
	storage storage
	latest  atomic.Pointer[reading]
	// turn is held while talking to the store, so that latest never moves back
	// and callers share a read. It is a channel so that waiting can be cancelled.
	turn chan struct{}
}

// reading is a snapshot that was current at some moment after a time.
type reading struct {
	snapshot *Snapshot
	after    time.Time
}

// Change edits a draft of the next snapshot. It runs again, on a new draft, if
// another gateway changes the catalog first.
type Change func(*Draft) error

// Open reads the catalog in a namespace, and creates it if there is none.
func Open(ctx context.Context, s store.Store, namespace string) (*Catalog, error) {
	c := &Catalog{storage: newStorage(s, namespace), turn: make(chan struct{}, 1)}
	if err := c.storage.create(ctx); err != nil {
		return nil, err
	}
	c.latest.Store(&reading{snapshot: initial()})
	if _, err := c.Refresh(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// Snapshot returns the catalog as it was at most a second ago. The pointer stays
// the same for as long as the catalog does.
func (c *Catalog) Snapshot(ctx context.Context) (*Snapshot, error) {
	if r := c.latest.Load(); time.Since(r.after) < trustFor {
		return r.snapshot, nil
	}
	return c.readSince(ctx, time.Now().Add(-trustFor))
}

// Refresh returns a snapshot with every change made before the call.
func (c *Catalog) Refresh(ctx context.Context) (*Snapshot, error) {
	return c.readSince(ctx, time.Now())
}

func (c *Catalog) readSince(ctx context.Context, since time.Time) (*Snapshot, error) {
	if err := c.lock(ctx); err != nil {
		return nil, err
	}
	defer c.unlock()
	if r := c.latest.Load(); r.after.After(since) {
		return r.snapshot, nil
	}
	return c.read(ctx)
}

func (c *Catalog) read(ctx context.Context) (*Snapshot, error) {
	start := time.Now()
	snapshot, err := c.storage.load(ctx, c.latest.Load().snapshot)
	if err == nil {
		c.latest.Store(&reading{snapshot, start})
	}
	return snapshot, err
}

// Update applies changes to the newest catalog, all or none.
func (c *Catalog) Update(ctx context.Context, changes ...Change) error {
	if err := c.lock(ctx); err != nil {
		return err
	}
	defer c.unlock()
	for {
		old, err := c.read(ctx)
		if err != nil {
			return err
		}
		next, err := old.With(changes...)
		if err != nil {
			return err
		}
		start := time.Now()
		replaced, err := c.storage.replace(ctx, old, next)
		if err != nil {
			// The write may have landed, so the next caller must look.
			c.latest.Store(&reading{snapshot: old})
			return err
		}
		if replaced {
			c.latest.Store(&reading{next, start})
			return nil
		}
	}
}

func (c *Catalog) lock(ctx context.Context) error {
	select {
	case c.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Catalog) unlock() { <-c.turn }
