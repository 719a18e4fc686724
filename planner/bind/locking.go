package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// checkLocking refuses the locking clauses that rewriting a row cannot stand for.
func (b *binder) checkLocking(s *ast.SelectStmt) {
	for _, n := range s.LockingClause {
		clause := n.GetLockingClause()
		if s.Op != ast.SetOperation_SETOP_NONE {
			b.fail(nowhere, pgerr.FeatureNotSupported, "FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT")
		}
		b.refuse(nowhere,
			feature{"FOR SHARE", clause.Strength < ast.LockClauseStrength_LCS_FORNOKEYUPDATE},
			feature{"FOR UPDATE with NOWAIT or SKIP LOCKED", clause.WaitPolicy != ast.LockWaitPolicy_LockWaitBlock},
			feature{"FOR UPDATE on VALUES", s.ValuesLists != nil},
			feature{"FOR UPDATE inside another statement", s != b.outermost})
	}
}

// lockRows binds FOR UPDATE as an update that changes no value. It takes the
// order from the tail, since rows are sorted, then locked, then counted.
func (b *binder) lockRows(s *ast.SelectStmt, from plan.Node, where *expr.Expr, t *tail) plan.Node {
	scan, isScan := from.(*plan.Scan)
	q := b.scope.query
	b.refuse(nowhere,
		feature{"FOR UPDATE on anything but one table of the gateway's own", !isScan || scan.Table.Def().Kind != catalog.Owned},
		feature{"FOR UPDATE with GROUP BY or aggregate functions", s.GroupClause != nil || s.HavingClause != nil || q.aggregates != nil},
		feature{"FOR UPDATE with window or set-returning functions", q.windows != nil || q.sets > 0},
		feature{"FOR UPDATE with DISTINCT or WITH TIES", s.DistinctClause != nil || t.ties})
	if b.failed() {
		return from
	}
	b.checkLockedNames(s)
	def := scan.Table.Def()
	if def.Query != nil {
		b.fail(nowhere, pgerr.WrongObjectType, "cannot lock rows in materialized view %q", def.Name)
	}
	node := &plan.Modify{Table: scan.Table, Old: slices.Clone(scan.Cols), Recheck: where, OneByOne: t.count != nil}
	node.Actions = []*plan.Action{{Kind: plan.Update, Values: make([]*expr.Expr, len(def.Columns))}}
	for _, old := range node.Old {
		node.New = append(node.New, b.copyOf(old.Expr()))
	}
	b.scanTokens(&target{scan: scan, node: node})
	node.Input = sorted(plan.Filtered(scan, where), t.order)
	b.allowChange(node, nil)
	t.order, t.orderBy, b.writes = nil, nil, true
	return node
}

func (b *binder) checkLockedNames(s *ast.SelectStmt) {
	for _, clause := range s.LockingClause {
		for _, n := range clause.GetLockingClause().LockedRels {
			if v := n.GetRangeVar(); v.Schemaname != "" || v.Relname != b.scope.relations[0].name {
				b.fail(v.Location, pgerr.UndefinedTable, "relation %q in FOR UPDATE clause not found in FROM clause", v.Relname)
			}
		}
	}
}
