package catalog

import "slices"

// Grant is the privileges that one role has given another, or Public.
type Grant struct {
	Grantee, Grantor uint32
	Privileges       Privilege
	// Grantable has those of them that the grantee may pass on.
	Grantable Privilege `json:",omitempty"`
}

// Letters spells the privileges as an aclitem does, such as "ar*w".
func (g Grant) Letters() string {
	var letters []byte
	for i := range len(privilegeLetters) {
		if g.Privileges&(1<<i) != 0 {
			letters = append(letters, privilegeLetters[i])
		}
		if g.Grantable&(1<<i) != 0 {
			letters = append(letters, '*')
		}
	}
	return string(letters)
}

// ACL has at most one Grant for each grantee and grantor. Its methods return new lists, never nil.
type ACL []Grant

func (acl ACL) find(g Grant) int {
	return slices.IndexFunc(acl, func(h Grant) bool { return h.Grantee == g.Grantee && h.Grantor == g.Grantor })
}

// With adds grants.
func (acl ACL) With(grants ...Grant) ACL {
	next := append(ACL{}, acl...)
	for _, g := range grants {
		if i := next.find(g); i >= 0 {
			next[i].Privileges, next[i].Grantable = next[i].Privileges|g.Privileges, next[i].Grantable|g.Grantable
		} else if g.Privileges != 0 {
			next = append(next, g)
		}
	}
	return next
}

// Without takes away what a grant lists. A privilege takes the right to pass it on with it.
func (acl ACL) Without(g Grant) ACL {
	next := acl.With()
	if i := next.find(g); i >= 0 {
		next[i].Privileges &^= g.Privileges
		next[i].Grantable &^= g.Privileges | g.Grantable
	}
	return ACL{}.With(next...)
}

// Founded keeps what comes from the owner, through roles that may pass it on.
func (acl ACL) Founded(owner uint32) ACL {
	may := map[uint32]Privilege{owner: ^Privilege(0)}
	for grew := true; grew; {
		grew = false
		for _, g := range acl {
			if more := g.Grantable & may[g.Grantor] &^ may[g.Grantee]; more != 0 {
				may[g.Grantee], grew = may[g.Grantee]|more, true
			}
		}
	}
	next := acl.With()
	for i, g := range next {
		next[i].Privileges, next[i].Grantable = g.Privileges&may[g.Grantor], g.Grantable&may[g.Grantor]
	}
	return ACL{}.With(next...)
}

// Names reports whether a role gives or gets anything.
func (acl ACL) Names(role uint32) bool {
	return slices.ContainsFunc(acl, func(g Grant) bool { return g.Grantee == role || g.Grantor == role })
}

// Access says who may do what to an object. The zero value admits superusers only.
type Access struct {
	Owner uint32
	// ACL is nil until the first GRANT or REVOKE: see Grants.
	ACL ACL `json:",omitzero"`
}

// Grants is the ACL, or if that is nil, the one that objects of a class start with.
func (a Access) Grants(class Class) ACL {
	owners := Grant{Grantee: a.Owner, Grantor: a.Owner, Privileges: class.All()}
	switch {
	case a.ACL != nil || a.Owner == Public:
		return a.ACL
	case class == Databases:
		return ACL{{Grantee: Public, Grantor: a.Owner, Privileges: CreateTemporary | Connect}, owners}
	}
	return ACL{owners}
}

// Transferred puts a new owner in the old one's place, in the ACL too.
func (a Access) Transferred(owner uint32) Access {
	if a.ACL == nil {
		return Access{Owner: owner}
	}
	acl := a.ACL.With()
	for i := range acl {
		for _, role := range []*uint32{&acl[i].Grantee, &acl[i].Grantor} {
			if *role == a.Owner {
				*role = owner
			}
		}
	}
	return Access{owner, ACL{}.With(acl...)}
}

func (a Access) equal(b Access) bool {
	return a.Owner == b.Owner && slices.Equal(a.ACL, b.ACL) && (a.ACL == nil) == (b.ACL == nil)
}

// ReadableByAll is the Access of a system view.
func ReadableByAll() Access {
	return Access{FirstRole, Access{Owner: FirstRole}.Grants(Relations).With(Grant{Grantee: Public, Grantor: FirstRole, Privileges: Select})}
}
