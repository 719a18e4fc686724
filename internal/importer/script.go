package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/function"
)

// Database is a catalog, with what only higher layers can say of it. The SQL that it
// prints has today's names, each with its schema, and no IDs.
type Database interface {
	ViewQuery(*catalog.Table) string
	Expression(t *catalog.Table, sql string) string
	Default(catalog.Column) string
	IndexDefinition(*catalog.Index) string
	// Position is a sequence's latest value, or its next if that is not called yet.
	Position(*catalog.Table) (value int64, called bool, err error)
}

// Step is one statement of a script.
type Step struct {
	SQL string
	// Rows, for a COPY FROM, is the query that gives its rows.
	Rows string
}

// script collects the steps that make a database again.
type script struct {
	*catalog.Snapshot
	db Database
	// tables leaves out temporary ones. Each view comes after what it reads.
	tables []*catalog.Table
	byID   map[uint32]*catalog.Table
	steps  []Step
}

// Script returns the steps by which the first role turns an empty database into a copy of
// this one. They need pghbase.restoring on, and an empty search path. All are one transaction
// but the indexes of foreign tables, which are never built inside one.
func Script(snapshot *catalog.Snapshot, db Database) ([]Step, error) {
	s := &script{Snapshot: snapshot, db: db, byID: map[uint32]*catalog.Table{}}
	if err := s.orderTables(); err != nil {
		return nil, err
	}
	s.add("BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE")
	s.createRoles()
	s.createSchemas()
	s.createTables()
	if err := s.placeSequences(); err != nil {
		return nil, err
	}
	s.fillTables()
	s.createIndexes(false)
	s.commentOnAll()
	s.grantAll()
	s.finishRoles()
	s.add("COMMIT")
	s.createIndexes(true)
	return s.steps, nil
}

func (s *script) add(format string, args ...any) {
	s.steps = append(s.steps, Step{SQL: strings.TrimSuffix(fmt.Sprintf(format, args...), ";") + ";"})
}

var quote = function.QuoteIdentifier

// object names a table with its kind, as ALTER and COMMENT do.
func object(t *catalog.Table) string { return strings.ToUpper(t.Object()) + " " + qualified(t) }

func (s *script) schemas() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Schemas)), catalog.IsTemporary)
}

func (s *script) createSchemas() {
	if public := s.Schemas["public"]; public == nil || public.ID != catalog.PublicSchema {
		s.add("DROP SCHEMA public")
	}
	for _, name := range s.schemas() {
		if name != "public" || s.Schemas[name].ID != catalog.PublicSchema {
			s.add("CREATE SCHEMA %s", quote(name))
		} else {
			s.add("COMMENT ON SCHEMA public IS NULL")
		}
	}
}

func (s *script) comment(on, text string) {
	if text != "" {
		s.add("COMMENT ON %s IS %s", on, literal(text))
	}
}

// commentOnAll leaves out roles and indexes, which get theirs as they are made.
func (s *script) commentOnAll() {
	s.comment("DATABASE "+catalog.DatabaseName, s.Fixtures[catalog.DatabaseName].Comment)
	for _, name := range catalog.ServerNames {
		s.comment("SERVER "+name, s.Fixtures[name].Comment)
	}
	for _, name := range s.schemas() {
		s.comment("SCHEMA "+quote(name), s.Schemas[name].Comment)
	}
	for _, t := range s.tables {
		s.comment(object(t), t.Comment)
		for _, c := range t.Columns {
			s.comment("COLUMN "+qualified(t)+"."+quote(c.Name), c.Comment)
		}
		for _, c := range t.Checks {
			s.commentOnConstraint(t, c.Name, c.Comment)
		}
		s.commentOnConstraint(t, t.KeyConstraint(), t.KeyComment)
		s.commentOnIndex(t, t.KeyConstraint(), t.KeyIndexComment)
	}
}

func (s *script) commentOnConstraint(t *catalog.Table, name, text string) {
	s.comment("CONSTRAINT "+quote(name)+" ON "+qualified(t), text)
}

func (s *script) commentOnIndex(t *catalog.Table, name, text string) {
	s.comment("INDEX "+quote(t.Schema)+"."+quote(name), text)
}

// createIndexes adds unique constraints too, since CREATE TABLE would merge those that are alike.
func (s *script) createIndexes(foreign bool) {
	for _, t := range s.tables {
		if t.Foreign() != foreign {
			continue
		}
		for _, index := range finished(t.Indexes) {
			if index.Constraint {
				s.add("ALTER %s ADD CONSTRAINT %s %s", object(t), quote(index.Name), uniqueClause(index))
			} else {
				s.add("%s", s.db.IndexDefinition(index))
			}
			s.commentOnIndex(t, index.Name, index.Comment)
			s.commentOnConstraint(t, index.Name, index.ConstraintComment)
		}
	}
}

// finished leaves out the indexes that are being built or dropped.
func finished(indexes []*catalog.Index) []*catalog.Index {
	kept := slices.DeleteFunc(slices.Clone(indexes), func(i *catalog.Index) bool { return i.State != catalog.Readable })
	slices.SortFunc(kept, func(a, b *catalog.Index) int { return cmp.Compare(a.Name, b.Name) })
	return kept
}
