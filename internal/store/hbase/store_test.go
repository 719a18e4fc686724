package hbase

import (
	"testing"

	"pghbase/internal/store/storetest"
	"pghbase/internal/testenv"
)

func TestConformance(t *testing.T) {
	s, err := Open(t.Context(), Config{Quorum: testenv.HBase(t)})
	if err != nil {
		t.Fatal(err)
	}
	storetest.Run(t, s, testenv.Namespace(t))
}
