package integration

import (
	"path/filepath"
	"testing"
)

// TestPlans holds the plans that the rewrites should give. The files have the
// form of those in testdata/sql, but -rewrite takes the answers from pghbase, so
// the diff is the review.
func TestPlans(t *testing.T) {
	paths, _ := filepath.Glob("testdata/plans/*.sql")
	if len(paths) == 0 {
		t.Fatal("no test files")
	}
	for _, path := range paths {
		if *rewrite {
			recordAnswers(t, path, onEmbedded(t).connect(t))
		}
		checkCases(onEmbedded(t).connect(t), readCases(t, path))
	}
}
