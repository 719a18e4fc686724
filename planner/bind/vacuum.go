package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (b *binder) vacuum(s *ast.VacuumStmt) *plan.Vacuum {
	v := &plan.Vacuum{Rights: b.Rights}
	if s.Rels != nil {
		v.Tables = []*catalog.Table{}
	}
	for _, n := range s.Options {
		switch option := n.GetDefElem(); option.Defname {
		case "verbose":
			v.Verbose = b.flag(option)
		case "analyze":
			if v.Analyze = nil; b.flag(option) {
				v.Analyze = b.analyzed(s.Rels)
			}
		case "full", "freeze", "disable_page_skipping", "skip_locked":
			b.refuse(option.Location, feature{"VACUUM " + strings.ToUpper(option.Defname), b.flag(option)})
		case "index_cleanup", "process_toast", "truncate", "parallel":
			b.unsupported(option.Location, "VACUUM %s", strings.ToUpper(option.Defname))
		default:
			b.fail(option.Location, pgerr.SyntaxError, "unrecognized VACUUM option %q", option.Defname)
		}
	}
	for _, n := range s.Rels {
		named := n.GetVacuumRelation()
		if named.VaCols != nil && v.Analyze == nil {
			b.fail(nowhere, pgerr.FeatureNotSupported, "ANALYZE option must be specified when a column list is provided")
		}
		if t := b.userTable(named.Relation); t != nil && b.maintains(t.Def(), "vacuum") {
			v.Tables = append(v.Tables, t.Def())
		}
	}
	return v
}
