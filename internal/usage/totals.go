package usage

import "time"

// Bounds divide statements by how long they took.
var Bounds = [...]time.Duration{
	100 * time.Microsecond, time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond, 30 * time.Millisecond,
	100 * time.Millisecond, 300 * time.Millisecond, time.Second, 10 * time.Second, 100 * time.Second,
}

// Totals are those of one session, or of many.
type Totals struct {
	// Statements counts those up to each of Bounds and above the one before. The last are above all.
	Statements   [len(Bounds) + 1]uint64
	Seconds      float64
	Rows, Errors int64
}

// Count adds a statement.
func (t *Totals) Count(spent time.Duration, rows int64) {
	i := 0
	for i < len(Bounds) && spent > Bounds[i] {
		i++
	}
	t.Statements[i]++
	t.Seconds, t.Rows = t.Seconds+spent.Seconds(), t.Rows+rows
}

// Add adds other totals.
func (t *Totals) Add(other Totals) {
	for i, n := range other.Statements {
		t.Statements[i] += n
	}
	t.Seconds, t.Rows, t.Errors = t.Seconds+other.Seconds, t.Rows+other.Rows, t.Errors+other.Errors
}
