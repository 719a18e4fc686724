package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (b *binder) analyze(s *ast.VacuumStmt) *plan.Analyze {
	for _, n := range s.Options {
		switch option := n.GetDefElem(); option.Defname {
		case "skip_locked": // ANALYZE takes no lock, so it has none to wait for.
			b.flag(option)
		case "verbose":
			b.refuse(option.Location, feature{"ANALYZE VERBOSE", b.flag(option)})
		default:
			b.fail(option.Location, pgerr.SyntaxError, "unrecognized ANALYZE option %q", option.Defname)
		}
	}
	return b.analyzed(s.Rels)
}

// analyzed binds the list of tables of ANALYZE or VACUUM ANALYZE.
func (b *binder) analyzed(list []*ast.Node) *plan.Analyze {
	a := &plan.Analyze{All: len(list) == 0, Rights: b.Rights}
	for _, n := range list {
		relation := n.GetVacuumRelation()
		source := b.userTable(relation.Relation)
		if source == nil {
			break
		}
		def := source.Def()
		if !b.maintains(def, "analyze") {
			continue
		}
		if def.Kind == catalog.View || def.Kind == catalog.Sequence {
			const message = "skipping %q --- cannot analyze non-tables or special system tables"
			b.notices = append(b.notices, pgerr.Warning(pgerr.New(pgerr.GeneralWarning, message, def.Name)))
			continue
		}
		t := plan.Analyzed{Table: def}
		for _, column := range relation.VaCols {
			name := column.GetString_().GetSval()
			ordinal := b.ordinal(def, name, nowhere)
			if slices.Contains(t.Ordinals, ordinal) {
				b.fail(nowhere, pgerr.DuplicateColumn, "column %q of relation %q appears more than once", name, def.Name)
			}
			t.Ordinals = append(t.Ordinals, ordinal)
		}
		a.Tables = append(a.Tables, t)
	}
	return a
}
