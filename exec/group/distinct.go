package group

import (
	"pghbase/exec/keys"
	"pghbase/exec/spill"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// distinctRows drops repeats of a group and its arguments by hashing, for as long
// as the budget lasts. After that it leaves rows that it has not seen to the sort.
type distinctRows struct {
	// skip is 1 if there is only one group, whose number need not be in the key.
	skip     int
	finder   *keys.Finder
	seen     keys.Table
	account  *spill.Account
	full     bool
	ids, sel []int32
}

func newDistinctRows(node *plan.AggregateCall, grouped bool, space *spill.Space) *distinctRows {
	d := &distinctRows{account: space.Account()}
	if !grouped {
		d.skip = 1
	}
	d.finder = keys.NewFinder(rowTypes(node.Args)[d.skip:], space.Limit)
	return d
}

// sift returns the rows that are known to be new, or else those that may be.
func (d *distinctRows) sift(cols []*vector.Vector, sel []int32) (fresh, unsure []int32, err error) {
	d.finder.Read(cols[d.skip:], sel)
	if d.full = d.full || d.account.Over(); !d.full {
		before := d.seen.Len()
		d.ids = d.finder.Add(&d.seen, d.ids)
		d.sel = keys.Firsts(d.sel[:0], d.ids, sel, before)
		return d.sel, nil, d.account.Hold(d.seen.Footprint() + d.finder.Footprint())
	}
	d.ids, d.sel = d.finder.Find(&d.seen, d.ids), d.sel[:0]
	for _, i := range sel {
		if d.ids[i] == keys.Missing {
			d.sel = append(d.sel, i)
		}
	}
	return nil, d.sel, nil
}

func (d *distinctRows) release() {
	d.seen, d.finder = keys.Table{}, nil
	d.account.Release()
}
