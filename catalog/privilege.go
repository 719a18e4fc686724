package catalog

import (
	"slices"
	"strings"
)

// Privilege is a set of things that may be done to an object. The bits are PostgreSQL's.
type Privilege uint16

// The privileges. References, Trigger and Execute can be named, but there is nothing that needs them.
const (
	Insert Privilege = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Execute
	Usage
	Create
	CreateTemporary
	Connect
)

// Both are in the order of the bits.
var privilegeNames = []string{"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "EXECUTE", "USAGE", "CREATE", "TEMPORARY", "CONNECT"}

const privilegeLetters = "arwdDxtXUCTc"

// ParsePrivilege reads a name in any letter case. It returns 0 for an unknown one.
func ParsePrivilege(name string) Privilege {
	if name = strings.ToUpper(name); name == "TEMP" {
		return CreateTemporary
	}
	if i := slices.Index(privilegeNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Each yields the privileges of the set, one at a time.
func (p Privilege) Each(yield func(one Privilege, name string) bool) {
	for i, name := range privilegeNames {
		if p&(1<<i) != 0 && !yield(1<<i, name) {
			return
		}
	}
}

// Class is a kind of object that has privileges, as messages call it.
type Class string

// The classes. Relations are tables and views of every kind.
const (
	Relations Class = "table"
	Sequences Class = "sequence"
	Schemas   Class = "schema"
	Servers   Class = "foreign server"
	Databases Class = "database"
)

// All is every privilege that an object of the class can have.
func (c Class) All() Privilege {
	switch c {
	case Relations:
		return Insert | Select | Update | Delete | Truncate | References | Trigger
	case Sequences:
		return Select | Update | Usage
	case Schemas:
		return Usage | Create
	case Databases:
		return Create | CreateTemporary | Connect
	}
	return Usage
}
