package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/planner/plan"
)

// createExtension accepts the one extension that is always there, since tools create it before they read its view.
func (b *binder) createExtension(s *ast.CreateExtensionStmt) *plan.Builtin {
	if s.Extname != "pg_stat_statements" {
		b.unsupported(nowhere, "CREATE EXTENSION %s", s.Extname)
	}
	for _, n := range s.Options {
		option := n.GetDefElem()
		b.refuse(option.Location, feature{"a schema or version for pg_stat_statements", option.Defname != "cascade" && word(option.Arg) != "pg_catalog"})
	}
	return &plan.Builtin{}
}
