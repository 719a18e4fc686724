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
		var missing *pgerr.Error
		switch t := d.find(name); {
		case t != nil && c.Object != "FOREIGN TABLE":
			return pgerr.New(pgerr.WrongObjectType, "%q is not a %s", t.Name, strings.ToLower(c.Object)).
				WithHint("Use DROP FOREIGN TABLE to remove a foreign table.")
		case t != nil:
			found = append(found, t)
			continue
		case name.Schema != "" && !d.HasSchema(name.Schema):
			missing = noSchema(name.Schema)
		case c.Object == "FOREIGN TABLE":
			missing = pgerr.New(pgerr.UndefinedObject, "foreign table %q does not exist", name.Name)
		default:
			missing = pgerr.New(pgerr.UndefinedTable, "%s %q does not exist", strings.ToLower(c.Object), name.Name)
		}
		if err := d.skip(c.IfExists, missing, pgerr.SuccessfulCompletion); err != nil {
			return err
		}
	}
	for _, t := range found {
		d.DropTable(t)
	}
	return nil
}

func (d *definition) find(name plan.Name) *catalog.Table {
	if name.Schema != "" {
		return d.Table(name.Schema, name.Name)
	}
	for _, schema := range d.searchPath {
		if t := d.Table(schema, name.Name); t != nil {
			return t
		}
	}
	return nil
}

func (d *definition) dropSchemas(c *plan.Drop) error {
	var found []string
	var tables []*catalog.Table
	for _, name := range c.Names {
		if !d.HasSchema(name.Name) {
			if err := d.skip(c.IfExists, noSchema(name.Name), pgerr.SuccessfulCompletion); err != nil {
				return err
			}
		} else if !slices.Contains(found, name.Name) {
			found = append(found, name.Name)
			tables = append(tables, d.Tables(name.Name)...)
		}
	}
	if len(tables) > 0 {
		if !c.Cascade {
			return d.stillInUse(found, tables)
		}
		d.notices = append(d.notices, pgerr.Note(d.cascade(tables)))
	}
	for _, name := range found {
		d.DropSchema(name)
	}
	return nil
}

func (d *definition) stillInUse(schemas []string, tables []*catalog.Table) error {
	err := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	if len(schemas) == 1 {
		err = pgerr.New(err.Code, "cannot drop schema %s because other objects depend on it", schemas[0])
	}
	lines := make([]string, len(tables))
	for i, t := range tables {
		lines[i] = d.describe(t) + " depends on schema " + t.Schema
	}
	return err.WithDetail("%s", strings.Join(lines, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

func (d *definition) cascade(tables []*catalog.Table) *pgerr.Error {
	lines := make([]string, len(tables))
	for i, t := range tables {
		lines[i] = "drop cascades to " + d.describe(t)
	}
	if len(lines) == 1 {
		return pgerr.New(pgerr.SuccessfulCompletion, "%s", lines[0])
	}
	return pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(lines)).
		WithDetail("%s", strings.Join(lines, "\n"))
}

// describe names a table, with its schema unless the search path finds it.
func (d *definition) describe(t *catalog.Table) string {
	name := function.QuoteIdentifier(t.Name)
	if d.find(plan.Name{Name: t.Name}) != t {
		name = function.QuoteIdentifier(t.Schema) + "." + name
	}
	return "foreign table " + name
}
