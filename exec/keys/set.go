package keys

import (
	"pghbase/exec/spill"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Set is a set of keys that answers at once, however large it is: what the budget
// has no room for is in a hash table on disk. That costs system calls for each
// key, so whoever can wait for the answers uses Partitions.
type Set struct {
	memory  Table
	account *spill.Account
	disk    diskTable
	// null is set once the null key of one column has come too late for memory.
	null   bool
	adding *Lookup
}

// NewSet returns an empty set of keys of these types.
func NewSet(columns []types.Type, space *spill.Space) *Set {
	s := &Set{account: space.Account(), disk: diskTable{space: space}}
	s.adding = s.Lookup(columns)
	return s
}

// Add adds the selected rows, and returns the positions of those that were new,
// valid until the next call.
func (s *Set) Add(cols []*vector.Vector, sel []int32) ([]int32, error) {
	l := s.adding
	if s.disk.count > 0 || s.null || s.account.Over() {
		return l.absent(cols, sel, true)
	}
	before := s.memory.Len()
	l.ids = s.memory.Add(l.ids, l.encoder.Encode(cols, sel), sel)
	l.sel = Firsts(l.sel[:0], l.ids, sel, before)
	return l.sel, s.account.Hold(s.memory.Footprint())
}

// Lookup searches a set for one goroutine. Several may search while none adds.
type Lookup struct {
	set      *Set
	encoder  *Encoder
	ids, sel []int32
	buffers  diskBuffers
}

// Lookup returns a searcher, given the types of the set's keys.
func (s *Set) Lookup(columns []types.Type) *Lookup {
	return &Lookup{set: s, encoder: NewEncoder(columns)}
}

// Absent returns the selected positions whose keys are not in the set, valid until the next call.
func (l *Lookup) Absent(cols []*vector.Vector, sel []int32) ([]int32, error) {
	return l.absent(cols, sel, false)
}

func (l *Lookup) absent(cols []*vector.Vector, sel []int32, add bool) (_ []int32, err error) {
	s, k := l.set, l.encoder.Encode(cols, sel)
	l.ids, l.sel = s.memory.Find(l.ids, k, sel), l.sel[:0]
	for _, i := range sel {
		found := l.ids[i] != Missing
		switch {
		case found:
		case k.null(i):
			if found = s.null; add {
				s.null = true
			}
		case add || s.disk.count > 0:
			if found, err = s.disk.find(&l.buffers, k, i, add); err != nil {
				return nil, err
			}
		}
		if !found {
			l.sel = append(l.sel, i)
		}
	}
	return l.sel, nil
}
