package bind

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// altered starts the change of a table that the statement calls an object of some kind.
func (b *binder) altered(v *ast.RangeVar, kind ast.ObjectType, ifExists bool) *plan.AlterTable {
	if ifExists && b.lookup(v) == nil {
		b.skipping("relation %q does not exist", v.Relname)
		return &plan.AlterTable{}
	}
	t := b.table(v)
	if t == nil {
		return &plan.AlterTable{}
	}
	if object := strings.ToLower(enumName(kind.String())); object != "table" && object != t.Def().Object() {
		b.fail(nowhere, pgerr.WrongObjectType, "%q is not a %s", v.Relname, object)
	}
	return &plan.AlterTable{Old: t.Def(), Definition: plan.Definition{Table: t.Def().Clone()}}
}

func (b *binder) skipping(format string, args ...any) {
	b.notices = append(b.notices, pgerr.Note(pgerr.New(pgerr.SuccessfulCompletion, format+", skipping", args...)))
}

func (b *binder) alterTable(s *ast.AlterTableStmt) *plan.AlterTable {
	b.refuse(nowhere, feature{"ALTER INDEX other than RENAME", s.Objtype == ast.ObjectType_OBJECT_INDEX},
		feature{"ALTER TYPE", s.Objtype == ast.ObjectType_OBJECT_TYPE})
	a := b.altered(s.Relation, s.Objtype, s.MissingOk)
	if a.Old == nil {
		return a
	}
	var constraints []tableConstraint
	for _, n := range slices.SortedStableFunc(slices.Values(s.Cmds), func(x, y *ast.Node) int { return cmp.Compare(pass(x), pass(y)) }) {
		cmd := n.GetAlterTableCmd()
		if !a.Old.Foreign() && a.Old.Object() != "table" {
			// PostgreSQL lets a view have defaults, an owner and so on, but no new columns or constraints.
			b.refuse(nowhere, feature{"ALTER ... " + spelled(cmd) + " on a " + a.Old.Object(), pass(n) == 2 &&
				cmd.Subtype != ast.AlterTableType_AT_SetNotNull && cmd.Subtype != ast.AlterTableType_AT_AddConstraint})
			b.report(nowhere, pgerr.New(pgerr.WrongObjectType, "ALTER action %s cannot be performed on relation %q", spelled(cmd), a.Old.Name).
				WithDetail("This operation is not supported for %ss.", a.Old.Object()))
		}
		if !b.failed() {
			constraints = append(constraints, b.alterAction(a, cmd)...)
		}
	}
	for _, c := range constraints {
		if b.constrain(a.Table, c); c.Contype == ast.ConstrType_CONSTR_CHECK && !b.failed() {
			check := a.Table.Checks[len(a.Table.Checks)-1]
			a.Proofs = append(a.Proofs, plan.Proof{SQL: check.SQL, Failure: pgerr.New(pgerr.CheckViolation,
				"check constraint %q of relation %q is violated by some row", check.Name, a.Old.Name)})
		}
	}
	if a.Old.Foreign() {
		b.finishForeign(a.Table)
	}
	return a
}

// pass orders the actions of one statement as PostgreSQL does: what drops, new columns, the rest.
func pass(n *ast.Node) int {
	switch cmd := n.GetAlterTableCmd(); cmd.Subtype {
	case ast.AlterTableType_AT_DropColumn, ast.AlterTableType_AT_DropConstraint, ast.AlterTableType_AT_DropNotNull:
		return 0
	case ast.AlterTableType_AT_AddColumn:
		return 1
	}
	return 2
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// spelled is an action as keywords: AT_AddColumn is ADD COLUMN.
func spelled(cmd *ast.AlterTableCmd) string {
	return strings.ToUpper(wordStart.ReplaceAllString(enumName(cmd.Subtype.String()), " $0"))
}

// alterAction applies one action, but returns the constraints that it adds.
func (b *binder) alterAction(a *plan.AlterTable, cmd *ast.AlterTableCmd) []tableConstraint {
	switch cmd.Subtype {
	case ast.AlterTableType_AT_AddColumn:
		return b.alterAddColumn(a, cmd)
	case ast.AlterTableType_AT_AddConstraint:
		return []tableConstraint{{cmd.Def.GetConstraint(), words(cmd.Def.GetConstraint().Keys)}}
	case ast.AlterTableType_AT_DropColumn:
		b.dropColumn(a, cmd)
	case ast.AlterTableType_AT_DropConstraint:
		b.dropConstraint(a.Table, cmd)
	case ast.AlterTableType_AT_ColumnDefault, ast.AlterTableType_AT_SetNotNull, ast.AlterTableType_AT_DropNotNull:
		if i := b.ordinal(a.Table, cmd.Name, nowhere); i >= 0 {
			b.alterColumn(a, i, cmd)
		}
	default:
		if !a.Table.Foreign() || !b.alterForeign(a.Table, cmd) {
			b.unsupported(nowhere, "ALTER TABLE ... %s", spelled(cmd))
		}
	}
	return nil
}

func (b *binder) alterAddColumn(a *plan.AlterTable, cmd *ast.AlterTableCmd) []tableConstraint {
	def, c := a.Table, cmd.Def.GetColumnDef()
	if def.Named(c.Colname) >= 0 {
		err := duplicateColumn(def, c.Colname)
		if cmd.MissingOk {
			b.notices = append(b.notices, pgerr.Note(pgerr.New(err.Code, "%s, skipping", err.Message)))
		} else {
			b.report(nowhere, err)
		}
		return nil
	}
	sequences := len(a.Sequences)
	constraints := b.addColumn(&a.Definition, c)
	if b.failed() {
		return nil
	}
	last := len(def.Columns) - 1
	column := def.Columns[last]
	switch value := b.assign(def, last, nil, nil); {
	case len(a.Sequences) > sequences:
		a.Added = append(a.Added, plan.AddedColumn{ID: column.ID, SQL: "DEFAULT"})
	case value.Volatile():
		a.Added = append(a.Added, plan.AddedColumn{ID: column.ID, SQL: column.Default})
	default:
		a.Added = append(a.Added, plan.AddedColumn{ID: column.ID, Value: value})
	}
	return constraints
}

func duplicateColumn(def *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateColumn, "column %q of relation %q already exists", name, def.Name)
}

