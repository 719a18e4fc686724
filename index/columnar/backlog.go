package columnar

import (
	"sync"
	"time"
)

const (
	// refreshKeys is how many logged keys are worth a refresh at once.
	refreshKeys = 1024
	// patience is how long queries put up with fewer.
	patience = 10 * time.Second
	// forgetAfter ends the count of a table that may have been dropped. A query would start it again.
	forgetAfter = time.Hour
)

// Backlog counts what this gateway knows to be in the logs of owned tables, so that
// no table is polled. Its zero value is ready, and safe for concurrent use.
type Backlog struct {
	mu     sync.Mutex
	tables map[uint32]arrears
}

type arrears struct {
	keys int
	// wanted is when a query first read the log, if one has, and touched when anything last happened.
	wanted, touched time.Time
}

func (b *Backlog) update(table uint32, change func(*arrears)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tables == nil {
		b.tables = map[uint32]arrears{}
	}
	a := b.tables[table]
	a.touched = time.Now()
	change(&a)
	b.tables[table] = a
}

// saw notes the length of a log, and whether it slowed a query.
func (b *Backlog) saw(table uint32, keys int, slowed bool) {
	b.update(table, func(a *arrears) {
		if a.keys = max(a.keys, keys); slowed && a.wanted.IsZero() {
			a.wanted = a.touched
		}
	})
}

// TakeDue returns the IDs of the tables whose copies should be refreshed now, and forgets them.
func (b *Backlog) TakeDue() (due []uint32) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for table, a := range b.tables {
		if a.keys >= refreshKeys || !a.wanted.IsZero() && time.Since(a.wanted) >= patience {
			due = append(due, table)
		} else if time.Since(a.touched) < forgetAfter {
			continue
		}
		delete(b.tables, table)
	}
	return due
}

// Committed notes that a transaction has written some rows of an owned table, whose copy is in a storage.
func (c *Cache) Committed(table uint32, storage uint64, rows int) {
	if c.Backlog.update(table, func(a *arrears) { a.keys += rows }); rows >= minLoaded {
		c.changed(storage)
	}
}

// changed has the next query look at the copy in a storage, however little use it was before.
func (c *Cache) changed(storage uint64) { c.hints.Invalidate(storage) }
