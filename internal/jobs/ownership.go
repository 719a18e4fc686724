package jobs

import (
	"cmp"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// toBecome returns a clone of a role that the user may act as.
func (d *definition) toBecome(name string) (*catalog.Role, error) {
	role, err := d.role(name)
	if err == nil && !d.rights.MayBecome(role.ID) {
		return nil, denied("must be member of role %q", name)
	}
	return role, err
}

// lasting lists everything that has an owner, but for what is temporary.
func (d *definition) lasting() []catalog.Guarded {
	return slices.DeleteFunc(d.AllGuarded(), func(g catalog.Guarded) bool {
		return g.Table != nil && catalog.IsTemporary(g.Table.Schema) || g.Class == catalog.Schemas && catalog.IsTemporary(g.Name)
	})
}

func (d *definition) describeGuarded(g catalog.Guarded) string {
	if g.Table != nil {
		return d.describe(g.Table)
	}
	return g.Object() + " " + g.Name
}

func (d *definition) changeOwner(c *plan.ChangeOwner) error {
	objects, err1 := d.objects(c.Objects)
	to, err2 := d.role(c.To)
	if err := cmp.Or(err1, err2); err != nil || objects == nil {
		return err
	}
	g := objects[0]
	if g.Owner != to.ID && g.Class == catalog.Sequences && g.Table.Counter.Table != 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot change owner of sequence %q", g.Name).
			WithDetail("Sequence %q is linked to table %q.", g.Name, d.ByID(g.Table.Counter.Table).Name)
	}
	return d.transfer(g, to)
}

// transfer gives an object, with its sequences, to a role that the user may become
// and that could have made it. A view would otherwise run with the rights of someone who never agreed.
func (d *definition) transfer(g catalog.Guarded, to *catalog.Role) error {
	if g.Owner == to.ID {
		return nil
	}
	_, foreign := d.toBecome(to.Name)
	if err := cmp.Or(d.rights.NeedOwner(g), foreign); err != nil {
		return err
	}
	if g.Table == nil {
		d.SetAccess(g, g.Transferred(to.ID))
		return d.rights.Need(d.Database(), catalog.Create)
	}
	for _, def := range d.Tables(g.Table.Schema) {
		if def.ID == g.Table.ID || def.Counter != nil && def.Counter.Table == g.Table.ID {
			d.SetAccess(def.Guarded(), def.Transferred(to.ID))
		}
	}
	if d.rights.Superuser() {
		return nil
	}
	return d.Rights(to.ID).NeedSchema(g.Table.Schema, catalog.Create)
}

// toDispossess returns the IDs of roles whose objects the user may give away or drop.
func (d *definition) toDispossess(names []string, verb, what string) (ids []uint32, _ error) {
	for _, name := range names {
		role, err := d.role(name)
		if err != nil {
			return nil, err
		}
		if !d.rights.Inherits(role.ID) {
			return nil, denied("permission denied to %s objects", verb)
		}
		if err := builtIn(role, verb+what+" objects owned by role %s because they are"); err != nil {
			return nil, err
		}
		ids = append(ids, role.ID)
	}
	return ids, nil
}

func (d *definition) reassignOwned(c *plan.ReassignOwned) error {
	from, err1 := d.toDispossess(c.From, "reassign", " ownership of")
	to, err2 := d.toBecome(c.To)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	for _, g := range d.AllGuarded() {
		if slices.Contains(from, g.Owner) {
			if err := d.transfer(g, to); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *definition) dropOwned(c *plan.DropOwned) error {
	ids, err := d.toDispossess(c.Roles, "drop", "")
	if err != nil {
		return err
	}
	d.revokeAll(ids)
	var tables []*catalog.Table
	schemas := &plan.Drop{Cascade: c.Cascade}
	for _, g := range d.lasting() {
		switch {
		case !slices.Contains(ids, g.Owner):
		case g.Table != nil:
			tables = append(tables, g.Table)
		default:
			schemas.Names = append(schemas.Names, plan.Name{Name: g.Name})
		}
	}
	if tables != nil {
		if err := d.demolishTables(tables, c.Cascade); err != nil {
			return err
		}
	}
	if schemas.Names == nil {
		return nil
	}
	return d.dropSchemas(schemas)
}

// revokeAll takes from some roles the privileges that the user could revoke one by one, and their default ones.
func (d *definition) revokeAll(ids []uint32) {
	without := func(acl catalog.ACL, owner uint32) catalog.ACL {
		return slices.DeleteFunc(acl.With(), func(g catalog.Grant) bool {
			return slices.Contains(ids, g.Grantee) && (d.rights.Inherits(owner) || d.rights.Inherits(g.Grantor))
		})
	}
	for _, g := range d.AllGuarded() {
		if g.ACL != nil && !slices.Contains(ids, g.Owner) {
			d.SetAccess(g, catalog.Access{Owner: g.Owner, ACL: without(g.ACL, g.Owner).Founded(g.Owner)})
		}
	}
	d.editDefaults(func(creator *catalog.Role, entry catalog.DefaultACL) catalog.ACL {
		if slices.Contains(ids, creator.ID) {
			return nil
		}
		return without(entry.ACL, creator.ID)
	})
}
