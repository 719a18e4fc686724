package bind

import (
	"maps"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/table/mapped"
)

// alterForeign applies an action that only a foreign table takes, or reports false.
// None touches the data: each changes how that is read.
func (b *binder) alterForeign(def *catalog.Table, cmd *ast.AlterTableCmd) (applied bool) {
	switch cmd.Subtype {
	case ast.AlterTableType_AT_GenericOptions:
		def.Options = b.alterOptions(def.Options, cmd.Def)
	case ast.AlterTableType_AT_AlterColumnGenericOptions:
		if i := b.ordinal(def, cmd.Name, nowhere); i >= 0 {
			def.Columns[i].Options = b.alterOptions(def.Columns[i].Options, cmd.Def)
		}
	case ast.AlterTableType_AT_AlterColumnType:
		if i := b.ordinal(def, cmd.Name, nowhere); i >= 0 {
			b.retypeColumn(def, i, cmd.Def.GetColumnDef())
		}
	default:
		return false
	}
	return true
}

// alterOptions returns a copy of some options, with those that a list adds, sets and drops.
func (b *binder) alterOptions(old map[string]string, list *ast.Node) map[string]string {
	options := map[string]string{}
	maps.Copy(options, old)
	for _, n := range list.GetList().Items {
		option := n.GetDefElem()
		drops := option.Defaction == ast.DefElemAction_DEFELEM_DROP
		adds := !drops && option.Defaction != ast.DefElemAction_DEFELEM_SET
		switch _, present := options[option.Defname]; {
		case adds && present:
			b.fail(nowhere, pgerr.DuplicateObject, "option %q provided more than once", option.Defname)
		case !adds && !present:
			b.fail(nowhere, pgerr.UndefinedObject, "option %q not found", option.Defname)
		case drops:
			delete(options, option.Defname)
		default:
			options[option.Defname] = word(option.Arg)
		}
	}
	if len(options) == 0 {
		return nil
	}
	return options
}

func (b *binder) retypeColumn(def *catalog.Table, ordinal int, c *ast.ColumnDef) {
	column := &def.Columns[ordinal]
	if c.RawDefault != nil {
		b.fail(nowhere, pgerr.WrongObjectType, "%q is not a table", def.Name)
	}
	if c.CollClause != nil {
		b.checkCollation(c.CollClause)
	}
	b.refuse(nowhere, feature{"changing the type of an identity column", column.Identity != ""})
	column.Type = b.typeName(c.TypeName)
	if b.checkColumnType(nowhere, *column); !b.failed() {
		b.assign(def, ordinal, nil, nil) // the default must still fit
	}
}

// finishForeign completes a foreign table's definition, once a statement has said all of it.
func (b *binder) finishForeign(def *catalog.Table) {
	for _, check := range def.Checks {
		if !b.failed() {
			b.checkCondition(def, b.parseExpr(check.SQL))
		}
	}
	if def.Kind == catalog.Mapped && !b.failed() {
		if err := mapped.ExpandHive(def); err != nil {
			b.report(nowhere, err)
		}
	}
}
