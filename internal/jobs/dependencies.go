package jobs

import (
	"cmp"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
)

// use is one table's need of another.
type use struct {
	user *catalog.Table
	// byDefault is the ID of the user's column whose default has the need, or 0 if the whole table has it.
	byDefault int
	id        uint32
	// columns has the IDs of those that are needed.
	columns []int
}

// uses lists what a definition needs. A sequence needs its owner.
func uses(def *catalog.Table) (all []use) {
	for _, c := range def.Columns {
		for _, id := range c.Sequences {
			all = append(all, use{user: def, byDefault: c.ID, id: id})
		}
	}
	if c := def.Counter; c != nil && c.Table != 0 {
		all = append(all, use{user: def, id: c.Table, columns: []int{c.Column}})
	}
	if def.Query == nil {
		return all
	}
	for _, id := range def.Query.Sequences {
		all = append(all, use{user: def, id: id})
	}
	for _, read := range def.Query.Reads {
		u := use{user: def, id: read.ID}
		for _, c := range read.Columns {
			if c.Used {
				u.columns = append(u.columns, c.ID)
			}
		}
		all = append(all, u)
	}
	return all
}

// demolition works out what goes with something that is dropped.
type demolition struct {
	*definition
	// usesOf has, for each table's ID, the needs of it, oldest user first.
	usesOf map[uint32][]use
	doomed map[uint32]*catalog.Table
	// casualties is what only CASCADE may drop.
	casualties []casualty
}

// casualty is a table or a default, and the name of what it depends on.
type casualty struct {
	table     *catalog.Table
	byDefault int
	on        string
}

func (d *definition) newDemolition(targets ...*catalog.Table) *demolition {
	m := &demolition{definition: d, usesOf: map[uint32][]use{}, doomed: map[uint32]*catalog.Table{}}
	for _, t := range slices.SortedFunc(d.All(), func(a, b *catalog.Table) int { return cmp.Compare(a.ID, b.ID) }) {
		for _, u := range uses(t) {
			m.usesOf[u.id] = append(m.usesOf[u.id], u)
		}
	}
	for _, t := range targets {
		m.doomed[t.ID] = t
	}
	return m
}

// add dooms a table that depends on something.
func (m *demolition) add(t *catalog.Table, on string) {
	if m.doomed[t.ID] == nil {
		m.doomed[t.ID] = t
		m.record(t, on)
	}
}

// record notes why a table is doomed, and adds what depends on it. An owned sequence goes without a word.
func (m *demolition) record(t *catalog.Table, on string) {
	if t.Counter == nil || t.Counter.Table == 0 {
		m.casualties = append(m.casualties, casualty{table: t, on: on})
	}
	m.follow(t, 0, m.describe(t))
}

// follow adds what depends on a table, or on its column with an ID other than 0.
func (m *demolition) follow(t *catalog.Table, column int, name string) {
	for _, u := range m.usesOf[t.ID] {
		switch {
		case column != 0 && !slices.Contains(u.columns, column):
		case u.byDefault != 0:
			m.casualties = append(m.casualties, casualty{u.user, u.byDefault, name})
		default:
			m.add(u.user, name)
		}
	}
}

// finish drops all that was found. First names one of the count things that the command named.
func (m *demolition) finish(first string, count int, cascade bool) error {
	m.casualties = slices.DeleteFunc(slices.Compact(m.casualties), func(c casualty) bool { return c.byDefault != 0 && m.doomed[c.table.ID] != nil })
	var reasons, losses []string
	for _, c := range m.casualties {
		name := m.describe(c.table)
		if c.byDefault != 0 {
			name = "default value for " + m.describeColumn(c.table, c.table.Columns[c.table.Ordinal(c.byDefault)])
		}
		reasons, losses = append(reasons, name+" depends on "+c.on), append(losses, "drop cascades to "+name)
	}
	switch {
	case len(losses) > 0 && !cascade:
		err := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", first)
		if count > 1 {
			err.Message = "cannot drop desired object(s) because other objects depend on them"
		}
		return err.WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	case len(losses) == 1:
		m.notices = append(m.notices, pgerr.Note(pgerr.New(pgerr.SuccessfulCompletion, "%s", losses[0])))
	case len(losses) > 1:
		m.notices = append(m.notices, pgerr.Note(pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(losses)).
			WithDetail("%s", strings.Join(losses, "\n"))))
	}
	m.demolish()
	return nil
}

func (m *demolition) demolish() {
	for _, c := range m.casualties {
		if c.byDefault != 0 {
			def := m.Table(c.table.Schema, c.table.Name).Clone()
			column := &def.Columns[def.Ordinal(c.byDefault)]
			column.Default, column.Sequences = "", nil
			m.PutTable(def)
		}
	}
	for _, t := range m.doomed {
		m.DropTable(t)
	}
}
