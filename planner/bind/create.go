package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// maxTableColumns is PostgreSQL's limit.
const maxTableColumns = 1600

func (b *binder) createSchema(s *ast.CreateSchemaStmt) *plan.CreateSchema {
	b.refuse(nowhere, feature{"CREATE SCHEMA with elements", s.SchemaElts != nil})
	c := &plan.CreateSchema{Name: s.Schemaname, IfNotExists: s.IfNotExists}
	if s.Authrole != nil {
		c.Owner = b.roleName(s.Authrole)
		c.Name = cmp.Or(c.Name, c.Owner)
	}
	return c
}

func (b *binder) createForeignTable(s *ast.CreateForeignTableStmt) *plan.CreateTable {
	kind := catalog.Kind(s.Servername)
	if kind != catalog.Mapped && kind != catalog.File {
		b.report(nowhere, pgerr.New(pgerr.UndefinedObject, "server %q does not exist", s.Servername).WithHint("The servers are hbase and files."))
	}
	c := b.createTable(s.BaseStmt, kind)
	c.Table.Options = b.options(s.Options)
	// Some encodings have a NULL for parts of a row key, so there the word counts even in a primary key.
	for _, n := range s.BaseStmt.TableElts {
		if column := n.GetColumnDef(); kind == catalog.Mapped && !b.failed() && slices.ContainsFunc(column.GetConstraints(), saysNull) {
			c.Table.Columns[c.Table.Named(column.Colname)].NotNull = false
		}
	}
	b.finishForeign(c.Table)
	return c
}

func saysNull(n *ast.Node) bool { return n.GetConstraint().Contype == ast.ConstrType_CONSTR_NULL }

func (b *binder) createTable(s *ast.CreateStmt, kind catalog.Kind) *plan.CreateTable {
	b.refuse(nowhere, feature{"partitioning", s.Partspec != nil || s.Partbound != nil}, feature{"inheritance", s.InhRelations != nil},
		feature{"CREATE TABLE OF a type", s.OfTypename != nil})
	c := b.newTable(&ast.IntoClause{
		Rel: s.Relation, Options: s.Options, OnCommit: s.Oncommit, TableSpaceName: s.Tablespacename, AccessMethod: s.AccessMethod,
	}, kind, s.IfNotExists)
	// A constraint may name a column that comes after it.
	var constraints []tableConstraint
	for _, n := range s.TableElts {
		switch {
		case n.GetColumnDef() != nil:
			constraints = append(constraints, b.addColumn(&c.Definition, n.GetColumnDef())...)
		case n.GetConstraint() != nil:
			constraints = append(constraints, tableConstraint{n.GetConstraint(), words(n.GetConstraint().Keys)})
		default:
			b.unsupported(nowhere, "LIKE in a table's definition")
		}
	}
	for _, primary := range []bool{true, false} {
		for _, each := range constraints {
			if primary == (each.Contype == ast.ConstrType_CONSTR_PRIMARY) {
				b.constrain(c.Table, each)
			}
		}
	}
	dropRepeatedKeys(c.Table)
	return c
}

