// Package sleep pauses a goroutine in a way that a context can cut short.
package sleep

import (
	"context"
	"time"
)

// For returns nil after d, or the error of a context that ends sooner.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
