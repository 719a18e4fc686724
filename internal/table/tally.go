package table

import (
	"slices"

	"pghbase/catalog"
)

// Tally counts writes to a table, to tell when its statistics are out of date.
type Tally struct {
	Table *catalog.Table
	// Changed counts the rows written, and Added those inserted less those deleted.
	Changed, Added int64
}

// Tallies has a Tally for each table that a transaction has written to.
type Tallies []*Tally

// Of returns a table's tally.
func (all *Tallies) Of(def *catalog.Table) *Tally {
	i := slices.IndexFunc(*all, func(t *Tally) bool { return t.Table.ID == def.ID })
	if i < 0 {
		i, *all = len(*all), append(*all, &Tally{Table: def})
	}
	if t := (*all)[i]; t.Table.Storage != def.Storage { // it has been truncated
		*t = Tally{Table: def}
	}
	return (*all)[i]
}
