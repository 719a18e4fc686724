package catalog

import (
	"cmp"
	"maps"
	"slices"

	"pghbase/internal/types"
)

// The IDs of the roles that every catalog has, which are PostgreSQL's.
const (
	// Public stands for every role in a Grant. No role has this ID.
	Public uint32 = 0
	// FirstRole is the superuser that the first start creates. It owns what is built in.
	FirstRole uint32 = 10
	// DatabaseOwner owns the schema public. Its one member is the first role.
	DatabaseOwner uint32 = 6171
	// ReadAllData may use every schema and read every table, view and sequence.
	ReadAllData uint32 = 6181
	// WriteAllData may use every schema, and insert, update and delete everywhere.
	WriteAllData uint32 = 6182
	// ReadAllStats may see every role's statements.
	ReadAllStats uint32 = 3375
	// Monitor is a member of ReadAllStats.
	Monitor uint32 = 3373
	// SignalBackend may cancel the statements, and end the sessions, of all but superusers.
	SignalBackend uint32 = 4200
)

// NoLimit is the ConnectionLimit of a role that has none.
const NoLimit = -1

// Role is a user or a group. It does not change once it is in a catalog.
type Role struct {
	ID                                    uint32
	Name                                  string
	Superuser, Login, Inherit, CreateRole bool
	// ConnectionLimit is the most sessions that the role may have on one gateway.
	ConnectionLimit int
	// Verifier checks a password. It has PostgreSQL's form, "SCRAM-SHA-256$...", or is empty.
	Verifier string
	// ValidUntil is the Timestamptz at which the password stops working, or nil.
	ValidUntil *types.Datum `json:",omitempty"`
	MemberOf   []Membership `json:",omitempty"`
	// Settings are what the role's sessions start with.
	Settings []Setting `json:",omitempty"`
	Comment  string    `json:",omitempty"`
	// Defaults are the privileges on what the role creates.
	Defaults []DefaultACL `json:",omitempty"`
}

// Membership is a role's place in another.
type Membership struct {
	Role, Grantor uint32
	// Admin lets the member add and remove others.
	Admin bool `json:",omitempty"`
}

// Setting is a value for a session's parameter.
type Setting struct{ Name, Value string }

// DefaultACL is what ALTER DEFAULT PRIVILEGES stores for one class of new objects.
type DefaultACL struct {
	Class Class
	// Schema is an ID. With 0 the ACL replaces the built-in one, and otherwise adds to it.
	Schema uint32 `json:",omitempty"`
	ACL    ACL
}

// NewRole returns a role with the attributes that CREATE ROLE gives by default.
func NewRole(id uint32, name string) *Role {
	return &Role{ID: id, Name: name, Inherit: true, ConnectionLimit: NoLimit}
}

func predefinedRoles() map[string]*Role {
	roles := map[string]*Role{}
	for id, name := range map[uint32]string{
		DatabaseOwner: "pg_database_owner", ReadAllData: "pg_read_all_data", WriteAllData: "pg_write_all_data",
		ReadAllStats: "pg_read_all_stats", Monitor: "pg_monitor", SignalBackend: "pg_signal_backend",
	} {
		roles[name] = NewRole(id, name)
	}
	roles["pg_monitor"].MemberOf = []Membership{{Role: ReadAllStats, Grantor: FirstRole}}
	return roles
}

// Clone returns a copy to edit. The ACLs in its Defaults are still shared.
func (r *Role) Clone() *Role {
	c := *r
	c.MemberOf, c.Settings, c.Defaults = slices.Clone(r.MemberOf), slices.Clone(r.Settings), slices.Clone(r.Defaults)
	return &c
}

// Membership returns the place in MemberOf of the role with an ID, or -1.
func (r *Role) Membership(id uint32) int {
	return slices.IndexFunc(r.MemberOf, func(m Membership) bool { return m.Role == id })
}

// Default returns the place in Defaults of a class and a schema, or -1.
func (r *Role) Default(class Class, schema uint32) int {
	return slices.IndexFunc(r.Defaults, func(d DefaultACL) bool { return d.Class == class && d.Schema == schema })
}

// NewAccess is that of an object which the role creates in the schema with an ID, or in none.
func (r *Role) NewAccess(class Class, schema uint32) Access {
	a := Access{Owner: r.ID}
	if i := r.Default(class, 0); i >= 0 {
		a.ACL = r.Defaults[i].ACL
	}
	if i := r.Default(class, schema); i >= 0 && schema != 0 {
		a.ACL = a.Grants(class).With(r.Defaults[i].ACL...)
	}
	return a
}

// Role returns a role, or nil.
func (s *Snapshot) Role(name string) *Role { return s.Roles[name] }

// RoleByID returns a role, or nil. It looks through them all.
func (s *Snapshot) RoleByID(id uint32) *Role {
	for _, r := range s.Roles {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// AllRoles lists the roles, oldest first.
func (s *Snapshot) AllRoles() []*Role {
	return slices.SortedFunc(maps.Values(s.Roles), func(a, b *Role) int { return cmp.Compare(a.ID, b.ID) })
}

// PutRole adds a role, or replaces the one of its name.
func (d *Draft) PutRole(r *Role) { d.Roles[r.Name] = r }

// DropRole removes a role.
func (d *Draft) DropRole(r *Role) { delete(d.Roles, r.Name) }
