package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

var objectClasses = map[ast.ObjectType]catalog.Class{
	ast.ObjectType_OBJECT_TABLE: catalog.Relations, ast.ObjectType_OBJECT_SEQUENCE: catalog.Sequences, ast.ObjectType_OBJECT_SCHEMA: catalog.Schemas,
	ast.ObjectType_OBJECT_FOREIGN_SERVER: catalog.Servers, ast.ObjectType_OBJECT_DATABASE: catalog.Databases,
}

func grantVerb(isGrant bool) string {
	if isGrant {
		return "GRANT"
	}
	return "REVOKE"
}

func (b *binder) grantedBy(grantor *ast.RoleSpec) {
	if grantor != nil && b.roleName(grantor) != b.Env.Session.User() {
		b.fail(nowhere, pgerr.FeatureNotSupported, "grantor must be current user")
	}
}

func (b *binder) grant(s *ast.GrantStmt) *plan.Grant {
	b.grantedBy(s.Grantor)
	c := &plan.Grant{Grantees: b.roleNames(s.Grantees), Revoke: !s.IsGrant, Option: s.GrantOption, Cascade: s.Behavior == ast.DropBehavior_DROP_CASCADE}
	if c.Class = objectClasses[s.Objtype]; c.Class == "" {
		b.unsupported(nowhere, "%s ON %s", grantVerb(s.IsGrant), enumName(s.Objtype.String()))
	}
	for _, n := range s.Objects {
		switch {
		case s.Targtype == ast.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA:
			c.InSchemas = append(c.InSchemas, b.schema(nowhere, word(n)))
		case n.GetRangeVar() == nil:
			c.Names = append(c.Names, b.schema(nowhere, word(n)))
		default:
			if t := b.userTable(n.GetRangeVar()); t != nil {
				c.IDs = append(c.IDs, t.Def().ID)
			}
		}
	}
	for _, n := range s.Privileges {
		named := n.GetAccessPriv()
		if named.Cols != nil {
			b.report(nowhere, pgerr.Unsupported("a privilege on columns").WithHint("Grant it on a view that has those columns."))
		}
		privilege := catalog.ParsePrivilege(named.PrivName)
		if c.Privileges |= privilege; privilege == 0 {
			b.fail(nowhere, pgerr.SyntaxError, "unrecognized privilege type %q", named.PrivName)
		}
	}
	return c
}

func (b *binder) defaultPrivileges(s *ast.AlterDefaultPrivilegesStmt) *plan.DefaultPrivileges {
	c := &plan.DefaultPrivileges{Grant: *b.grant(s.Action)}
	for _, n := range s.Options {
		switch option := n.GetDefElem(); {
		case option.Defname == "roles" && c.Creators == nil:
			c.Creators = b.roleNames(option.Arg.GetList().Items)
		case option.Defname == "schemas" && c.InSchemas == nil:
			c.InSchemas = words(option.Arg.GetList().Items)
		default:
			b.fail(option.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
	}
	if c.Creators == nil {
		c.Creators = []string{b.Env.Session.User()}
	}
	if c.Class == catalog.Schemas && c.InSchemas != nil {
		b.fail(nowhere, pgerr.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	return c
}

func (b *binder) changeOwner(s *ast.AlterOwnerStmt) (*plan.ChangeOwner, string) {
	tag := "ALTER " + enumName(s.ObjectType.String())
	b.refuse(nowhere, feature{tag + " ... OWNER TO", s.ObjectType != ast.ObjectType_OBJECT_SCHEMA})
	return &plan.ChangeOwner{Objects: plan.Objects{Class: catalog.Schemas, Names: []string{b.schema(nowhere, word(s.Object))}}, To: b.roleName(s.Newowner)}, tag
}

func (b *binder) changeTableOwner(s *ast.AlterTableStmt) *plan.ChangeOwner {
	b.refuse(nowhere, feature{"ALTER INDEX ... OWNER TO", s.Objtype == ast.ObjectType_OBJECT_INDEX})
	c := &plan.ChangeOwner{Objects: plan.Objects{Class: catalog.Relations}, To: b.roleName(s.Cmds[0].GetAlterTableCmd().Newowner)}
	if def := b.altered(s.Relation, s.Objtype, s.MissingOk).Old; def != nil {
		c.IDs = []uint32{def.ID}
	}
	return c
}
