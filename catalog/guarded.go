package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// DatabaseName is the name of the one database.
const DatabaseName = "pghbase"

// Guarded is anything that has an owner and privileges.
type Guarded struct {
	Class Class
	Name  string
	Access
	// Table is set for Relations and Sequences.
	Table *Table
}

// Object is what messages call the kind of thing.
func (g Guarded) Object() string {
	if g.Table != nil {
		return g.Table.Object()
	}
	return string(g.Class)
}

// Guarded returns the table as something with privileges.
func (t *Table) Guarded() Guarded {
	if t.Kind == Sequence {
		return Guarded{Sequences, t.Name, t.Access, t}
	}
	return Guarded{Relations, t.Name, t.Access, t}
}

// Schema returns a schema's owner and privileges. One that does not exist admits superusers only.
func (s *Snapshot) Schema(name string) Guarded {
	g := Guarded{Class: Schemas, Name: name}
	if schema := s.Schemas[name]; schema != nil {
		g.Access = schema.Access
	}
	return g
}

// Database returns the database's owner and privileges.
func (s *Snapshot) Database() Guarded { return s.fixture(Databases, DatabaseName) }

// Server returns the owner and privileges of a foreign server. It has no owner if it does not exist.
func (s *Snapshot) Server(name string) Guarded { return s.fixture(Servers, name) }

func (s *Snapshot) fixture(class Class, name string) Guarded {
	g := Guarded{Class: class, Name: name}
	if a := s.Fixtures[name]; a != nil && (name == DatabaseName) == (class == Databases) {
		g.Access = a.Access
	}
	return g
}

// ServerNames lists the foreign servers.
var ServerNames = []string{string(File), string(Mapped), "phoenix"}

// Fixture is what is stored of the database or of a foreign server.
type Fixture struct {
	Access
	Comment string `json:",omitempty"`
}

func initialFixtures() map[string]*Fixture {
	fixtures := map[string]*Fixture{DatabaseName: {Access: Access{Owner: FirstRole}}}
	for _, name := range ServerNames {
		fixtures[name] = &Fixture{Access: Access{Owner: FirstRole}}
	}
	return fixtures
}

// AllGuarded lists the database, the servers, the schemas, and then the tables, oldest first.
func (s *Snapshot) AllGuarded() []Guarded {
	all := []Guarded{s.Database()}
	for _, name := range ServerNames {
		all = append(all, s.Server(name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Schemas)) {
		all = append(all, s.Schema(name))
	}
	for _, t := range slices.SortedFunc(s.All(), func(a, b *Table) int { return cmp.Compare(a.ID, b.ID) }) {
		all = append(all, t.Guarded())
	}
	return all
}

// SetAccess replaces the owner and privileges of something that exists.
func (d *Draft) SetAccess(g Guarded, a Access) {
	switch {
	case g.Access.equal(a):
	case g.Table != nil:
		def := d.Table(g.Table.Schema, g.Name).Clone()
		def.Access = a
		d.PutTable(def)
	case g.Class == Schemas:
		d.Schemas[g.Name].Access = a
	default:
		d.Fixtures[g.Name] = &Fixture{a, d.Fixtures[g.Name].Comment}
	}
}
