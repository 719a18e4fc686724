package jobs

import (
	"context"
	"fmt"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/table/files"
	"pghbase/internal/table/mapped"
	"pghbase/planner/plan"
)

// definition is one command's work on a draft of the catalog. It runs at the
// statement, for its errors and notices, and again on the catalog as it is at COMMIT.
type definition struct {
	*catalog.Draft
	searchPath []string
	notices    []pgerr.Notice
	// created is the table that the command added, if any.
	created *catalog.Table
}

// Define runs a *plan.CreateSchema, *plan.CreateTable or *plan.Drop as part of
// the transaction. A command that fails changes nothing.
func (t *Txn) Define(ctx context.Context, command any, searchPath []string) ([]pgerr.Notice, error) {
	current, err := t.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	var d definition
	change := func(draft *catalog.Draft) error {
		d = definition{Draft: draft, searchPath: searchPath}
		return d.run(command)
	}
	next, err := current.With(change)
	if err == nil && d.created != nil {
		err = t.check(ctx, d.created)
	}
	// A CREATE that was skipped is not checked, so it must not take effect later.
	if _, creates := command.(*plan.CreateTable); err != nil || creates && d.created == nil {
		return d.notices, err
	}
	if len(t.changes) == 0 {
		t.base = current.Snapshot
	}
	t.changes = append(t.changes, change)
	t.adopt(t.base, next)
	return d.notices, nil
}

func (d *definition) run(command any) error {
	switch c := command.(type) {
	case *plan.CreateSchema:
		return d.createSchema(c)
	case *plan.CreateTable:
		return d.createTable(c)
	case *plan.Drop:
		if c.Object == "SCHEMA" {
			return d.dropSchemas(c)
		}
		return d.dropTables(c)
	}
	return fmt.Errorf("%T does not define anything", command)
}

// skip turns an error into a notice, if the command says IF [NOT] EXISTS.
func (d *definition) skip(allowed bool, err *pgerr.Error, code pgerr.Code) error {
	if !allowed {
		return err
	}
	d.notices = append(d.notices, pgerr.Note(pgerr.New(code, "%s, skipping", err.Message)))
	return nil
}

func noSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, "schema %q does not exist", name)
}

func (d *definition) createSchema(c *plan.CreateSchema) error {
	switch {
	case strings.HasPrefix(c.Name, "pg_"):
		return pgerr.New(pgerr.ReservedName, "unacceptable schema name %q", c.Name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	case d.HasSchema(c.Name):
		return d.skip(c.IfNotExists, pgerr.New(pgerr.DuplicateSchema, "schema %q already exists", c.Name), pgerr.DuplicateSchema)
	}
	d.AddSchema(c.Name)
	return nil
}

func (d *definition) createTable(c *plan.CreateTable) error {
	switch t := c.Table; {
	case !d.HasSchema(t.Schema):
		return noSchema(t.Schema)
	case d.Table(t.Schema, t.Name) != nil:
		return d.skip(c.IfNotExists, pgerr.New(pgerr.DuplicateTable, "relation %q already exists", t.Name), pgerr.DuplicateTable)
	}
	d.AddTable(*c.Table)
	d.created = c.Table
	return nil
}

// check compares a new table's options with what they refer to.
func (t *Txn) check(ctx context.Context, def *catalog.Table) error {
	config := t.config()
	source, err := config.open(def)
	if err != nil {
		return err
	}
	m, isMapped := source.(*mapped.Table)
	if !isMapped {
		return source.(*files.Table).Check()
	}
	if namespace := m.Namespace(); namespace == config.Namespace || namespace == "hbase" {
		return pgerr.New(pgerr.InsufficientPrivilege, "tables in the HBase namespace %q cannot be mapped", namespace).
			WithDetail("The namespaces %q and \"hbase\" hold the state of the gateway and of the cluster.", config.Namespace)
	}
	pending := t.store.count()
	if err = m.Check(ctx); err != nil {
		t.store.keep(pending)
	}
	return err
}
