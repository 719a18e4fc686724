package jobs

import (
	"cmp"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// objects finds what a command names.
func (d *definition) objects(o plan.Objects) (found []catalog.Guarded, _ error) {
	for _, id := range o.IDs {
		switch def := d.ByID(id); {
		case def == nil:
			return nil, pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", id)
		case o.Class == catalog.Sequences && def.Kind != catalog.Sequence:
			return nil, wrongObject(def.Name, "sequence")
		default:
			found = append(found, def.Guarded())
		}
	}
	for _, name := range o.Names {
		g, err := d.named(o.Class, name)
		if err != nil {
			return nil, err
		}
		found = append(found, g)
	}
	for _, schema := range o.InSchemas {
		if _, err := d.named(catalog.Schemas, schema); err != nil {
			return nil, err
		}
		if err := d.rights.NeedSchema(schema, catalog.Usage); err != nil {
			return nil, err
		}
		for _, def := range d.Tables(schema) {
			if g := def.Guarded(); g.Class == o.Class {
				found = append(found, g)
			}
		}
	}
	return found, nil
}

func (d *definition) named(class catalog.Class, name string) (g catalog.Guarded, _ error) {
	switch {
	case class == catalog.Schemas && d.HasSchema(name):
		return d.Schema(name), nil
	case class == catalog.Schemas:
		return g, noSchema(name)
	case class == catalog.Databases && name == catalog.DatabaseName:
		return d.Database(), nil
	case class == catalog.Databases:
		return g, pgerr.New(pgerr.InvalidCatalogName, "database %q does not exist", name)
	case slices.Contains(catalog.ServerNames, name):
		return d.Server(name), nil
	}
	return g, pgerr.New(pgerr.UndefinedObject, "server %q does not exist", name)
}

func (d *definition) grantees(c *plan.Grant) (ids []uint32, _ error) {
	for _, name := range c.Grantees {
		switch role := d.Role(name); {
		case role != nil:
			ids = append(ids, role.ID)
		case name != plan.PublicName:
			return nil, NoRole(name)
		case c.Option && !c.Revoke:
			return nil, pgerr.New(pgerr.InvalidGrantOperation, "grant options can only be granted to roles")
		default:
			ids = append(ids, catalog.Public)
		}
	}
	return ids, nil
}

// fitting returns the privileges that a command means for a class of objects.
func fitting(c *plan.Grant, class catalog.Class) (catalog.Privilege, error) {
	// ON TABLE may name a sequence, which then gets what it can have.
	for _, name := range (c.Privileges &^ (class.All() | c.Class.All())).Each {
		return 0, pgerr.New(pgerr.InvalidGrantOperation, "invalid privilege type %s for %s", name, class)
	}
	return cmp.Or(c.Privileges, class.All()) & class.All(), nil
}

// applied is an ACL after a command, which a grantor carries out for some privileges.
func applied(acl catalog.ACL, c *plan.Grant, grantor uint32, grantees []uint32, privileges catalog.Privilege) catalog.ACL {
	for _, grantee := range grantees {
		g := catalog.Grant{Grantee: grantee, Grantor: grantor, Privileges: privileges}
		if c.Option {
			g.Grantable = privileges
		}
		if !c.Revoke {
			acl = acl.With(g)
			continue
		}
		g.Privileges &^= g.Grantable
		acl = acl.Without(g)
	}
	return acl
}

func (d *definition) grant(c *plan.Grant) error {
	objects, err := d.objects(c.Objects)
	if err != nil {
		return err
	}
	grantees, err := d.grantees(c)
	for i := 0; err == nil && i < len(objects); i++ {
		err = d.grantOn(objects[i], c, grantees)
	}
	return err
}

func (d *definition) grantOn(g catalog.Guarded, c *plan.Grant, grantees []uint32) error {
	wanted, err := fitting(c, g.Class)
	if err != nil {
		return err
	}
	if c.Privileges&^wanted != 0 {
		d.warn(pgerr.InvalidGrantOperation, "sequence %q only supports USAGE, SELECT, and UPDATE privileges", g.Name)
	}
	grantor, may := d.rights.Grantor(g, wanted)
	if !d.rights.Sees(g) {
		return d.rights.Need(g, g.Class.All())
	}
	if may == 0 || may != wanted && c.Privileges != 0 {
		d.warnOfShortfall(c.Revoke, may != 0, g.Name)
	}
	acl := applied(g.Grants(g.Class), c, grantor, grantees, may)
	founded := acl.Founded(g.Owner)
	if !c.Cascade && !slices.Equal(acl, founded) {
		return pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
	}
	d.SetAccess(g, catalog.Access{Owner: g.Owner, ACL: founded})
	return nil
}

func (d *definition) warnOfShortfall(revoke, partly bool, name string) {
	share := "no"
	if partly {
		share = "not all"
	}
	if revoke {
		d.warn(pgerr.PrivilegeNotRevoked, "%s privileges could be revoked for %q", share, name)
	} else {
		d.warn(pgerr.PrivilegeNotGranted, "%s privileges were granted for %q", share, name)
	}
}

func (d *definition) defaultPrivileges(c *plan.DefaultPrivileges) error {
	grantees, err1 := d.grantees(&c.Grant)
	privileges, err2 := fitting(&c.Grant, c.Class)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	var schemas []uint32
	for _, name := range c.InSchemas {
		if !d.HasSchema(name) || catalog.IsTemporary(name) {
			return noSchema(name)
		}
		schemas = append(schemas, d.Schemas[name].ID)
	}
	if schemas == nil {
		schemas = []uint32{0}
	}
	for _, name := range c.Creators {
		role, err := d.toBecome(name)
		if err != nil {
			return err
		}
		for _, schema := range schemas {
			editDefault(role, c.Class, schema, func(acl catalog.ACL) catalog.ACL { return applied(acl, &c.Grant, role.ID, grantees, privileges) })
		}
		d.PutRole(role)
	}
	return nil
}

// editDefault changes an entry of a clone. One that says nothing new is not kept.
func editDefault(role *catalog.Role, class catalog.Class, schema uint32, edit func(catalog.ACL) catalog.ACL) {
	var usual catalog.ACL
	if schema == 0 {
		usual = catalog.Access{Owner: role.ID}.Grants(class)
	}
	acl := usual
	if i := role.Default(class, schema); i >= 0 {
		acl = role.Defaults[i].ACL
		role.Defaults = slices.Delete(role.Defaults, i, i+1)
	}
	if acl = edit(acl); !slices.Equal(acl, usual) {
		role.Defaults = append(role.Defaults, catalog.DefaultACL{Class: class, Schema: schema, ACL: acl})
	}
}

// editDefaults offers every role's every entry to edit, which returns its new ACL, or nil to remove it.
func (d *definition) editDefaults(edit func(*catalog.Role, catalog.DefaultACL) catalog.ACL) {
	for _, old := range d.AllRoles() {
		role := old.Clone()
		for _, entry := range old.Defaults {
			switch acl := edit(old, entry); {
			case acl == nil:
				i := role.Default(entry.Class, entry.Schema)
				role.Defaults = slices.Delete(role.Defaults, i, i+1)
			case !slices.Equal(acl, entry.ACL):
				editDefault(role, entry.Class, entry.Schema, func(catalog.ACL) catalog.ACL { return acl })
			default:
				continue
			}
			d.PutRole(role)
		}
	}
}

// dropDefaultsIn forgets the default privileges in the schema with an ID.
func (d *definition) dropDefaultsIn(schema uint32) {
	d.editDefaults(func(_ *catalog.Role, entry catalog.DefaultACL) catalog.ACL {
		if entry.Schema == schema {
			return nil
		}
		return entry.ACL
	})
}
