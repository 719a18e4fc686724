// Package hbasetest connects a test to the HBase that `make test` starts.
package hbasetest

import (
	"testing"

	"pghbase/internal/store"
	"pghbase/internal/store/hbase"
	"pghbase/internal/testenv"
)

// Open returns a client that lasts until the test ends.
func Open(t testing.TB) store.Store {
	t.Helper()
	s, err := hbase.Open(t.Context(), hbase.Config{Quorum: testenv.HBase(t)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}
