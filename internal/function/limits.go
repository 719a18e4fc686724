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

const (
	// smallResult is too little to count, even for a whole batch.
	smallResult = 512
	// chargeStep is by how much a call's results grow, beyond an eighth, before the statement is charged for them.
	chargeStep = 16 << 10
)

// resultSizes watches the results of one call.
type resultSizes struct {
	env     *Env
	charged int
}

// check applies the limits, after a result of n bytes has been stored in out.
func (s *resultSizes) check(n int, out *vector.Vector) error {
	if n < smallResult {
		return nil
	}
	return s.checkLarge(n, out)
}

func (s *resultSizes) checkLarge(n int, out *vector.Vector) error {
	size := out.Footprint()
	if size > MaxBatchResults {
		return pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large").
			WithDetail("The results of a function for %d rows may have at most %d MB together.", vector.BatchSize, MaxBatchResults>>20)
	}
	if err := checkResult(int64(n)); err != nil || size < s.charged+s.charged/8+chargeStep || s.env == nil || s.env.Results == nil {
		return err
	}
	s.charged = size
	return s.env.Results.Charge(out)
}
