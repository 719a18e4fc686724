package jobs

import (
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (d *definition) dropTables(c *plan.Drop) error {
	var found []*catalog.Table
	for _, name := range c.Names {
		t, err := d.toDrop(c, name)
		if err != nil {
			return err
		}
		if t != nil && !slices.Contains(found, t) {
			found = append(found, t)
		}
	}
	if d.skipped = found == nil; d.skipped {
		return nil
	}
	return d.demolishTables(found, c.Cascade)
}

func (d *definition) demolishTables(found []*catalog.Table, cascade bool) error {
	m := d.newDemolition(found...)
	for _, t := range found {
		m.follow(t, 0, d.describe(t))
	}
	return m.finish(d.describe(found[0]), len(found), cascade)
}

// toDrop returns nil for a name that is skipped.
func (d *definition) toDrop(c *plan.Drop, name plan.Name) (*catalog.Table, error) {
	if err := d.notSystem(name); err != nil {
		return nil, err
	}
	object := strings.ToLower(c.Object)
	missing := pgerr.New(pgerr.UndefinedTable, "%s %q does not exist", object, name.Name)
	switch t := d.find(name); {
	case t == nil:
	case t.Object() != object:
		return nil, wrongObject(t.Name, object).WithHint("Use DROP %s to remove a %s.", strings.ToUpper(t.Object()), t.Object())
	case t.Counter != nil && t.Counter.Identity:
		owner := d.ByID(t.Counter.Table)
		column := d.describeColumn(owner, owner.Columns[owner.Ordinal(t.Counter.Column)])
		return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", d.describe(t), column).
			WithHint("You can drop %s instead.", column)
	default:
		return t, d.mayDrop(t)
	}
	if t, _ := d.findName(name); t != nil {
		return nil, wrongObject(name.Name, object).WithHint("Use DROP INDEX to remove an index.")
	}
	if name.Schema != "" && !d.HasSchema(name.Schema) {
		missing = noSchema(name.Schema)
	} else if object == "foreign table" {
		missing.Code = pgerr.UndefinedObject
	}
	return nil, d.skip(c.IfExists, missing, pgerr.SuccessfulCompletion)
}

func (d *definition) dropSchemas(c *plan.Drop) error {
	var found []string
	for _, name := range c.Names {
		if catalog.IsSystem(name.Name) {
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", name.Name)
		} else if !d.HasSchema(name.Name) {
			if err := d.skip(c.IfExists, noSchema(name.Name), pgerr.SuccessfulCompletion); err != nil {
				return err
			}
		} else if err := d.rights.NeedOwner(d.Schema(name.Name)); err != nil && !c.Discard {
			return err
		} else if !slices.Contains(found, name.Name) {
			found = append(found, name.Name)
		}
	}
	if d.skipped = found == nil; d.skipped {
		return nil
	}
	var tables []*catalog.Table
	for _, schema := range found {
		tables = append(tables, d.Tables(schema)...)
	}
	m := d.newDemolition(tables...)
	for _, t := range tables {
		m.record(t, "schema "+t.Schema)
	}
	if err := m.finish("schema "+found[0], len(found), c.Cascade); err != nil {
		return err
	}
	for _, name := range found {
		d.dropDefaultsIn(d.Schemas[name].ID)
		d.DropSchema(name)
	}
	return nil
}

// dropColumn deals with what depends on a column that def has lost.
func (d *definition) dropColumn(def *catalog.Table, column catalog.Column, cascade bool) error {
	m, what := d.newDemolition(), d.describeColumn(def, column)
	m.follow(def, column.ID, what)
	return m.finish(what, 1, cascade)
}

// describe names a table, with its schema unless the search path finds it.
func (d *definition) describe(t *catalog.Table) string {
	name := function.QuoteIdentifier(t.Name)
	if found := d.find(plan.Name{Name: t.Name}); found == nil || found.ID != t.ID {
		name = function.QuoteIdentifier(t.Schema) + "." + name
	}
	return t.Object() + " " + name
}

func (d *definition) describeColumn(t *catalog.Table, c catalog.Column) string {
	return "column " + c.Name + " of " + d.describe(t)
}
