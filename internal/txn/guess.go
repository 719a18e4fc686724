package txn

import (
	"context"
	"errors"
	"slices"

	"pghbase/internal/store"
)

// ErrWrongGuess ends the reads of a Guess that needs a snapshot of its own after all.
var ErrWrongGuess = errors.New("the gateway's last snapshot is too old for this read")

// Guess runs all the reads of a statement under the last snapshot that the gateway
// has, which saves a round trip. If every key that they meet has a top version that
// is committed in it, nothing newer can be, and the keys were as read when the first
// was. Otherwise they fail with ErrWrongGuess, which read may also return itself.
//
// Unless Guess returns true, the caller discards what was read, and starts again.
func (s *Statement) Guess(read func() error) (right bool, err error) {
	g := s.t.g
	g.mu.Lock()
	noted, asked := g.latest, g.asked
	g.mu.Unlock()
	s.mu.Lock()
	// A writer needs its opening call anyway, and an old snapshot would show expired rows.
	if s.repeatable || s.writes || s.snapshot != nil || !within(asked, trustFor) {
		s.mu.Unlock()
		return false, nil
	}
	s.snapshot, s.guessing = noted, true
	s.mu.Unlock()

	err = read()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.snapshot, s.guessing = nil, false
	if errors.Is(err, ErrWrongGuess) {
		return false, nil
	}
	return err == nil, err
}

// Only reads one key for a statement that reads nothing else from any table, usually
// with a single Get. The result has one version or none. Stats may be nil.
func (s *Statement) Only(ctx context.Context, table string, key []byte, stats *store.Stats) (found []Version, err error) {
	get := func() error {
		r, err := s.Reader(ctx, table)
		if err != nil {
			return err
		}
		r.Read.Stats = stats
		if found, err = r.Get(ctx, [][]byte{key}); len(found) > 0 {
			found[0].Key, found[0].Value = key, slices.Clone(found[0].Value)
		}
		r.Close()
		return err
	}
	if right, err := s.Guess(get); right || err != nil {
		return found, err
	}
	err = get()
	return found, err
}
