package table

import (
	"context"

	"pghbase/internal/keyscan"
	"pghbase/internal/vector"
)

// Sampler is a table that can be analysed, with bounded work whatever its size.
type Sampler interface {
	Source
	// Sample reads some rows of a request's Ordinals, as its Txn sees them. A value
	// that does not decode is null.
	Sample(ctx context.Context, request *Request) (*Sample, error)
	// Gauge is a number that grows with the table and stays the same while the
	// table does. It costs much less than a sample.
	Gauge(ctx context.Context) (float64, error)
}

// Sample is rows from all over a table, and an estimate of how many it has.
type Sample struct {
	Rows  float64
	Runs  []*Run
	bytes int
}

// Run is neighbouring rows, each of which stands for Weight rows of the table.
type Run struct {
	Cols   []*vector.Vector
	Weight float64
}

// Add copies some rows of a batch as a new run, of weight 1.
func (s *Sample) Add(batch *vector.Batch, positions []int32) *Run {
	run := &Run{Weight: 1}
	for _, from := range batch.Cols {
		v := vector.New(from.Type)
		v.Append(from, positions)
		run.Cols, s.bytes = append(run.Cols, v), s.bytes+v.Footprint()
	}
	s.Runs = append(s.Runs, run)
	return run
}

// Full reports whether the rows are so wide that no more should be added.
func (s *Sample) Full() bool { return s.bytes > 32<<20 }

// SampleKeys fetches the rows of a survey. Keys that turn out to have none lower its count.
func SampleKeys(survey *keyscan.Survey, fetch func(keys [][]byte) (*vector.Batch, error)) (*Sample, error) {
	s := new(Sample)
	var asked, found float64
	for _, run := range survey.Runs {
		batch, err := fetch(run.Keys)
		if err != nil {
			return nil, err
		}
		s.Add(batch, batch.Sel).Weight = run.Weight
		asked, found = asked+run.Weight*float64(len(run.Keys)), found+run.Weight*float64(batch.Len())
		if s.Rows = survey.Rows * found / asked; s.Full() {
			break
		}
	}
	return s, nil
}
