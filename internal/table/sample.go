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

// SampleKeys fetches the rows of a survey, at most a batch at a time. Keys that turn
// out to have none lower its count.
func SampleKeys(survey *keyscan.Survey, fetch func(keys [][]byte) (*vector.Batch, error)) (*Sample, error) {
	s := new(Sample)
	var asked, found float64
	for left := survey.Runs; len(left) > 0 && !s.Full(); {
		// A fetch no larger than all before it is safe, however wide the rows are.
		var keys [][]byte
		n := 0
		for ; n < len(left) && n <= len(s.Runs) && len(keys)+len(left[n].Keys) <= vector.BatchSize; n++ {
			keys = append(keys, left[n].Keys...)
		}
		batch, err := fetch(keys)
		if err != nil {
			return nil, err
		}
		// Missing rows shift the borders between runs, which does little harm.
		passed := 0
		for _, run := range left[:n] {
			rows := batch.Sel[passed*batch.Len()/len(keys) : (passed+len(run.Keys))*batch.Len()/len(keys)]
			s.Add(batch, rows).Weight = run.Weight
			passed, asked, found = passed+len(run.Keys), asked+run.Weight*float64(len(run.Keys)), found+run.Weight*float64(len(rows))
		}
		s.Rows, left = survey.Rows*found/asked, left[n:]
	}
	return s, nil
}
