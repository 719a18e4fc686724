package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/table/mapped"
	"pghbase/planner/plan"
)

func (b *binder) renameStatement(s *ast.RenameStmt) (command any, tag string) {
	switch s.RenameType {
	case ast.ObjectType_OBJECT_COLUMN:
		// PostgreSQL does not mind here what kind the statement takes the table for.
		a := b.altered(s.Relation, ast.ObjectType_OBJECT_TABLE, s.MissingOk)
		if a.Old != nil {
			b.renameColumn(a.Table, s.Subname, s.Newname)
		}
		return a, "ALTER " + enumName(s.RelationType.String())
	case ast.ObjectType_OBJECT_TABCONSTRAINT:
		a := b.altered(s.Relation, ast.ObjectType_OBJECT_TABLE, s.MissingOk)
		if a.Old != nil {
			b.renameConstraint(a.Table, s.Subname, s.Newname)
		}
		return a, "ALTER TABLE"
	case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_FOREIGN_TABLE, ast.ObjectType_OBJECT_VIEW,
		ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_SEQUENCE, ast.ObjectType_OBJECT_INDEX:
		name := b.dottedName([]string{s.Relation.Catalogname, s.Relation.Schemaname, s.Relation.Relname})
		c := &plan.Rename{Object: enumName(s.RenameType.String()), Name: name, To: s.Newname, IfExists: s.MissingOk}
		return c, "ALTER " + c.Object
	}
	b.unsupported(nowhere, "ALTER %s ... RENAME", enumName(s.RenameType.String()))
	return nil, ""
}

func (b *binder) renameColumn(def *catalog.Table, from, to string) {
	ordinal := def.Named(from)
	switch {
	case def.Kind == catalog.File:
		b.report(nowhere, pgerr.Unsupported("renaming a column of a table of files").
			WithHint("Its name may say which field it reads. Drop the foreign table and create it again; its data stays."))
	case def.Kind == catalog.Sequence:
		b.fail(nowhere, pgerr.WrongObjectType, "cannot rename columns of relation %q", def.Name)
	case ordinal < 0:
		b.fail(nowhere, pgerr.UndefinedColumn, "column %q does not exist", from)
	case def.Named(to) >= 0:
		b.report(nowhere, duplicateColumn(def, to))
	default:
		if def.Kind == catalog.Mapped {
			mapped.PinColumn(def, ordinal)
		}
		def.Columns[ordinal].Name = to
		b.rewriteReferences(def, func(fields []*ast.Node) { respell(fields[len(fields)-1], from, to) })
		for _, index := range def.Indexes {
			if i := slices.Index(index.Include, from); i >= 0 {
				index.Include = slices.Replace(slices.Clone(index.Include), i, i+1, to)
			}
		}
	}
}

func (b *binder) renameConstraint(def *catalog.Table, from, to string) {
	switch check, unique := checkNamed(def, from), uniqueNamed(def, from); {
	case !hasConstraint(def, from):
		b.fail(nowhere, pgerr.UndefinedObject, "constraint %q for table %q does not exist", from, def.Name)
	case hasConstraint(def, to):
		b.report(nowhere, duplicateConstraint(def, to, check < 0))
	case check >= 0:
		def.Checks[check].Name = to
	case unique >= 0:
		def.Indexes[unique].Name = to
	default:
		def.KeyName = to
	}
}

// RenameTable changes the name of a clone of a table, also where its checks and indexes spell it.
func RenameTable(def *catalog.Table, name string) error {
	b := newBinder(&Context{}, nil)
	b.rewriteReferences(def, func(fields []*ast.Node) {
		if len(fields) > 1 || def.Named(def.Name) < 0 {
			respell(fields[max(0, len(fields)-2)], def.Name, name)
		}
	})
	if def.Kind == catalog.Mapped {
		mapped.PinTable(def)
	}
	def.Name = name
	return b.err
}

func respell(field *ast.Node, from, to string) {
	if name := field.GetString_(); name.GetSval() == from {
		name.Sval = to
	}
}

// rewriteReferences edits each column reference in a table's checks and indexes.
func (b *binder) rewriteReferences(def *catalog.Table, edit func(fields []*ast.Node)) {
	var all []*string
	for i := range def.Checks {
		all = append(all, &def.Checks[i].SQL)
	}
	for _, index := range def.Indexes {
		index.Keys = slices.Clone(index.Keys)
		all = append(all, indexSQL(index)...)
	}
	for _, sql := range all {
		tree := b.parseExpr(*sql)
		eachNode(tree, func(n *ast.Node) {
			if ref := n.GetColumnRef(); ref != nil {
				edit(ref.Fields)
			}
		})
		*sql = b.sql(tree)
	}
}

// indexSQL points at an index's expressions.
func indexSQL(index *catalog.Index) (all []*string) {
	for i := range index.Keys {
		all = append(all, &index.Keys[i].SQL)
	}
	if index.Where != "" {
		all = append(all, &index.Where)
	}
	return all
}

// mentioned lists, once each, the names that the column references of an expression end in.
func mentioned(tree *ast.Node) (names []string) {
	eachNode(tree, func(n *ast.Node) {
		if fields := n.GetColumnRef().GetFields(); fields != nil {
			names = append(names, fields[len(fields)-1].GetString_().GetSval())
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}
