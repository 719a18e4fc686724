package jobs

import (
	"cmp"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// NoRole is the error for a name that no role has.
func NoRole(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, "role %q does not exist", name)
}

func denied(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, format, args...)
}

func (d *definition) warn(code pgerr.Code, format string, args ...any) {
	d.notices = append(d.notices, pgerr.Warning(pgerr.New(code, format, args...)))
}

// role returns a clone.
func (d *definition) role(name string) (*catalog.Role, error) {
	if role := d.Role(name); role != nil {
		return role.Clone(), nil
	}
	return nil, NoRole(name)
}

func reserved(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerr.New(pgerr.ReservedName, "role name %q is reserved", name).WithDetail(`Role names starting with "pg_" are reserved.`)
	}
	return nil
}

// freeRoleName fails unless a new role may have a name.
func (d *definition) freeRoleName(name string) error {
	if d.Role(name) != nil && reserved(name) == nil {
		return pgerr.New(pgerr.DuplicateObject, "role %q already exists", name)
	}
	return reserved(name)
}

// manages fails unless the user may create, alter, rename or drop a role that is, or is not, a superuser.
func (d *definition) manages(verb string, superuser bool) error {
	switch {
	case d.rights.Superuser():
	case superuser:
		return denied("must be superuser to %s superusers", verb)
	case !d.rights.Role.CreateRole:
		return denied("permission denied to %s role", verb)
	}
	return nil
}

func (d *definition) defineRole(c *plan.DefineRole) error {
	role, err := d.toDefine(c)
	if err != nil {
		return err
	}
	assign(&role.Superuser, c.Superuser)
	assign(&role.Login, c.Login)
	assign(&role.Inherit, c.Inherit)
	assign(&role.CreateRole, c.CreateRole)
	assign(&role.ConnectionLimit, c.ConnectionLimit)
	assign(&role.Verifier, c.Verifier)
	if c.ValidUntil != nil {
		role.ValidUntil = c.ValidUntil
	}
	if role.ID == catalog.FirstRole && !role.Superuser {
		return pgerr.Unsupported("taking SUPERUSER from the first role")
	}
	d.PutRole(role)
	for _, membership := range c.Memberships {
		if err := d.grantRoles(membership); err != nil {
			return err
		}
	}
	return nil
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// toDefine returns the role to edit, if the user may.
func (d *definition) toDefine(c *plan.DefineRole) (*catalog.Role, error) {
	if c.Create {
		if err := d.manages("create", c.Superuser != nil && *c.Superuser); err != nil {
			return nil, err
		}
		if err := d.freeRoleName(c.Name); err != nil {
			return nil, err
		}
		return catalog.NewRole(d.newID(), c.Name), nil
	}
	role, err := d.toAlter(c.Name)
	if err != nil {
		return nil, err
	}
	attributes := c.Superuser != nil || c.Login != nil || c.Inherit != nil || c.CreateRole != nil || c.ConnectionLimit != nil || c.ValidUntil != nil
	// Anyone may change their own password, and memberships have their own rules.
	if !attributes && (role.ID == d.actor() || c.Verifier == nil && c.Memberships != nil) {
		return role, nil
	}
	return role, d.manages("alter", role.Superuser || c.Superuser != nil)
}

func (d *definition) toAlter(name string) (*catalog.Role, error) {
	if err := reserved(name); err != nil {
		return nil, err
	}
	return d.role(name)
}

func (d *definition) renameRole(c *plan.RenameRole) error {
	role, err := d.toAlter(c.Name)
	switch {
	case err != nil:
		return err
	case slices.Contains(d.user.inUse, role.ID):
		return pgerr.New(pgerr.FeatureNotSupported, "current user cannot be renamed")
	case role.ID == catalog.FirstRole:
		return pgerr.Unsupported("renaming the first role")
	}
	if err := cmp.Or(d.freeRoleName(c.To), d.manages("rename", role.Superuser)); err != nil {
		return err
	}
	d.DropRole(role)
	role.Name = c.To
	d.PutRole(role)
	return nil
}

// maxRoleSettings bounds what every gateway holds of one role.
const maxRoleSettings = 100

func (d *definition) setForRole(c *plan.RoleSetting) error {
	role, err := d.toAlter(c.Role)
	if err == nil && role.ID != d.actor() {
		err = d.manages("alter", role.Superuser)
	}
	if err != nil {
		return err
	}
	switch i := slices.IndexFunc(role.Settings, func(s catalog.Setting) bool { return s.Name == c.Name }); {
	case c.Values == nil:
		role.Settings = slices.DeleteFunc(role.Settings, func(s catalog.Setting) bool { return c.Name == "" || s.Name == c.Name })
	case i >= 0:
		role.Settings[i].Value = c.Values[0]
	case len(role.Settings) == maxRoleSettings:
		return pgerr.New(pgerr.ProgramLimitExceeded, "a role cannot have more than %d settings", maxRoleSettings)
	default:
		role.Settings = append(role.Settings, catalog.Setting{Name: c.Name, Value: c.Values[0]})
	}
	d.PutRole(role)
	return nil
}

func (d *definition) dropRoles(c *plan.DropRole) error {
	if err := d.manages("drop", false); err != nil {
		return err
	}
	for _, name := range c.Names {
		var err error
		if role := d.Role(name); role == nil {
			err = d.skip(c.IfExists, NoRole(name), pgerr.SuccessfulCompletion)
		} else {
			err = d.dropRole(role)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *definition) dropRole(role *catalog.Role) error {
	if slices.Contains(d.user.inUse, role.ID) {
		return pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped")
	}
	if err := cmp.Or(d.manages("drop", role.Superuser), builtIn(role, "drop role %s because it is")); err != nil {
		return err
	}
	if reasons := d.dependentsOf(role); reasons != nil {
		return pgerr.New(pgerr.DependentObjectsStillExist, "role %q cannot be dropped because some objects depend on it", role.Name).
			WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use REASSIGN OWNED and DROP OWNED first.")
	}
	d.DropRole(role)
	for _, member := range d.AllRoles() {
		if i := member.Membership(role.ID); i >= 0 {
			member = member.Clone()
			member.MemberOf = slices.Delete(member.MemberOf, i, i+1)
			d.PutRole(member)
		}
	}
	return nil
}

// builtIn refuses to do something to a role that every catalog has. What is a format for its name.
func builtIn(role *catalog.Role, what string) error {
	if role.ID != catalog.FirstRole && reserved(role.Name) == nil {
		return nil
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot "+what+" required by the database system", role.Name)
}

// dependentsOf leaves out temporary tables, which are removed only some time after their session.
func (d *definition) dependentsOf(role *catalog.Role) (reasons []string) {
	for _, g := range d.lasting() {
		if g.Owner == role.ID {
			reasons = append(reasons, "owner of "+d.describeGuarded(g))
		} else if g.ACL.Names(role.ID) {
			reasons = append(reasons, "privileges for "+d.describeGuarded(g))
		}
	}
	for _, creator := range d.AllRoles() {
		if slices.ContainsFunc(creator.Defaults, func(each catalog.DefaultACL) bool { return creator == role || each.ACL.Names(role.ID) }) {
			reasons = append(reasons, "default privileges on new objects belonging to role "+creator.Name)
		}
	}
	return reasons
}
