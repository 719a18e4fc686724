package system

import (
	"pghbase/catalog"
	"pghbase/internal/types"
)

const (
	// hiddenPassword stands for every password, and for none.
	hiddenPassword = "********"
	userColumns    = "usename name, usesysid oid, usecreatedb bool = false, usesuper bool, userepl usebypassrls bool = false, passwd text, valuntil timestamptz, useconfig text[]"
	memberColumns  = "grantee role_name name, is_grantable varchar"
)

func init() {
	Register(
		Relation{Name: "pg_authid", OID: 1260, Private: true, Depends: OnCatalog,
			Columns: `oid oid, rolname name, rolsuper rolinherit rolcreaterole bool, rolcreatedb bool = false, rolcanlogin bool,
				rolreplication rolbypassrls bool = false, rolconnlimit int4, rolpassword text, rolvaliduntil timestamptz`,
			Rows: eachRole(func(_ *Context, r *catalog.Role, add Add) {
				add(r.ID, r.Name, r.Superuser, r.Inherit, r.CreateRole, r.Login, r.ConnectionLimit, verifierOf(r), expiryOf(r))
			})},
		Relation{Name: "pg_roles", OID: 12000, Depends: OnCatalog,
			Columns: `rolname name, rolsuper rolinherit rolcreaterole bool, rolcreatedb bool = false, rolcanlogin bool, rolreplication bool = false,
				rolconnlimit int4, rolpassword text, rolvaliduntil timestamptz, rolbypassrls bool = false, rolconfig text[], oid oid`,
			Rows: eachRole(func(_ *Context, r *catalog.Role, add Add) {
				add(r.Name, r.Superuser, r.Inherit, r.CreateRole, r.Login, r.ConnectionLimit, hiddenPassword, expiryOf(r), settingsOf(r), r.ID)
			})},
		Relation{Name: "pg_shadow", OID: 12005, Private: true, Depends: OnCatalog, Columns: userColumns, Rows: users(verifierOf)},
		Relation{Name: "pg_user", OID: 12014, Depends: OnCatalog, Columns: userColumns, Rows: users(func(*catalog.Role) any { return hiddenPassword })},
		Relation{Name: "pg_group", OID: 12010, Depends: OnCatalog, Columns: "groname name, grosysid oid, grolist oid[]", Rows: groups},
		Relation{Name: "pg_auth_members", OID: 1261, Depends: OnCatalog, Columns: "roleid member grantor oid, admin_option bool",
			Rows: eachRole(func(_ *Context, r *catalog.Role, add Add) {
				for _, m := range r.MemberOf {
					add(m.Role, r.ID, m.Grantor, m.Admin)
				}
			})},
		Relation{Name: "pg_db_role_setting", OID: 2964, Depends: OnCatalog, Columns: "setdatabase oid = 0, setrole oid, setconfig text[]",
			Rows: eachRole(func(_ *Context, r *catalog.Role, add Add) {
				if settings := settingsOf(r); settings != nil {
					add(r.ID, settings)
				}
			})},
		Relation{Name: "pg_default_acl", OID: 826, Depends: OnCatalog, Columns: "oid defaclrole defaclnamespace oid, defaclobjtype char, defaclacl aclitem[]",
			Rows: eachRole(func(c *Context, r *catalog.Role, add Add) {
				for _, d := range r.Defaults {
					add(derivedOID(r.Name+string(d.Class)+c.SchemaName(d.Schema)), r.ID, d.Schema, defaultLetters[d.Class], c.ACLItems(d.ACL))
				}
			})},
		Relation{Schema: catalog.InformationSchema, Name: "enabled_roles", OID: 13325, Columns: "role_name name",
			Rows: eachRole(func(c *Context, r *catalog.Role, add Add) {
				if c.Rights().Inherits(r.ID) {
					add(r.Name)
				}
			})},
		Relation{Schema: catalog.InformationSchema, Name: "applicable_roles", OID: 13236, Columns: memberColumns, Rows: applicableRoles(false)},
		Relation{Schema: catalog.InformationSchema, Name: "administrable_role_authorizations", OID: 13241, Columns: memberColumns, Rows: applicableRoles(true)},
	)
}

var defaultLetters = map[catalog.Class]byte{catalog.Relations: 'r', catalog.Sequences: 'S', catalog.Schemas: 'n'}

func eachRole(rows func(*Context, *catalog.Role, Add)) func(*Context, Add) error {
	return func(c *Context, add Add) error {
		for _, r := range c.AllRoles() {
			rows(c, r, add)
		}
		return nil
	}
}

func verifierOf(r *catalog.Role) any {
	if r.Verifier == "" {
		return nil
	}
	return r.Verifier
}

func expiryOf(r *catalog.Role) types.Datum {
	if r.ValidUntil == nil {
		return types.Null
	}
	return *r.ValidUntil
}

func settingsOf(r *catalog.Role) (list []string) {
	for _, s := range r.Settings {
		list = append(list, s.Name+"="+s.Value)
	}
	return list
}

func users(password func(*catalog.Role) any) func(*Context, Add) error {
	return eachRole(func(_ *Context, r *catalog.Role, add Add) {
		if r.Login {
			add(r.Name, r.ID, r.Superuser, password(r), expiryOf(r), settingsOf(r))
		}
	})
}

func groups(c *Context, add Add) error {
	members := map[uint32][]uint32{}
	for _, r := range c.AllRoles() {
		for _, m := range r.MemberOf {
			members[m.Role] = append(members[m.Role], r.ID)
		}
	}
	for _, r := range c.AllRoles() {
		if !r.Login {
			add(r.Name, r.ID, append([]uint32{}, members[r.ID]...))
		}
	}
	return nil
}

func applicableRoles(adminOnly bool) func(*Context, Add) error {
	return eachRole(func(c *Context, r *catalog.Role, add Add) {
		for _, m := range r.MemberOf {
			if c.Rights().Inherits(r.ID) && (m.Admin || !adminOnly) {
				add(r.Name, c.RoleName(m.Role), m.Admin)
			}
		}
	})
}
