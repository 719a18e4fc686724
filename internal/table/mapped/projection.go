package mapped

import (
	"slices"
	"sync"

	"pghbase/internal/store"
	"pghbase/internal/table"
)

// projection is how to read one list of columns. It does not change.
type projection struct {
	ordinals []int
	read     store.Read
	// keys, cells, wildcards, stamps and tokens divide the columns by where they come
	// from. Cells are in HBase's order.
	keys, cells, wildcards, stamps, tokens []output
	// keyFields is how many of the key's fields must be found.
	keyFields int
	// decoders are idle ones, so that a small query need not allocate its vectors.
	decoders sync.Pool
}

// output is a column of a batch.
type output struct {
	*column
	ordinal, position int
	// picked, unless nil, has the only cells of a wildcard that are needed.
	picked []store.Column
}

func (t *Table) project(ordinals []int) *projection {
	return t.projections.Of(ordinals, func(ordinals []int) *projection { return t.newProjection(ordinals, nil) })
}

func (t *Table) newProjection(ordinals []int, members map[int][]string) *projection {
	p := &projection{ordinals: slices.Clone(ordinals)}
	for position, ordinal := range ordinals {
		if ordinal == table.Token {
			p.tokens = append(p.tokens, output{position: position})
			continue
		}
		switch out := (output{column: &t.columns[ordinal], ordinal: ordinal, position: position}); {
		case out.keyField >= 0:
			p.keys, p.keyFields = append(p.keys, out), max(p.keyFields, out.keyField+1)
		case out.stamp:
			p.stamps = append(p.stamps, out)
		case out.wildcard:
			out.picked = out.pick(members[ordinal])
			p.wildcards = append(p.wildcards, out)
		default:
			p.cells = append(p.cells, out)
		}
	}
	slices.SortFunc(p.cells, func(a, b output) int { return compareColumns(a.cell, b.cell) })
	p.read = t.readOf(p)
	return p
}

// manyCells is from how many of a family's columns it may pay to read it whole:
// HBase steps over the other cells anyway, and needs no filter for a witness.
const manyCells = 4

// readOf returns the cells to ask for, to get a projection of every row that exists.
// A family in single-cell storage has nothing worth leaving out.
func (t *Table) readOf(p *projection) store.Read {
	read := store.Read{Table: t.name}
	for _, family := range t.families {
		var wanted []store.Column
		mapped, whole := 0, false
		for ordinal := range t.columns {
			if t.columns[ordinal].cell.Family == family {
				mapped++
			}
		}
		for _, out := range slices.Concat(p.cells, p.wildcards, p.stamps) {
			switch {
			case out.cell.Family != family && out.cell.Family != "":
			case out.picked != nil:
				wanted = append(wanted, out.picked...)
			default:
				wanted, whole = append(wanted, out.cell), whole || out.wildcard || out.element != 0
			}
		}
		if whole || len(wanted) >= manyCells && 2*len(wanted) >= mapped {
			read.Families = append(read.Families, family)
			continue
		}
		slices.SortFunc(wanted, compareColumns)
		read.Columns, read.Witness = append(read.Columns, slices.Compact(wanted)...), append(read.Witness, family)
	}
	read.KeysOnly = read.Families == nil && read.Columns == nil && p.tokens == nil
	return read
}
