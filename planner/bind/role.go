package bind

import (
	"regexp"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// accessStatement binds the statements about roles, privileges and owners. The tag is empty for any other.
func (b *binder) accessStatement(n *ast.Node) (command any, tag string) {
	switch s := n.Node.(type) {
	case *ast.Node_CreateRoleStmt:
		return b.createRole(s.CreateRoleStmt), "CREATE ROLE"
	case *ast.Node_AlterRoleStmt:
		return b.alterRole(s.AlterRoleStmt), "ALTER ROLE"
	case *ast.Node_AlterRoleSetStmt:
		return b.roleSetting(s.AlterRoleSetStmt), "ALTER ROLE"
	case *ast.Node_DropRoleStmt:
		return b.dropRole(s.DropRoleStmt), "DROP ROLE"
	case *ast.Node_GrantRoleStmt:
		return b.grantRole(s.GrantRoleStmt), grantVerb(s.GrantRoleStmt.IsGrant) + " ROLE"
	case *ast.Node_GrantStmt:
		return b.grant(s.GrantStmt), grantVerb(s.GrantStmt.IsGrant)
	case *ast.Node_AlterDefaultPrivilegesStmt:
		return b.defaultPrivileges(s.AlterDefaultPrivilegesStmt), "ALTER DEFAULT PRIVILEGES"
	case *ast.Node_ReassignOwnedStmt:
		return &plan.ReassignOwned{From: b.roleNames(s.ReassignOwnedStmt.Roles), To: b.roleName(s.ReassignOwnedStmt.Newrole)}, "REASSIGN OWNED"
	case *ast.Node_DropOwnedStmt:
		return &plan.DropOwned{Roles: b.roleNames(s.DropOwnedStmt.Roles), Cascade: s.DropOwnedStmt.Behavior == ast.DropBehavior_DROP_CASCADE}, "DROP OWNED"
	case *ast.Node_AlterOwnerStmt:
		return b.changeOwner(s.AlterOwnerStmt)
	case *ast.Node_AlterTableStmt:
		if cmds := s.AlterTableStmt.Cmds; len(cmds) == 1 && cmds[0].GetAlterTableCmd().Subtype == ast.AlterTableType_AT_ChangeOwner {
			return b.changeTableOwner(s.AlterTableStmt), "ALTER " + enumName(s.AlterTableStmt.Objtype.String())
		}
	case *ast.Node_RenameStmt:
		if s.RenameStmt.RenameType == ast.ObjectType_OBJECT_ROLE {
			return &plan.RenameRole{Name: s.RenameStmt.Subname, To: s.RenameStmt.Newname}, "ALTER ROLE"
		}
	}
	return nil, ""
}

func (b *binder) roleName(spec *ast.RoleSpec) string {
	switch spec.Roletype {
	case ast.RoleSpecType_ROLESPEC_PUBLIC:
		return plan.PublicName
	case ast.RoleSpecType_ROLESPEC_CURRENT_ROLE, ast.RoleSpecType_ROLESPEC_CURRENT_USER:
		return b.Env.Session.User()
	case ast.RoleSpecType_ROLESPEC_SESSION_USER:
		name, _ := b.Env.Session.Setting("session_authorization") // every session has it
		return name
	}
	return spec.Rolename
}

func (b *binder) roleNames(specs []*ast.Node) (names []string) {
	for _, n := range specs {
		names = append(names, b.roleName(n.GetRoleSpec()))
	}
	return names
}

func (b *binder) createRole(s *ast.CreateRoleStmt) *plan.DefineRole {
	c := &plan.DefineRole{Name: s.Role, Create: true, Login: new(s.StmtType == ast.RoleStmtType_ROLESTMT_USER)}
	b.roleOptions(c, s.Options)
	return c
}

// alterRole also binds ALTER GROUP, which adds or drops members.
func (b *binder) alterRole(s *ast.AlterRoleStmt) *plan.DefineRole {
	c := &plan.DefineRole{Name: b.roleName(s.Role)}
	b.roleOptions(c, s.Options)
	for _, m := range c.Memberships {
		m.Revoke = s.Action < 0
	}
	return c
}

func (b *binder) roleOptions(c *plan.DefineRole, list []*ast.Node) {
	flags := map[string]**bool{"superuser": &c.Superuser, "canlogin": &c.Login, "inherit": &c.Inherit, "createrole": &c.CreateRole}
	seen, self := map[string]bool{}, []string{c.Name}
	for _, n := range list {
		option := n.GetDefElem()
		if seen[option.Defname] {
			b.fail(option.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		seen[option.Defname] = true
		switch others := b.roleNames(option.Arg.GetList().GetItems()); option.Defname {
		case "password":
			c.Verifier = new(b.verifier(option.Arg.GetString_()))
		case "connectionlimit":
			if c.ConnectionLimit = new(int(option.Arg.GetInteger().GetIval())); *c.ConnectionLimit < catalog.NoLimit {
				b.fail(nowhere, pgerr.InvalidParameterValue, "invalid connection limit: %d", *c.ConnectionLimit)
			}
		case "validUntil":
			c.ValidUntil = new(b.literal(nowhere, text(types.Unknown, word(option.Arg)), types.Timestamptz.Type()).Value)
		case "addroleto":
			c.Memberships = append(c.Memberships, &plan.GrantRole{Roles: others, Members: self})
		case "rolemembers", "adminmembers":
			c.Memberships = append(c.Memberships, &plan.GrantRole{Roles: self, Members: others, Admin: option.Defname == "adminmembers"})
		case "superuser", "canlogin", "inherit", "createrole":
			*flags[option.Defname] = new(b.flag(option))
		default:
			name := strings.ToUpper(strings.TrimPrefix(option.Defname, "is"))
			b.refuse(option.Location, feature{"the role attribute " + name, option.Arg.GetBoolean() == nil || b.flag(option)})
		}
	}
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

// verifier hashes a password here, so that no plan holds one. Nil is PASSWORD NULL.
func (b *binder) verifier(password *ast.String) string {
	given := password.GetSval()
	switch _, hashed := catalog.ParseVerifier(given); {
	case password == nil, hashed:
		return given
	case given == "":
		b.notices = append(b.notices, pgerr.Note(pgerr.New(pgerr.SuccessfulCompletion, "empty string is not a valid password, clearing password")))
		return ""
	case md5Hash.MatchString(given):
		b.report(nowhere, pgerr.Unsupported("an MD5 password").WithHint("Give the password itself, or a SCRAM-SHA-256 verifier."))
	}
	verifier, err := catalog.NewVerifier(given)
	if err != nil {
		b.fail(nowhere, pgerr.InvalidParameterValue, "the password cannot be hashed")
	}
	return verifier
}

func (b *binder) roleSetting(s *ast.AlterRoleSetStmt) *plan.RoleSetting {
	b.refuse(nowhere, feature{"ALTER ROLE ALL", s.Role == nil}, feature{"ALTER ROLE ... SET of transaction modes", s.Setstmt.Kind == ast.VariableSetKind_VAR_SET_MULTI})
	if s.Database != "" && s.Database != catalog.DatabaseName {
		b.fail(nowhere, pgerr.InvalidCatalogName, "database %q does not exist", s.Database)
	}
	set, _ := b.set(s.Setstmt)
	if b.failed() {
		return nil
	}
	return &plan.RoleSetting{Role: b.roleName(s.Role), Setting: set.Settings[0]}
}

func (b *binder) dropRole(s *ast.DropRoleStmt) *plan.DropRole {
	for _, n := range s.Roles {
		if n.GetRoleSpec().Roletype != ast.RoleSpecType_ROLESPEC_CSTRING {
			b.fail(nowhere, pgerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		}
	}
	return &plan.DropRole{Names: b.roleNames(s.Roles), IfExists: s.MissingOk}
}

func (b *binder) grantRole(s *ast.GrantRoleStmt) *plan.GrantRole {
	b.grantedBy(s.Grantor)
	c := &plan.GrantRole{Members: b.roleNames(s.GranteeRoles), Revoke: !s.IsGrant}
	for _, n := range s.GrantedRoles {
		if n.GetAccessPriv().Cols != nil {
			b.fail(nowhere, pgerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		c.Roles = append(c.Roles, n.GetAccessPriv().PrivName)
	}
	for _, n := range s.Opt {
		option := n.GetDefElem()
		b.refuse(option.Location, feature{"a membership option other than ADMIN OPTION", option.Defname != "admin" || b.flag(option) == c.Revoke})
		c.Admin = true
	}
	return c
}
