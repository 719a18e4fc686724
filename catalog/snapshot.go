package catalog

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Snapshot is one version of the catalog. Nothing in it ever changes.
type Snapshot struct {
	epoch int64
	log   changeLog
	contents
}

// contents is what is stored.
type contents struct {
	Schemas map[string]*schema
	Roles   map[string]*Role
	// Fixtures has the database and the foreign servers, by name.
	Fixtures map[string]*Fixture
}

type schema struct {
	ID     uint32
	Tables map[string]*Table `json:"-"`
	Access
	Comment string `json:",omitempty"`
	// Gateway serves the session that a temporary schema belongs to.
	Gateway uint64 `json:",omitempty"`
}

// PublicSchema is the ID of the schema that every catalog starts with.
const PublicSchema = 2200

// initial is the catalog before its first change.
func initial() *Snapshot {
	public := Access{DatabaseOwner, ACL{{DatabaseOwner, DatabaseOwner, Usage | Create, 0}, {Public, DatabaseOwner, Usage, 0}}}
	return &Snapshot{contents: contents{
		Schemas:  map[string]*schema{"public": {ID: PublicSchema, Tables: map[string]*Table{}, Access: public, Comment: "standard public schema"}},
		Roles:    predefinedRoles(),
		Fixtures: initialFixtures(),
	}}
}

// Epoch counts the commits that made the snapshot. In a draft it does not count the draft's own.
func (s *Snapshot) Epoch() int64 { return s.epoch }

// HasSchema reports whether a schema exists.
func (s *Snapshot) HasSchema(name string) bool { return s.Schemas[name] != nil }

// Table returns a table, or nil.
func (s *Snapshot) Table(schema, name string) *Table {
	if !s.HasSchema(schema) {
		return nil
	}
	return s.Schemas[schema].Tables[name]
}

// Tables lists the tables of a schema that exists, oldest first.
func (s *Snapshot) Tables(schema string) []*Table {
	return slices.SortedFunc(maps.Values(s.Schemas[schema].Tables), func(a, b *Table) int {
		return cmp.Compare(a.ID, b.ID)
	})
}

// All yields every table, in no set order.
func (s *Snapshot) All() iter.Seq[*Table] {
	return func(yield func(*Table) bool) {
		for _, schema := range s.Schemas {
			for _, t := range schema.Tables {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// TemporarySchemas yields each one's name and gateway.
func (s *Snapshot) TemporarySchemas() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		for name, schema := range s.Schemas {
			if IsTemporary(name) && !yield(name, schema.Gateway) {
				return
			}
		}
	}
}

// ByID returns a table, or nil. It looks through them all.
func (s *Snapshot) ByID(id uint32) *Table {
	for t := range s.All() {
		if t.ID == id {
			return t
		}
	}
	return nil
}

// HasRoles reports whether anyone can log in.
func (s *Snapshot) HasRoles() bool { return s.RoleByID(FirstRole) != nil }

// With returns the snapshot that changes would lead to, and stores nothing.
func (s *Snapshot) With(changes ...Change) (*Snapshot, error) {
	d := s.draft()
	for _, change := range changes {
		if err := change(d); err != nil {
			return nil, err
		}
	}
	return &d.Snapshot, nil
}

func (s *Snapshot) draft() *Draft {
	d := &Draft{Snapshot{s.epoch, s.log, contents{maps.Clone(s.Schemas), maps.Clone(s.Roles), maps.Clone(s.Fixtures)}}}
	for name, old := range d.Schemas {
		d.Schemas[name] = new(*old)
		d.Schemas[name].Tables = maps.Clone(old.Tables)
	}
	return d
}

// Draft is a snapshot in the making. Its methods check nothing: a Change looks first.
type Draft struct{ Snapshot }

// AddSchema adds an empty schema. The gateway is 0 unless it is a temporary one.
func (d *Draft) AddSchema(name string, id uint32, gateway uint64) {
	d.Schemas[name] = &schema{ID: id, Tables: map[string]*Table{}, Gateway: gateway}
}

// DropSchema removes a schema with its tables.
func (d *Draft) DropSchema(name string) { delete(d.Schemas, name) }

// PutTable adds a table that has its ID, or replaces the one of its name.
func (d *Draft) PutTable(t *Table) { d.Schemas[t.Schema].Tables[t.Name] = t }

// DropTable removes a table.
func (d *Draft) DropTable(t *Table) { delete(d.Schemas[t.Schema].Tables, t.Name) }
