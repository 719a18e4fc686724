package embedded

import (
	"context"
	"crypto/rand"
)

// Fingerprint implements store.Store. A table draws a new one when it is first asked after a write.
func (s *Store) Fingerprint(_ context.Context, table, _ string) (string, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	t, err := s.table(table)
	if err != nil {
		return "", err
	}
	if t.fingerprint == "" {
		t.fingerprint = rand.Text()
	}
	return t.fingerprint, nil
}
