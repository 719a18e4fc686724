package mapped

import (
	"cmp"
	"slices"
	"sync"

	"pghbase/internal/store"
	"pghbase/internal/table"
)

// projection is how to read one list of columns. It does not change.
type projection struct {
	ordinals []int
	read     store.Read
	// keys, cells, wildcards and tokens divide the columns by where they come
	// from. Cells are in HBase's order.
	keys, cells, wildcards, tokens []output
	// keyFields is how many of the key's fields must be found.
	keyFields int
	// decoders are idle ones, so that a small query need not allocate its vectors.
	decoders sync.Pool
}

// output is a column of a batch.
type output struct {
	*column
	ordinal, position int
}

func (t *Table) project(ordinals []int) *projection {
	return t.projections.Of(ordinals, t.newProjection)
}

func (t *Table) newProjection(ordinals []int) *projection {
	p := &projection{ordinals: slices.Clone(ordinals), read: t.readOf(ordinals)}
	for position, ordinal := range ordinals {
		if ordinal == table.Token {
			p.tokens = append(p.tokens, output{position: position})
			continue
		}
		switch out := (output{&t.columns[ordinal], ordinal, position}); {
		case out.keyField >= 0:
			p.keys, p.keyFields = append(p.keys, out), max(p.keyFields, out.keyField+1)
		case out.wildcard:
			p.wildcards = append(p.wildcards, out)
		default:
			p.cells = append(p.cells, out)
		}
	}
	slices.SortFunc(p.cells, func(a, b output) int { return compareCells(a.cell, b.cell) })
	return p
}

func compareCells(a, b store.Column) int {
	return cmp.Or(cmp.Compare(a.Family, b.Family), cmp.Compare(a.Qualifier, b.Qualifier))
}

// manyCells is from how many of a family's columns it may pay to read it whole:
// HBase steps over the other cells anyway, and needs no filter for a witness.
const manyCells = 4

// readOf returns the cells to ask for, to get these columns of every row that exists.
// A family in single-cell storage has nothing worth leaving out.
func (t *Table) readOf(ordinals []int) store.Read {
	read := store.Read{Table: t.name}
	for _, family := range t.families {
		var wanted []store.Column
		mapped, whole := 0, false
		for ordinal := range t.columns {
			c := &t.columns[ordinal]
			if c.keyField >= 0 || c.cell.Family != family {
				continue
			}
			if mapped++; slices.Contains(ordinals, ordinal) {
				wanted, whole = append(wanted, c.cell), whole || c.wildcard || c.element != 0
			}
		}
		if whole || len(wanted) >= manyCells && 2*len(wanted) >= mapped {
			read.Families = append(read.Families, family)
			continue
		}
		slices.SortFunc(wanted, compareCells)
		read.Columns, read.Witness = append(read.Columns, slices.Compact(wanted)...), append(read.Witness, family)
	}
	read.KeysOnly = read.Families == nil && read.Columns == nil && !slices.Contains(ordinals, table.Token)
	return read
}
