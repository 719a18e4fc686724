package importer

import (
	"fmt"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
)

// orderTables keeps to the order of creation, unless CREATE OR REPLACE has made a view read a younger one.
func (s *script) orderTables() error {
	var all []*catalog.Table
	for _, g := range s.AllGuarded() {
		if t := g.Table; t != nil && !catalog.IsTemporary(t.Schema) {
			all, s.byID[t.ID] = append(all, t), t
		}
	}
	placed := map[uint32]bool{} // false while what a view reads is being placed
	var place func(t *catalog.Table) error
	place = func(t *catalog.Table) error {
		if done, met := placed[t.ID]; done {
			return nil
		} else if met {
			return pgerr.New(pgerr.InvalidObjectDefinition, "view %s reads itself, so it cannot be made again", qualified(t)).WithHint("Replace or drop it.")
		}
		placed[t.ID] = false
		for _, read := range s.reads(t) {
			if err := place(read); err != nil {
				return err
			}
		}
		placed[t.ID], s.tables = true, append(s.tables, t)
		return nil
	}
	for _, t := range all {
		if err := place(t); err != nil {
			return err
		}
	}
	return nil
}

// reads leaves out system relations.
func (s *script) reads(t *catalog.Table) (tables []*catalog.Table) {
	if t.Query == nil {
		return nil
	}
	for _, read := range t.Query.Reads {
		if other := s.byID[read.ID]; other != nil {
			tables = append(tables, other)
		}
	}
	return tables
}

// createTables adds defaults last, since one may name any relation, such as the sequence of a younger table.
func (s *script) createTables() {
	for _, t := range s.tables {
		if t.Query == nil && (t.Counter == nil || !t.Counter.Identity) {
			s.add("%s", DDL(s.bare(t), s.firstRule))
		}
	}
	for _, t := range s.tables {
		if t.Query != nil {
			s.add("%s", ViewDDL(t, s.db.ViewQuery(t)))
		}
	}
	for _, t := range s.tables {
		for _, c := range t.Columns {
			if c.Default != "" && c.Identity == "" {
				s.add("ALTER %s ALTER COLUMN %s SET DEFAULT (%s)", object(t), quote(c.Name), s.db.Default(c))
			}
		}
	}
}

// bare leaves out what is added later.
func (s *script) bare(t *catalog.Table) *catalog.Table {
	bare := t.Clone()
	bare.Indexes = nil
	for i := range bare.Columns {
		if c := &bare.Columns[i]; c.Identity == "" {
			c.Default, c.Sequences = "", nil
		}
	}
	for i, check := range bare.Checks {
		bare.Checks[i].SQL = s.db.Expression(t, check.SQL)
	}
	return bare
}

// retyped reports whether the sequence of an identity column has been given another type than the column's.
func (s *script) retyped(c *catalog.Counter) bool {
	owner := s.byID[c.Table]
	return c.Identity && owner.Columns[owner.Ordinal(c.Column)].Type.OID != c.Type
}

// firstRule finds a sequence. One that is retyped starts with bounds that suit any column.
func (s *script) firstRule(id uint32) *catalog.Table {
	sequence := s.byID[id].Clone()
	if c := sequence.Counter; s.retyped(c) {
		c.Min, c.Start, c.Max = 1, 1, 2
	}
	return sequence
}

func (s *script) placeSequences() error {
	for _, t := range s.tables {
		c := t.Counter
		if c == nil {
			continue
		}
		if owner := s.byID[c.Table]; s.retyped(c) {
			s.add("ALTER %s AS %s %s RESTART", object(t), c.Type.Type(), counterClauses(c))
		} else if owner != nil && !c.Identity {
			s.add("ALTER %s OWNED BY %s.%s", object(t), qualified(owner), quote(owner.Columns[owner.Ordinal(c.Column)].Name))
		}
		value, called, err := s.db.Position(t)
		if err != nil {
			return err
		}
		s.add("SELECT setval(%s, '%d', %t)", literal(qualified(t)), value, called)
	}
	return nil
}

func (s *script) fillTables() {
	for _, t := range s.tables {
		switch {
		case t.Kind != catalog.Owned || t.Query != nil && t.Query.Unpopulated:
		case t.Name == catalog.LoadsTable && t.Query == nil && t.Named("relation") == 0 && t.Named("storage") == 1:
			s.fillLoads(t)
		default:
			s.fill(t, "*")
		}
	}
}

func (s *script) fill(t *catalog.Table, columns string) {
	s.steps = append(s.steps, Step{"COPY " + qualified(t) + " FROM stdin;", "SELECT " + columns + " FROM " + qualified(t)})
}

// fillLoads carries over the loader's record, which knows a table by its ID and its storage. Both
// will be new, and may be what others' were, so rows wait under a negative ID until they get theirs.
// Those that are left concern a table that was dropped or truncated.
func (s *script) fillLoads(loads *catalog.Table) {
	columns := []string{"-relation"}
	for _, c := range loads.Columns[1:] {
		columns = append(columns, quote(c.Name))
	}
	s.fill(loads, strings.Join(columns, ", "))
	var targets []string
	for _, t := range s.Tables(loads.Schema) {
		if slices.Contains([]catalog.Kind{catalog.Owned, catalog.Mapped}, t.Kind) {
			targets = append(targets, fmt.Sprintf("(-%d, %d, %s)", t.ID, t.Storage, literal(qualified(t))))
		}
	}
	s.add(`UPDATE %s l SET relation = c.oid::bigint, storage = CASE l.storage WHEN 0 THEN 0 ELSE c.relfilenode::bigint END
  FROM (VALUES %s) was (relation, storage, name) JOIN pg_class c ON c.oid = to_regclass(was.name)::oid
  WHERE l.relation = was.relation AND l.storage IN (0, was.storage)`, qualified(loads), strings.Join(targets, ",\n    "))
	s.add("DELETE FROM %s WHERE relation < 0", qualified(loads))
}
