package txn

import "context"

// Clock takes the snapshot, if that is still to do, and returns a time in
// milliseconds that the store's own clock had reached by then.
func (s *Statement) Clock(ctx context.Context) (int64, error) {
	taken, err := s.open(ctx)
	if err != nil {
		return 0, err
	}
	return taken.clock, nil
}
