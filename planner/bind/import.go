package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (b *binder) importSchema(s *ast.ImportForeignSchemaStmt) *plan.ImportSchema {
	c := &plan.ImportSchema{
		Server: s.ServerName, Remote: s.RemoteSchema, Local: s.LocalSchema,
		Except: s.ListType == ast.ImportForeignSchemaType_FDW_IMPORT_SCHEMA_EXCEPT,
	}
	for _, n := range s.TableList {
		c.Tables = append(c.Tables, n.GetRangeVar().Relname)
	}
	for _, n := range s.Options {
		option := n.GetDefElem()
		b.report(option.Location, pgerr.New(pgerr.FDWInvalidOptionName, "invalid option %q", option.Defname).
			WithHint("There are no valid options in this context."))
	}
	return c
}
