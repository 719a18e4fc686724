package catalog

import (
	"math/bits"
	"slices"

	"pghbase/internal/pgerr"
)

// Rights is what one role may do under one snapshot. A nil *Rights is the gateway
// itself, at work of its own, which may do anything.
type Rights struct {
	// Catalog is the snapshot.
	Catalog *Snapshot
	// Role has only its zero values if there is no such role, which then may do nothing.
	Role *Role
	// inherited has the roles whose privileges it has, itself first. Joined has all that it may become.
	inherited, joined []*Role
}

// Rights works out those of the role with an ID.
func (s *Snapshot) Rights(id uint32) *Rights {
	role := s.RoleByID(id)
	if role == nil {
		return &Rights{Catalog: s, Role: &Role{}}
	}
	return &Rights{s, role, s.reach(role, true), s.reach(role, false)}
}

// PublicRights are those that every role has.
func (s *Snapshot) PublicRights() *Rights {
	anyone := &Role{}
	return &Rights{Catalog: s, Role: anyone, inherited: []*Role{anyone}}
}

// reach lists a role and those that it is a member of, however indirectly.
func (s *Snapshot) reach(from *Role, inheriting bool) []*Role {
	found := []*Role{from}
	for i := 0; i < len(found); i++ {
		if inheriting && !found[i].Inherit {
			continue
		}
		groups := found[i].MemberOf
		if found[i].ID == FirstRole {
			groups = append(slices.Clip(groups), Membership{Role: DatabaseOwner})
		}
		for _, m := range groups {
			if !among(found, m.Role) {
				found = append(found, s.RoleByID(m.Role))
			}
		}
	}
	return found
}

func among(roles []*Role, id uint32) bool {
	return id != Public && slices.ContainsFunc(roles, func(r *Role) bool { return r.ID == id })
}

// Superuser reports whether no check applies.
func (r *Rights) Superuser() bool { return r == nil || r.Role.Superuser }

// Inherits reports whether the role has the privileges of another, and so owns what that owns.
func (r *Rights) Inherits(id uint32) bool { return r.Superuser() || among(r.inherited, id) }

// MayBecome reports whether the role may SET ROLE to another.
func (r *Rights) MayBecome(id uint32) bool { return r.Superuser() || r.IsMember(id) }

// IsMember is MayBecome without a superuser's exemption.
func (r *Rights) IsMember(id uint32) bool { return among(r.joined, id) }

// Administers reports whether the role may add and remove the members of another.
func (r *Rights) Administers(id uint32) bool {
	return r.Superuser() || slices.ContainsFunc(r.joined, func(role *Role) bool {
		i := role.Membership(id)
		return i >= 0 && role.MemberOf[i].Admin
	})
}

// Privileges returns those that the role has on an object, and those that it may pass on.
func (r *Rights) Privileges(g Guarded) (held, grantable Privilege) {
	all := g.Class.All()
	if r.Superuser() {
		return all, all
	}
	for _, grant := range g.Grants(g.Class) {
		if grant.Grantee == Public && r.inherited != nil || r.Inherits(grant.Grantee) {
			held, grantable = held|grant.Privileges, grantable|grant.Grantable
		}
	}
	if r.Inherits(g.Owner) {
		grantable = all
	}
	return held | r.blanket(g), grantable
}

// blanket is what pg_read_all_data and pg_write_all_data give. They cover what
// users have made, and so not pg_authid, which has the password verifiers.
func (r *Rights) blanket(g Guarded) (p Privilege) {
	reads, writes := r.Inherits(ReadAllData), r.Inherits(WriteAllData)
	if g.Class == Schemas && (reads || writes) {
		return Usage
	}
	if g.Table == nil || r.Catalog.Table(g.Table.Schema, g.Name) == nil {
		return 0
	}
	if reads {
		p |= Select
	}
	if writes {
		p |= Insert | Update | Delete
	}
	return p & g.Class.All()
}

// Has reports whether the role has any of some privileges on an object.
func (r *Rights) Has(g Guarded, anyOf Privilege) bool {
	held, _ := r.Privileges(g)
	return held&anyOf != 0
}

// Sees reports whether the role owns an object or has some privilege on it.
func (r *Rights) Sees(g Guarded) bool { return r.Inherits(g.Owner) || r.Has(g, g.Class.All()) }

// Need fails unless the role has any of some privileges on an object.
func (r *Rights) Need(g Guarded, anyOf Privilege) error {
	if r.Has(g, anyOf) {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", g.Object(), g.Name)
}

// NeedOwner fails unless the role owns an object.
func (r *Rights) NeedOwner(g Guarded) error {
	if r.Inherits(g.Owner) {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", g.Object(), g.Name)
}

// NeedSchema fails unless the role has a privilege on a schema. It passes one that
// is not stored, and the session's own temporary one, which is the only one that it can name.
func (r *Rights) NeedSchema(name string, p Privilege) error {
	if r.Superuser() || !r.Catalog.HasSchema(name) || IsTemporary(name) {
		return nil
	}
	return r.Need(r.Catalog.Schema(name), p)
}

// NeedServer fails unless the role may reach whatever a foreign server can.
func (r *Rights) NeedServer(name string) error {
	if r.Superuser() {
		return nil
	}
	return r.Need(r.Catalog.Server(name), Usage)
}

// Grantor returns the role in whose name this one grants or revokes some
// privileges, and which of them that role may.
func (r *Rights) Grantor(g Guarded, wanted Privilege) (grantor uint32, may Privilege) {
	if r.Inherits(g.Owner) {
		return g.Owner, wanted
	}
	for _, role := range r.inherited {
		var its Privilege
		for _, grant := range g.ACL {
			if grant.Grantee == role.ID {
				its |= grant.Grantable & wanted
			}
		}
		if bits.OnesCount16(uint16(its)) > bits.OnesCount16(uint16(may)) {
			grantor, may = role.ID, its
		}
	}
	return grantor, may
}
