package statistics

import (
	"encoding/json"

	"pghbase/catalog"
	"pghbase/internal/types"
)

// Fit leaves out as little detail as makes statistics take at most room bytes of
// the catalog. The row count always stays.
func Fit(s catalog.Statistics, room int) *catalog.Statistics {
	for {
		stored, _ := json.Marshal(s) // the catalog stores it this way
		if len(stored) <= room || s.Columns == nil {
			return &s
		}
		coarser, detailed := make(map[int]*catalog.Distribution, len(s.Columns)), false
		for id, d := range s.Columns {
			coarser[id], detailed = halved(*d), detailed || len(d.Common)+len(d.Bounds) > 0
		}
		if s.Columns = coarser; !detailed {
			s.Columns = nil
		}
	}
}

func halved(d catalog.Distribution) *catalog.Distribution {
	d.Common, d.Shares = d.Common[:len(d.Common)/2], d.Shares[:len(d.Common)/2]
	var bounds []types.Datum
	for i, steps := 0, (len(d.Bounds)-1)/2; steps > 0 && i <= steps; i++ {
		bounds = append(bounds, d.Bounds[i*(len(d.Bounds)-1)/steps])
	}
	d.Bounds = bounds
	return &d
}
