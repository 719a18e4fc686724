package bind

import (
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
	b.refuse(nowhere, feature{"CREATE SCHEMA AUTHORIZATION", s.Authrole != nil}, feature{"CREATE SCHEMA with elements", s.SchemaElts != nil})
	return &plan.CreateSchema{Name: s.Schemaname, IfNotExists: s.IfNotExists}
}

func (b *binder) createForeignTable(s *ast.CreateForeignTableStmt) *plan.CreateTable {
	kind := catalog.Kind(s.Servername)
	if kind != catalog.Mapped && kind != catalog.File {
		b.report(nowhere, pgerr.New(pgerr.UndefinedObject, "server %q does not exist", s.Servername).WithHint("The servers are hbase and files."))
	}
	def := b.tableDefinition(s.BaseStmt, kind)
	def.Options = b.options(s.Options)
	return &plan.CreateTable{Table: def, IfNotExists: s.BaseStmt.IfNotExists}
}

// newName says where an object goes: the schema named, or the first of the search path.
func (b *binder) newName(v *ast.RangeVar) plan.Name {
	b.sameDatabase(v.Location, v.Catalogname)
	if v.Schemaname != "" {
		return plan.Name{Schema: v.Schemaname, Name: v.Relname}
	}
	path := b.Env.Session.SearchPath()
	if len(path) == 0 {
		b.fail(v.Location, pgerr.InvalidSchemaName, "no schema has been selected to create in")
		return plan.Name{}
	}
	return plan.Name{Schema: path[0], Name: v.Relname}
}

func (b *binder) tableDefinition(s *ast.CreateStmt, kind catalog.Kind) *catalog.Table {
	b.refuse(nowhere, feature{"inheritance or partitioning", s.InhRelations != nil || s.Partspec != nil})
	name := b.newName(s.Relation)
	def := &catalog.Table{Schema: name.Schema, Name: name.Name, Kind: kind}
	for _, n := range s.TableElts {
		if column := n.GetColumnDef(); column != nil {
			b.addColumn(def, column)
		} else if n.GetConstraint() == nil {
			b.unsupported(nowhere, "LIKE in a table's definition")
		}
	}
	for _, n := range s.TableElts {
		if c := n.GetConstraint(); c != nil {
			b.constraint(def, c, words(c.Keys))
		}
	}
	return def
}

func (b *binder) addColumn(def *catalog.Table, c *ast.ColumnDef) {
	if slices.ContainsFunc(def.Columns, func(other catalog.Column) bool { return other.Name == c.Colname }) {
		b.fail(c.Location, pgerr.DuplicateColumn, "column %q specified more than once", c.Colname)
	}
	if len(def.Columns) == maxTableColumns {
		b.fail(c.Location, pgerr.TooManyColumns, "tables can have at most %d columns", maxTableColumns)
	}
	if b.failed() {
		return
	}
	if c.CollClause != nil {
		b.checkCollation(c.CollClause)
	}
	b.refuse(c.Location, feature{"a column's STORAGE or COMPRESSION", c.StorageName != "" || c.Compression != ""})
	t := b.typeName(c.TypeName)
	if element, _ := t.Element(); t.OID == types.Unknown || t.OID == types.Record || t.OID == types.Void || element.OID == types.Record {
		b.fail(c.Location, pgerr.InvalidTableDefinition, "column %q has pseudo-type %s", c.Colname, t)
	}
	def.Columns = append(def.Columns, catalog.Column{Name: c.Colname, Type: t, Options: b.options(c.Fdwoptions)})
	for _, n := range c.Constraints {
		b.constraint(def, n.GetConstraint(), []string{c.Colname})
	}
}

// constraint applies a constraint on the named columns.
func (b *binder) constraint(def *catalog.Table, c *ast.Constraint, names []string) {
	var ordinals []int
	for _, name := range names {
		i := b.ordinal(def, name, c.Location)
		if slices.Contains(ordinals, i) {
			b.fail(c.Location, pgerr.DuplicateColumn, "column %q appears twice in a key", name)
		}
		ordinals = append(ordinals, i)
	}
	b.refuse(c.Location, feature{"DEFERRABLE", c.Deferrable}, feature{"a key's INCLUDE or WITH", c.Including != nil || c.Options != nil})
	if b.failed() {
		return
	}
	switch c.Contype {
	case ast.ConstrType_CONSTR_NULL:
	case ast.ConstrType_CONSTR_NOTNULL:
		def.Columns[ordinals[0]].NotNull = true
	case ast.ConstrType_CONSTR_DEFAULT:
		b.assign(def, ordinals[0], c.RawExpr, b.standalone("DEFAULT expressions", c.RawExpr))
		def.Columns[ordinals[0]].Default = b.sql(c.RawExpr)
	case ast.ConstrType_CONSTR_PRIMARY:
		if def.Key != nil {
			b.fail(c.Location, pgerr.InvalidTableDefinition, "multiple primary keys for table %q are not allowed", def.Name)
		}
		def.Key = ordinals
		for _, i := range ordinals {
			def.Columns[i].NotNull = true
		}
	default:
		b.unsupported(c.Location, "a constraint of kind %s", enumName(c.Contype.String()))
	}
}

// enumName spells a constant of the parser as keywords: OBJECT_FOREIGN_TABLE is FOREIGN TABLE.
func enumName(constant string) string {
	_, name, _ := strings.Cut(constant, "_")
	return strings.ReplaceAll(name, "_", " ")
}

func (b *binder) options(list []*ast.Node) map[string]string {
	if list == nil {
		return nil
	}
	options := map[string]string{}
	for _, n := range list {
		option := n.GetDefElem()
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
			drop.Names = append(drop.Names, plan.Name{Name: word(n)})
		case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_FOREIGN_TABLE:
			parts := append([]string{"", ""}, words(n.GetList().Items)...)
			b.sameDatabase(nowhere, parts[len(parts)-3])
			drop.Names = append(drop.Names, plan.Name{Schema: parts[len(parts)-2], Name: parts[len(parts)-1]})
		default:
			b.unsupported(nowhere, "DROP %s", drop.Object)
		}
	}
	return drop
}
