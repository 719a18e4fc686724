package owned

import (
	"context"
	"sync"

	"pghbase/internal/txn"
)

// serials hands out the hidden keys of a table without a primary key. They rise
// within a gateway, so one writer's rows stay in the order that it wrote them.
type serials struct {
	mu sync.Mutex
	// The numbers after last, up to limit, are reserved and unused.
	last, limit int64
}

const serialsReserved = 1 << 20

// take returns the first of n consecutive numbers.
func (s *serials) take(ctx context.Context, gateway *txn.Gateway, n int64) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last+n > s.limit {
		limit, err := gateway.Reserve(ctx, "hidden keys", serialsReserved)
		if err != nil {
			return 0, err
		}
		s.last, s.limit = limit-serialsReserved, limit
	}
	s.last += n
	return s.last - n + 1, nil
}