// newTable starts the creation of a table, with no columns yet.
func (b *binder) newTable(into *ast.IntoClause, kind catalog.Kind, ifNotExists bool) *plan.CreateTable {
	b.refuse(nowhere, feature{"TABLESPACE", into.TableSpaceName != ""}, feature{"a table's access method", into.AccessMethod != ""},
		feature{"ON COMMIT DELETE ROWS", into.OnCommit == ast.OnCommitAction_ONCOMMIT_DELETE_ROWS})
	name := b.newName(into.Rel)
	if into.OnCommit > ast.OnCommitAction_ONCOMMIT_NOOP && name.Schema != b.TempSchema {
		b.fail(nowhere, pgerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	return &plan.CreateTable{
		Definition:  plan.Definition{Table: &catalog.Table{Schema: name.Schema, Name: name.Name, Kind: kind, Options: b.options(into.Options)}},
		IfNotExists: ifNotExists, DropOnCommit: into.OnCommit == ast.OnCommitAction_ONCOMMIT_DROP,
	}
}

// newName says where an object goes: the schema named, or the first of the search path.
func (b *binder) newName(v *ast.RangeVar) plan.Name {
	b.sameDatabase(v.Location, v.Catalogname)
	b.refuse(v.Location, feature{"UNLOGGED", v.Relpersistence == "u"})
	name := plan.Name{Schema: b.schema(v.Location, v.Schemaname), Name: v.Relname}
	switch path := b.Env.Session.SearchPath(); {
	case v.Relpersistence == "t" && name.Schema != "" && name.Schema != b.TempSchema:
		b.fail(v.Location, pgerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	case v.Relpersistence == "t":
		name.Schema = b.TempSchema
	case name.Schema != "":
	case len(path) == 0:
		b.fail(v.Location, pgerr.InvalidSchemaName, "no schema has been selected to create in")
	default:
		name.Schema = path[0]
	}
	return name
}

// schema returns the catalog's name for a schema as it was written.
func (b *binder) schema(at int32, name string) string {
	if name == catalog.Temporary {
		return b.TempSchema
	}
	if catalog.IsTemporary(name) && name != b.TempSchema {
		b.fail(at, pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
	}
	return name
}

// appendColumn gives a column its ID and its place.
func (b *binder) appendColumn(def *catalog.Table, at int32, c catalog.Column) {
	if def.Named(c.Name) >= 0 {
		b.fail(at, pgerr.DuplicateColumn, "column %q specified more than once", c.Name)
	}
	if len(def.Columns) == maxTableColumns {
		b.fail(at, pgerr.TooManyColumns, "tables can have at most %d columns", maxTableColumns)
	}
	b.checkColumnType(at, c)
	if !b.failed() {
		def.LastColumn++
		c.ID = def.LastColumn
		def.Columns = append(def.Columns, c)
	}
}

func (b *binder) checkColumnType(at int32, c catalog.Column) {
	if element, _ := c.Type.Element(); slices.Contains([]types.OID{types.Unknown, types.Record, types.Void, types.AnyArray}, c.Type.OID) || element.OID == types.Record {
		b.fail(at, pgerr.InvalidTableDefinition, "column %q has pseudo-type %s", c.Name, c.Type)
	}
}

// enumName spells a constant of the parser as keywords: OBJECT_FOREIGN_TABLE is FOREIGN TABLE.
func enumName(constant string) string {
	_, name, _ := strings.Cut(constant, "_")
	return strings.NewReplacer("_", " ", "MATVIEW", "MATERIALIZED VIEW").Replace(name)
}

func (b *binder) options(list []*ast.Node) map[string]string {
	if list == nil {
		return nil
	}
	options := map[string]string{}
	for _, n := range list {
		option := n.GetDefElem()
		b.refuse(option.Location, feature{"an option with a namespace", option.Defnamespace != ""})
		if _, repeated := options[option.Defname]; repeated {
			b.fail(option.Location, pgerr.DuplicateObject, "option %q provided more than once", option.Defname)
		}
		options[option.Defname] = word(option.Arg)
	}
	return options
}

func (b *binder) drop(s *ast.DropStmt) *plan.Drop {
	drop := &plan.Drop{Object: enumName(s.RemoveType.String()), IfExists: s.MissingOk, Cascade: s.Behavior == ast.DropBehavior_DROP_CASCADE}
	for _, n := range s.Objects {
		switch s.RemoveType {
		case ast.ObjectType_OBJECT_SCHEMA:
			drop.Names = append(drop.Names, plan.Name{Name: b.schema(nowhere, word(n))})
		case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_FOREIGN_TABLE, ast.ObjectType_OBJECT_VIEW,
			ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_SEQUENCE:
			drop.Names = append(drop.Names, b.dottedName(words(n.GetList().Items)))
		default:
			b.unsupported(nowhere, "DROP %s", drop.Object)
		}
	}
	return drop
}

// dottedName reads a name of up to three parts.
func (b *binder) dottedName(parts []string) plan.Name {
	parts = append([]string{"", ""}, parts...)
	b.sameDatabase(nowhere, parts[len(parts)-3])
	return plan.Name{Schema: b.schema(nowhere, parts[len(parts)-2]), Name: parts[len(parts)-1]}
}

func (b *binder) truncate(s *ast.TruncateStmt) *plan.Truncate {
	c := &plan.Truncate{RestartIdentity: s.RestartSeqs}
	for _, n := range s.Relations {
		switch t := b.userTable(n.GetRangeVar()); {
		case t == nil:
		case t.Def().Foreign():
			b.fail(nowhere, pgerr.FeatureNotSupported, "cannot truncate foreign table %q", t.Def().Name)
		case t.Def().Object() != "table":
			b.fail(nowhere, pgerr.WrongObjectType, "%q is not a table", t.Def().Name)
		case !slices.Contains(c.Tables, t.Def()):
			b.deny(b.Rights.Need(t.Def().Guarded(), catalog.Truncate))
			c.Tables = append(c.Tables, t.Def())
		}
	}
	return c
}
