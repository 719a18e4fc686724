package jobs

import (
	"sync"
	"sync/atomic"
	"time"

	"pghbase/catalog"
	"pghbase/internal/table"
)

// Statistics are left alone for a while. A small table is cheap to look at, and may be being loaded.
const (
	shortRest, longRest = 10 * time.Second, 5 * time.Minute
	smallTable          = 1000
)

func statisticsRest(s *catalog.Statistics) time.Duration {
	if s == nil || s.Rows < smallTable {
		return shortRest
	}
	return longRest
}

// outdated reports whether writes call for new statistics: a tenth of the rows
// have changed, and either the table has grown by half or it has had its rest.
// So a busy table changes the catalog once in a long rest, and a growing one a few times more.
func outdated(s *catalog.Statistics, since table.Tally) bool {
	const few = 50
	if s == nil {
		return since.Changed > few
	}
	return float64(since.Added) > few+s.Rows/2 || float64(since.Changed) > few+s.Rows/10 && time.Since(s.Taken) > longRest
}

// watch is what one gateway knows of a table's use.
type watch struct {
	id     uint32
	name   string
	queued atomic.Bool
	// looked is when a query last asked for a look at the table, in Unix nanoseconds.
	looked atomic.Int64
	// failed is when the analyzer last failed on it.
	failed time.Time

	mu sync.Mutex
	// tally counts the committed writes that the statistics may lack, the last of them at written.
	tally   table.Tally
	written time.Time
}

// worthALook reports, at most once in a rest, that statistics are missing or have had theirs.
func (w *watch) worthALook(s *catalog.Statistics) bool {
	now, last, rest := time.Now(), w.looked.Load(), statisticsRest(s)
	return now.UnixNano()-last > int64(rest) && (s == nil || now.Sub(s.Taken) > rest) && w.looked.CompareAndSwap(last, now.UnixNano())
}

// since returns the writes that a table's statistics lack.
func (w *watch) since(def *catalog.Table) table.Tally {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.catchUp(def)
	return w.tally
}

// catchUp drops the count if anyone has analysed or truncated the table since the last write.
func (w *watch) catchUp(def *catalog.Table) {
	if w.tally.Table == nil || w.tally.Table.Storage != def.Storage || def.Statistics != nil && def.Statistics.Taken.After(w.written) {
		w.tally = table.Tally{Table: def}
	}
}

// add counts a transaction's writes, and returns all that the statistics lack.
func (w *watch) add(t table.Tally) table.Tally {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.catchUp(t.Table)
	w.tally.Changed, w.tally.Added, w.written = w.tally.Changed+t.Changed, w.tally.Added+t.Added, time.Now()
	return w.tally
}

// forget takes off the count the writes that new statistics include.
func (w *watch) forget(t table.Tally) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tally.Changed >= t.Changed {
		w.tally.Changed, w.tally.Added = w.tally.Changed-t.Changed, w.tally.Added-t.Added
	}
}
