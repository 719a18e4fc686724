package keys

import (
	"pghbase/exec/spill"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

const partitionBits = 5

// Partitions splits rows over spools on disk, so that equal keys are in one.
type Partitions struct {
	Spools    [1 << partitionBits]*spill.Spool
	salt      uint64
	positions [1 << partitionBits][]int32
}

// NewPartitions returns empty partitions for rows of these types. Two at one depth
// split keys alike, and one at the next depth splits what they kept together.
func NewPartitions(space *spill.Space, columns []types.Type, depth int) *Partitions {
	p := &Partitions{salt: mix(uint64(depth), 0)}
	for i := range p.Spools {
		p.Spools[i] = space.NewDiskSpool(columns)
	}
	return p
}

// Add copies the selected rows, whose keys are k.
func (p *Partitions) Add(cols []*vector.Vector, k *Keys, sel []int32) error {
	vector.Expand(cols, sel)
	for _, i := range sel {
		var part uint64
		if !k.null(i) {
			part = mix(k.words[i], p.salt) >> (64 - partitionBits)
		}
		p.positions[part] = append(p.positions[part], i)
	}
	for part, positions := range p.positions {
		p.positions[part] = positions[:0]
		if err := p.Spools[part].Append(cols, positions); err != nil {
			return err
		}
	}
	return nil
}

// Seal writes out the last rows of each spool.
func (p *Partitions) Seal() error {
	for _, s := range p.Spools {
		if err := s.Seal(); err != nil {
			return err
		}
	}
	return nil
}
