package system

import (
	"cmp"

	"pghbase/catalog"
)

// listedGrant is one privilege of one grantee, as information_schema has it.
type listedGrant struct {
	on                          catalog.Guarded
	grantor, grantee, privilege string
	grantable                   bool
}

// grantView is a pair of views. The one named for roles leaves out what the user has only as one of the public.
type grantView struct {
	subject      string
	all, ofRoles uint32
	columns      string
	privileges   catalog.Privilege
	rows         func(listedGrant, Add)
}

var grantViews = []grantView{
	{"table", 13416, 13421, "table_catalog table_schema table_name name, privilege_type is_grantable with_hierarchy varchar", catalog.Relations.All(),
		func(g listedGrant, add Add) {
			if standardTable(g.on) {
				add(g.grantor, g.grantee, catalog.DatabaseName, g.on.Table.Schema, g.on.Name, g.privilege, g.grantable, g.privilege == "SELECT")
			}
		}},
	{"column", 13285, 13344, "table_catalog table_schema table_name column_name name, privilege_type is_grantable varchar", columnPrivileges,
		func(g listedGrant, add Add) {
			for i := 0; standardTable(g.on) && i < len(g.on.Table.Columns); i++ {
				add(g.grantor, g.grantee, catalog.DatabaseName, g.on.Table.Schema, g.on.Name, g.on.Table.Columns[i].Name, g.privilege, g.grantable)
			}
		}},
	{"usage", 13454, 13459, "object_catalog object_schema object_name name, object_type privilege_type is_grantable varchar", catalog.Usage,
		func(g listedGrant, add Add) {
			if g.on.Class == catalog.Sequences {
				add(g.grantor, g.grantee, catalog.DatabaseName, g.on.Table.Schema, g.on.Name, "SEQUENCE", g.privilege, g.grantable)
			} else {
				add(g.grantor, g.grantee, catalog.DatabaseName, "", g.on.Name, "FOREIGN SERVER", g.privilege, g.grantable)
			}
		}},
}

const columnPrivileges = catalog.Select | catalog.Insert | catalog.Update | catalog.References

// standardTable is false for what the SQL standard does not know.
func standardTable(g catalog.Guarded) bool {
	return g.Class == catalog.Relations && g.Object() != "materialized view"
}

func init() {
	for _, v := range grantViews {
		columns := "grantor grantee " + v.columns
		Register(
			Relation{Schema: catalog.InformationSchema, Name: v.subject + "_privileges", OID: v.all, Columns: columns, Rows: v.lister(true)},
			Relation{Schema: catalog.InformationSchema, Name: "role_" + v.subject + "_grants", OID: v.ofRoles, Columns: columns, Rows: v.lister(false)},
		)
	}
}

func (v grantView) lister(withPublic bool) func(*Context, Add) error {
	return func(c *Context, add Add) error {
		var objects []catalog.Guarded
		for _, name := range catalog.ServerNames {
			objects = append(objects, c.Server(name))
		}
		for _, def := range c.Relations() {
			objects = append(objects, def.Guarded())
		}
		rights := c.Rights()
		for _, on := range objects {
			for _, g := range on.Grants(on.Class) {
				if !rights.Inherits(g.Grantor) && !rights.Inherits(g.Grantee) && (g.Grantee != catalog.Public || !withPublic) {
					continue
				}
				for one, name := range (g.Privileges & v.privileges).Each {
					v.rows(listedGrant{on, c.RoleName(g.Grantor), cmp.Or(c.RoleName(g.Grantee), "PUBLIC"), name, g.Grantable&one != 0 || g.Grantee == on.Owner}, add)
				}
			}
		}
		return nil
	}
}
