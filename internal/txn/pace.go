package txn

import (
	"time"
)

// within reports whether less than d has passed since t. The monotonic clock
// stops while a machine sleeps, so the time of day is asked too. If that jumps,
// the worst outcome is a needless round trip.
func within(t time.Time, d time.Duration) bool {
	now := time.Now()
	return now.Sub(t) < d && now.Round(0).Sub(t) < d
}

// signal wakes one goroutine. Raising it twice is the same as once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) lower() {
	select {
	case <-s:
	default:
	}
}

// pollAfter is the pause before another look at something awaited since a time.
// It adds at most an eighth to the wait.
func pollAfter(since time.Time, longest time.Duration) time.Duration {
	return min(time.Since(since)/8+time.Microsecond, longest)
}