func (b *binder) alterColumn(a *plan.AlterTable, ordinal int, cmd *ast.AlterTableCmd) {
	def, column := a.Table, &a.Table.Columns[ordinal]
	switch {
	case cmd.Subtype == ast.AlterTableType_AT_SetNotNull:
		if !column.NotNull {
			column.NotNull, a.Proofs = true, append(a.Proofs, plan.NoNulls(def.Name, column.Name))
		}
	case column.Identity != "":
		b.fail(nowhere, pgerr.SyntaxError, "column %q of relation %q is an identity column", column.Name, def.Name)
	case cmd.Subtype == ast.AlterTableType_AT_ColumnDefault:
		b.setDefault(def, ordinal, cmd.Def)
	case slices.Contains(def.Key, ordinal):
		b.fail(nowhere, pgerr.InvalidTableDefinition, "column %q is in a primary key", column.Name)
	default:
		column.NotNull = false
	}
}

// dropColumn takes the checks and indexes on a column with it.
func (b *binder) dropColumn(a *plan.AlterTable, cmd *ast.AlterTableCmd) {
	def := a.Table
	if cmd.MissingOk && def.Named(cmd.Name) < 0 {
		b.skipping("column %q of relation %q does not exist", cmd.Name, def.Name)
		return
	}
	ordinal := b.ordinal(def, cmd.Name, nowhere)
	if b.refuse(nowhere, feature{"dropping a column of the primary key", slices.Contains(def.Key, ordinal)}); b.failed() {
		return
	}
	if cmd.Behavior == ast.DropBehavior_DROP_CASCADE {
		a.Cascade = append(a.Cascade, def.Columns[ordinal].ID)
	}
	def.Columns = slices.Delete(def.Columns, ordinal, ordinal+1)
	for i, key := range def.Key {
		if key > ordinal {
			def.Key[i]--
		}
	}
	uses := func(sql *string) bool { return slices.Contains(mentioned(b.parseExpr(*sql)), cmd.Name) }
	def.Checks = slices.DeleteFunc(def.Checks, func(c catalog.Check) bool { return uses(&c.SQL) })
	def.Indexes = slices.DeleteFunc(def.Indexes, func(index *catalog.Index) bool {
		return slices.Contains(index.Include, cmd.Name) || slices.ContainsFunc(indexSQL(index), uses)
	})
}

func (b *binder) dropConstraint(def *catalog.Table, cmd *ast.AlterTableCmd) {
	const missing = "constraint %q of relation %q does not exist"
	switch check, unique := checkNamed(def, cmd.Name), uniqueNamed(def, cmd.Name); {
	case check >= 0:
		def.Checks = slices.Delete(def.Checks, check, check+1)
	case unique >= 0:
		def.DropIndex(def.Indexes[unique].ID)
	case def.KeyName == cmd.Name:
		b.unsupported(nowhere, "dropping a primary key")
	case cmd.MissingOk:
		b.skipping(missing, cmd.Name, def.Name)
	default:
		b.fail(nowhere, pgerr.UndefinedObject, missing, cmd.Name, def.Name)
	}
}
