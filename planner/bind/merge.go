package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// merge joins the source to the target, keeping the rows without a match if any
// clause is about them.
func (b *binder) merge(t *target, s *ast.MergeStmt) {
	b.refuse(nowhere, feature{"MERGE with RETURNING", s.ReturningClause != nil})
	b.scanTokens(t)
	from := b.fromItem(s.SourceRelation, nil)
	b.checkNames([]*relation{t.relation}, from.relations)
	both := append(slices.Clone(from.relations), t.relation)
	b.scope.relations = both
	join := &plan.Join{Left: from.node, Right: t.scan, On: b.clause("JOIN/ON", s.JoinCondition)}
	t.node.Input, t.node.Recheck, t.node.Once = join, join.On, true
	exhausted := map[bool]bool{}
	for _, n := range s.MergeWhenClauses {
		clause := n.GetMergeWhenClause()
		b.refuse(nowhere, feature{"WHEN NOT MATCHED BY SOURCE", clause.MatchKind == ast.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE})
		matched := clause.MatchKind == ast.MergeMatchKind_MERGE_WHEN_MATCHED
		if exhausted[matched] {
			b.fail(nowhere, pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		exhausted[matched] = clause.Condition == nil
		if b.scope.relations = both; !matched {
			b.scope.relations, join.Kind = from.relations, plan.Left
		}
		action := b.mergeAction(t, clause)
		action.When = expr.AllOf(append([]*expr.Expr{notIf(matched, expr.Predicate(expr.IsNull, t.node.Token))},
			expr.Conjuncts(b.clause("WHEN", clause.Condition))...))
		t.node.Actions = append(t.node.Actions, action)
	}
}

func (b *binder) mergeAction(t *target, clause *ast.MergeWhenClause) *plan.Action {
	switch clause.CommandType {
	case ast.CmdType_CMD_UPDATE:
		return &plan.Action{Kind: plan.Update, Values: b.assignments(t, clause.TargetList)}
	case ast.CmdType_CMD_DELETE:
		return &plan.Action{Kind: plan.Delete}
	case ast.CmdType_CMD_INSERT:
		defer b.forbid(limits{forbids: "VALUES"})()
		ordinals := b.insertColumns(t.def, clause.TargetList)
		row := b.insertRow(t.def, ordinals, clause.TargetList != nil, clause.Values)
		b.overriding(t.def, ordinals, row, [][]*ast.Node{clause.Values}, clause.Override)
		return b.insertAction(t.def, ordinals, row)
	}
	return &plan.Action{Kind: plan.Nothing}
}
