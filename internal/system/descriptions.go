package system

import (
	"pghbase/catalog"
)

// described is something that may have a comment: an object of a catalog, or a column of it.
type described struct {
	oid, class uint32
	column     int
}

// description is a row of pg_description, or if it is shared by all databases, of pg_shdescription.
type description struct {
	described
	text string
}

func (d description) shared() bool { return d.class == pgDatabase || d.class == pgAuthID }

// descriptions has the comments, and for functions and operators their line of the manual.
type descriptions struct {
	all  []description
	text map[described]string
}

func (d *descriptions) add(oid, class uint32, column int, text string) {
	if text != "" {
		what := described{oid, class, column}
		d.all, d.text[what] = append(d.all, description{what, text}), text
	}
}

func (c *Catalog) listDescriptions() *descriptions {
	d := &descriptions{text: map[described]string{}}
	for name, schema := range c.Schemas {
		d.add(c.SchemaOID(name), pgNamespace, 0, schema.Comment)
	}
	d.add(pgCatalogOID, pgNamespace, 0, "system catalog schema")
	d.add(DatabaseOID, pgDatabase, 0, c.Fixtures[catalog.DatabaseName].Comment)
	for _, name := range catalog.ServerNames {
		d.add(serverOID(name), pgForeignServer, 0, c.Fixtures[name].Comment)
	}
	for _, role := range c.AllRoles() {
		d.add(role.ID, pgAuthID, 0, role.Comment)
	}
	for _, k := range c.objects().classes {
		if k.Index != nil {
			d.add(k.OID, pgClass, 0, k.Index.Comment)
			continue
		}
		d.add(k.OID, pgClass, 0, k.Table.Comment)
		for _, column := range k.Table.Columns {
			d.add(k.OID, pgClass, column.ID, column.Comment)
		}
		for _, constraint := range constraintsOf(k.Table) {
			d.add(constraint.oid, pgConstraint, 0, constraint.comment)
		}
	}
	for _, r := range routines().functions {
		d.add(r.oid, pgProc, 0, r.Doc)
	}
	for _, r := range routines().operators {
		d.add(r.oid, pgOperator, 0, r.Doc)
	}
	return d
}

func init() {
	Register(Relation{
		Name: "pg_description", OID: 2609, Depends: OnCatalog, Columns: "objoid classoid oid, objsubid int4, description text",
		Rows: func(c *Context, add Add) error {
			for _, d := range c.descriptions().all {
				if !d.shared() {
					add(d.oid, d.class, d.column, d.text)
				}
			}
			return nil
		},
	}, Relation{
		Name: "pg_shdescription", OID: 2396, Depends: OnCatalog, Columns: "objoid classoid oid, description text",
		Rows: func(c *Context, add Add) error {
			for _, d := range c.descriptions().all {
				if d.shared() {
					add(d.oid, d.class, d.text)
				}
			}
			return nil
		},
	})
	Define(Function{
		Signatures: "obj_description(oid, name) text; obj_description(oid) text", Call: describeObject(false),
		Doc: "The comment on an object of a catalog.", Example: "obj_description(11, 'pg_namespace')", Want: "system catalog schema",
	}, Function{
		Signatures: "shobj_description(oid, name) text", Call: describeObject(true),
		Doc: "The comment on a database or a role.", Example: "shobj_description(10, 'pg_authid')", Want: "NULL",
	}, Function{
		Signatures: "col_description(oid, int4) text",
		Call: func(c *Context, args Arguments) (any, error) {
			return NullIfZero(c.descriptions().text[described{args.OID(0), pgClass, int(args.Values[1].Int)}]), nil
		},
		Doc: "The comment on a column, by its number.", Example: "col_description('pg_class'::regclass, 1)", Want: "NULL",
	})
}

func describeObject(shared bool) func(*Context, Arguments) (any, error) {
	return func(c *Context, args Arguments) (any, error) {
		classes := []uint32{pgClass, pgNamespace, pgConstraint, pgProc, pgOperator, pgForeignServer}
		if len(args.Values) > 1 {
			named := sourcesByName[[2]string{catalog.PgCatalog, args.Text(1)}]
			if named == nil {
				return nil, nil
			}
			classes = []uint32{named.OID}
		}
		for _, class := range classes {
			d := description{described: described{oid: args.OID(0), class: class}}
			if text := c.descriptions().text[d.described]; text != "" && d.shared() == shared {
				return text, nil
			}
		}
		return nil, nil
	}
}
