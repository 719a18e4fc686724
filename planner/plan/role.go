package plan

import (
	"pghbase/catalog"
	"pghbase/internal/types"
)

// Roles are named here, and looked up when a command runs.

// PublicName stands for every role. No role can have this name.
const PublicName = "public"

// DefineRole is CREATE ROLE, or ALTER ROLE with attributes. What is nil stays as it is.
type DefineRole struct {
	Name                                  string
	Create                                bool
	Superuser, Login, Inherit, CreateRole *bool
	ConnectionLimit                       *int
	// Verifier is empty to remove the password.
	Verifier   *string
	ValidUntil *types.Datum
	// Memberships are granted once the role exists.
	Memberships []*GrantRole
}

// RenameRole is ALTER ROLE ... RENAME.
type RenameRole struct{ Name, To string }

// DropRole is DROP ROLE.
type DropRole struct {
	Names    []string
	IfExists bool
}

// RoleSetting is ALTER ROLE ... SET or RESET. RESET ALL has no name. The session,
// which knows the parameters, turns the values into one before the command runs.
type RoleSetting struct {
	Role string
	Setting
}

// GrantRole adds members to roles, or removes them.
type GrantRole struct {
	Roles, Members []string
	Revoke         bool
	// Admin is WITH ADMIN OPTION, or ADMIN OPTION FOR.
	Admin bool
}

// Objects names things of one class. Tables of any kind have Relations, unless they must be sequences.
type Objects struct {
	Class catalog.Class
	// IDs are those of tables; Names, of anything else.
	IDs   []uint32
	Names []string
	// InSchemas stands for all of the class that are in them.
	InSchemas []string
}

// Grant is GRANT or REVOKE of privileges.
type Grant struct {
	Objects
	// Privileges is 0 for ALL.
	Privileges      catalog.Privilege
	Grantees        []string
	Revoke, Cascade bool
	// Option is WITH GRANT OPTION, or GRANT OPTION FOR.
	Option bool
}

// DefaultPrivileges is a Grant on what some roles create from now on: anywhere, or InSchemas.
type DefaultPrivileges struct {
	Grant
	Creators []string
}

// ChangeOwner is ALTER ... OWNER TO.
type ChangeOwner struct {
	Objects
	To string
}

// ReassignOwned is REASSIGN OWNED.
type ReassignOwned struct {
	From []string
	To   string
}

// DropOwned is DROP OWNED.
type DropOwned struct {
	Roles   []string
	Cascade bool
}
