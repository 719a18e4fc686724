package jobs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/planner/bind"
	"pghbase/planner/plan"
)

// withMissingValues returns a command with the values that existing rows have in
// its new columns, which must be worked out once however often it is replayed.
func withMissingValues(planned *plan.AlterTable, env *function.Env) (*plan.AlterTable, error) {
	if planned.Old == nil || planned.Old.Kind != catalog.Owned {
		return planned, nil
	}
	a := *planned
	a.Table, a.Proofs = a.Table.Clone(), slices.Clone(a.Proofs)
	for _, added := range a.Added {
		if added.Value == nil {
			continue
		}
		value, err := expr.Value(added.Value, &expr.Scope{Env: env})
		switch column := &a.Table.Columns[a.Table.Ordinal(added.ID)]; {
		case err != nil:
			return nil, err
		case !value.Null:
			column.Missing = &value
		case column.NotNull:
			a.Proofs = append(a.Proofs, plan.NoNulls(a.Table.Name, column.Name))
		}
	}
	return &a, nil
}

func (d *definition) alterTable(c *plan.AlterTable) error {
	if d.skipped = c.Old == nil; d.skipped {
		return nil
	}
	now, err := d.unchanged(c.Old)
	if err != nil {
		return err
	}
	if err := d.mayAlter(now, c.Table); err != nil {
		return err
	}
	if d.txn.claimedByOthers(now) {
		return concurrentChange(now)
	}
	def := c.Table.Clone()
	def.Statistics, def.Claims, d.defined = now.Statistics, nil, def
	if def.Foreign() && !maps.Equal(def.Options, now.Options) {
		def.Statistics = nil // They may be of other rows.
	}
	if def.Kind == catalog.Sequence && def.Storage != 0 && !d.replay {
		if err := d.txn.db.ledger.checkBounds(d.ctx, def); err != nil {
			return err
		}
	}
	if err := d.alterIndexes(now, def); err != nil {
		return err
	}
	if err := d.install(def, c.Sequences); err != nil {
		return err
	}
	for _, column := range now.Columns {
		if ordinal := def.Ordinal(column.ID); ordinal < 0 {
			err = d.dropColumn(def, column, slices.Contains(c.Cascade, column.ID))
		} else if def.Columns[ordinal].Type != column.Type {
			err = d.mayRetype(def, column)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *definition) rename(c *plan.Rename) error {
	if err := d.notSystem(c.Name); err != nil {
		return err
	}
	def, name := d.findName(c.Name)
	switch {
	case def == nil:
		d.skipped = true
		shown := strings.TrimPrefix(c.Name.Schema+"."+c.Name.Name, ".")
		if c.IfExists {
			shown = c.Name.Name
		} else if c.Name.Schema != "" && !d.HasSchema(c.Name.Schema) {
			return noSchema(c.Name.Schema)
		}
		return d.skip(c.IfExists, pgerr.New(pgerr.UndefinedTable, "relation %q does not exist", shown), pgerr.SuccessfulCompletion)
	case c.Object != "TABLE" && c.Object != "INDEX" && (name != &def.Name || !strings.EqualFold(c.Object, def.Object())):
		return wrongObject(*name, c.Object)
	case d.Taken(def.Schema, c.To):
		return nameTaken(c.To)
	}
	if err := cmp.Or(d.mayChange(def), d.rights.NeedSchema(def.Schema, catalog.Create)); err != nil {
		return err
	}
	d.DropTable(def)
	defer d.PutTable(def)
	if name == &def.Name {
		return bind.RenameTable(def, c.To)
	}
	*name = c.To
	return nil
}

// findName returns a clone of the table that has a name, or whose key or index has, and points at that name.
func (d *definition) findName(name plan.Name) (*catalog.Table, *string) {
	for _, schema := range d.schemasOf(name) {
		if !d.Taken(schema, name.Name) {
			continue
		}
		for _, t := range d.Schemas[schema].Tables {
			if nameIn(t, name.Name) != nil {
				def := t.Clone()
				return def, nameIn(def, name.Name)
			}
		}
	}
	return nil, nil
}

// nameIn points at a name that a table, its key or an index of it holds in its schema, or is nil.
func nameIn(def *catalog.Table, name string) *string {
	if def.Name == name {
		return &def.Name
	}
	if def.Kind == catalog.Owned && def.KeyName == name {
		return &def.KeyName
	}
	if i := slices.IndexFunc(def.Indexes, func(index *catalog.Index) bool { return index.Name == name }); i >= 0 {
		return &def.Indexes[i].Name
	}
	return nil
}

func (d *definition) truncate(c *plan.Truncate) error {
	for _, planned := range c.Tables {
		def, err := d.unchanged(planned)
		if err != nil {
			return err
		}
		def.Storage, def.Statistics, def.Indexes = 0, nil, slices.DeleteFunc(def.Indexes, (*catalog.Index).Dropped)
		for _, index := range def.Indexes {
			index.Storage = 0
		}
		if err := d.install(def, nil); err != nil {
			return err
		}
		for _, other := range d.Tables(def.Schema) {
			if c.RestartIdentity && other.Counter != nil && other.Counter.Table == def.ID {
				if err := d.rights.NeedOwner(other.Guarded()); err != nil {
					return err
				}
				sequence := other.Clone()
				sequence.Storage, sequence.Counter.First = 0, sequence.Counter.Start
				d.newStorage(sequence)
				d.PutTable(sequence)
			}
		}
	}
	return nil
}

// refresh changes little but a count. The rows are replaced in place, so every snapshot keeps its own.
func (d *definition) refresh(c *plan.Refresh) error {
	def, err := d.unchanged(c.View)
	if err != nil {
		return err
	}
	def.Query.Refreshes++
	def.Query.Unpopulated, def.Statistics, d.defined = c.Fill == nil, nil, def
	d.PutTable(def)
	return nil
}
