package function

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/vector"
)

// Limits on what a function builds, since a short call such as repeat can ask for any amount.
const (
	// MaxResult is the most bytes in one result.
	MaxResult = 256 << 20
	// MaxBatchResults is the most bytes in the results of one call for one batch of rows.
	MaxBatchResults = 1 << 30
)

// checkResult refuses a result of n bytes if that is too many.
func checkResult(n int64) error {
	if n <= MaxResult {
		return nil
	}
	return pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large").
		WithDetail("The result of a function may have at most %d MB.", MaxResult>>20)
}

// checkSizes applies both limits, after a result of n bytes has been stored in out.
func checkSizes(n int, out *vector.Vector) error {
	if n < MaxBatchResults/vector.BatchSize/4 {
		return nil
	}
	if out.Footprint() > MaxBatchResults {
		return pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large").
			WithDetail("The results of a function for %d rows may have at most %d MB together.", vector.BatchSize, MaxBatchResults>>20)
	}
	return checkResult(int64(n))
}
