package keys

import (
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Runs finds where the key changes in a stream of rows.
type Runs struct {
	normalizer *Normalizer
	started    bool
	last       []*vector.Vector
	starts     []int32
}

// NewRuns returns a finder for keys of these types.
func NewRuns(columns []types.Type) *Runs { return &Runs{normalizer: NewNormalizer(columns)} }

// Starts takes the next rows, at least one, and returns the positions of those
// that differ from the row before. The very first row does.
func (r *Runs) Starts(cols []*vector.Vector, sel []int32) []int32 {
	normal := r.normalizer.Normal(cols, sel)
	r.starts = r.starts[:0]
	if !r.started || CompareRows(r.last, 0, normal, sel[0]) != 0 {
		r.starts = append(r.starts, sel[0])
	}
	for k, i := range sel[1:] {
		if CompareRows(normal, sel[k], normal, i) != 0 {
			r.starts = append(r.starts, i)
		}
	}
	r.started = true
	Remember(&r.last, normal, sel[len(sel)-1])
	return r.starts
}
