package bind

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// word is the text of a constant or name that is an option's value.
func word(n *ast.Node) string {
	c := n.GetAConst()
	switch {
	case n == nil:
		return "true"
	case n.GetInteger() != nil || c.GetIval() != nil:
		return strconv.Itoa(int(n.GetInteger().GetIval() + c.GetIval().GetIval()))
	case n.GetBoolean() != nil || c.GetBoolval() != nil:
		return strconv.FormatBool(n.GetBoolean().GetBoolval() || c.GetBoolval().GetBoolval())
	case n.GetAStar() != nil:
		return "*"
	case n.GetTypeName() != nil:
		return strings.Join(words(n.GetTypeName().Names), ".")
	}
	return n.GetString_().GetSval() + n.GetFloat().GetFval() + c.GetSval().GetSval() + c.GetFval().GetFval()
}

func (b *binder) flag(option *ast.DefElem) bool {
	value, _, err := types.TextParser(types.Bool.Type(), nil)(nil, []byte(word(option.Arg)))
	if err != nil {
		b.fail(option.Location, pgerr.SyntaxError, "%s requires a Boolean value", option.Defname)
	}
	return value.Int != 0
}

func (b *binder) set(s *ast.VariableSetStmt) (*plan.Set, string) {
	set := &plan.Set{Settings: []plan.Setting{{Name: s.Name}}, Local: s.IsLocal}
	switch s.Kind {
	case ast.VariableSetKind_VAR_RESET, ast.VariableSetKind_VAR_RESET_ALL:
		return set, "RESET"
	case ast.VariableSetKind_VAR_SET_CURRENT:
		set.Settings[0].Current = true
	case ast.VariableSetKind_VAR_SET_MULTI:
		b.refuse(nowhere, feature{"SET TRANSACTION SNAPSHOT", s.Name == "TRANSACTION SNAPSHOT"})
		if set.Local = s.Name == "TRANSACTION"; set.Local {
			set.Settings = transactionModes("", s.Args)
		} else {
			set.Settings = transactionModes("default_", s.Args)
		}
	case ast.VariableSetKind_VAR_SET_VALUE:
		for _, arg := range s.Args {
			set.Settings[0].Values = append(set.Settings[0].Values, b.settingValue(arg))
		}
	}
	return set, "SET"
}

// settingValue spells SET TIME ZONE INTERVAL '5:30' as the number of hours.
func (b *binder) settingValue(n *ast.Node) string {
	if n.GetTypeCast() == nil {
		return word(n)
	}
	seconds, err := expr.Value(b.call(nowhere, "date_part", text(types.Text, "epoch"), b.expr(n)), &expr.Scope{Env: b.Env})
	if err != nil {
		b.report(nowhere, err)
	}
	return strconv.FormatFloat(seconds.Float/3600, 'f', -1, 64)
}

func transactionModes(prefix string, options []*ast.Node) (settings []plan.Setting) {
	for _, n := range options {
		option := n.GetDefElem()
		settings = append(settings, plan.Setting{Name: prefix + option.GetDefname(), Values: []string{word(option.GetArg())}})
	}
	return settings
}

var transactionVerbs = map[ast.TransactionStmtKind]struct {
	verb plan.TransactionVerb
	tag  string
}{
	ast.TransactionStmtKind_TRANS_STMT_BEGIN:       {plan.Begin, "BEGIN"},
	ast.TransactionStmtKind_TRANS_STMT_START:       {plan.Begin, "START TRANSACTION"},
	ast.TransactionStmtKind_TRANS_STMT_COMMIT:      {plan.Commit, "COMMIT"},
	ast.TransactionStmtKind_TRANS_STMT_ROLLBACK:    {plan.Rollback, "ROLLBACK"},
	ast.TransactionStmtKind_TRANS_STMT_SAVEPOINT:   {plan.Savepoint, "SAVEPOINT"},
	ast.TransactionStmtKind_TRANS_STMT_RELEASE:     {plan.Release, "RELEASE"},
	ast.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO: {plan.RollbackTo, "ROLLBACK"},
}

func (b *binder) transaction(s *ast.TransactionStmt) (*plan.Transaction, string) {
	kind, ok := transactionVerbs[s.Kind]
	b.refuse(nowhere, feature{"two-phase commit", !ok})
	return &plan.Transaction{Verb: kind.verb, Modes: transactionModes("", s.Options), Savepoint: s.SavepointName, Chain: s.Chain}, kind.tag
}

var discarded = map[ast.DiscardMode]plan.Discarded{
	ast.DiscardMode_DISCARD_ALL: plan.DiscardAll, ast.DiscardMode_DISCARD_PLANS: plan.DiscardPlans,
	ast.DiscardMode_DISCARD_SEQUENCES: plan.DiscardSequences, ast.DiscardMode_DISCARD_TEMP: plan.DiscardTemp,
}
