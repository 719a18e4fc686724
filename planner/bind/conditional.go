package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// maxRepeated bounds an expression that syntax makes us write twice, since
// nesting such syntax would double the tree at each level.
const maxRepeated = 1000

// share returns use(value), in which value may stand many times. A value that
// is costly or volatile is computed once.
func (b *binder) share(value *expr.Expr, use func(*expr.Expr) *expr.Expr) *expr.Expr {
	if value.Cheap() {
		return use(value)
	}
	body := use(&expr.Expr{Op: expr.Bound, Type: value.Type})
	return &expr.Expr{Op: expr.Let, Type: body.Type, Args: []*expr.Expr{value, body}}
}

// repeatable returns e, which is about to be written twice.
func (b *binder) repeatable(e *expr.Expr) *expr.Expr {
	if e.Exceeds(maxRepeated) {
		return b.report(nowhere, tooComplex("An operand of a row comparison or BETWEEN SYMMETRIC may have %d terms.", maxRepeated))
	}
	return e
}

// branches binds operands that are evaluated for some rows only, and so cannot make rows.
func (b *binder) branches(construct string, nodes []*ast.Node) []*expr.Expr {
	sets := b.scope.query.sets
	list := b.exprs(nodes)
	b.noNewSets(construct, sets)
	return list
}

func (b *binder) noNewSets(construct string, before int) {
	if b.scope.query.sets != before {
		b.fail(nowhere, pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", construct)
	}
}

func (b *binder) caseExpr(c *ast.CaseExpr) *expr.Expr {
	defer b.noNewSets("CASE", b.scope.query.sets)
	if c.Arg == nil {
		return b.caseArms(c, func(when *ast.CaseWhen) *expr.Expr { return b.condition("CASE/WHEN", when.Expr) })
	}
	return b.share(b.known(b.expr(c.Arg)), func(value *expr.Expr) *expr.Expr {
		return b.caseArms(c, func(when *ast.CaseWhen) *expr.Expr {
			return b.operator(when.Location, "=", value, b.expr(when.Expr))
		})
	})
}

func (b *binder) caseArms(c *ast.CaseExpr, test func(*ast.CaseWhen) *expr.Expr) *expr.Expr {
	var conditions []*expr.Expr
	results := []*expr.Expr{null(types.Unknown.Type())} // ELSE weighs most in choosing the type
	for _, arm := range c.Args {
		conditions = append(conditions, test(arm.GetCaseWhen()))
		results = append(results, b.expr(arm.GetCaseWhen().Result))
	}
	if c.Defresult != nil {
		results[0] = b.expr(c.Defresult)
	}
	results, t := b.unify("CASE", c.Location, results)
	e := &expr.Expr{Op: expr.Case, Type: t}
	for i, condition := range conditions {
		e.Args = append(e.Args, condition, results[i+1])
	}
	e.Args = append(e.Args, results[0])
	return e
}

// nullIf has the type that = gives its first argument. Integers and the like
// have operators for mixed widths in PostgreSQL, and so keep their own.
func (b *binder) nullIf(e *ast.A_Expr) *expr.Expr {
	return b.share(b.expr(e.Lexpr), func(value *expr.Expr) *expr.Expr {
		equal := b.operator(e.Location, "=", value, b.expr(e.Rexpr))
		if b.failed() {
			return equal
		}
		result := equal.Args[0]
		for _, family := range mixedFamilies {
			if slices.Contains(family, value.Type.OID) && slices.Contains(family, result.Type.OID) {
				result = value
			}
		}
		return &expr.Expr{Op: expr.Case, Type: result.Type, Args: []*expr.Expr{equal, null(result.Type), result}}
	})
}

var mixedFamilies = [][]types.OID{
	{types.Int2, types.Int4, types.Int8},
	{types.Float4, types.Float8},
	{types.Date, types.Timestamp, types.Timestamptz},
}

func (b *binder) minMax(e *ast.MinMaxExpr) *expr.Expr {
	construct, f := "LEAST", function.Syntax.Least
	if e.Op == ast.MinMaxOp_IS_GREATEST {
		construct, f = "GREATEST", function.Syntax.Greatest
	}
	args, t := b.unify(construct, e.Location, b.exprs(e.Args))
	return b.comparable(ordering, e.Args[0], expr.NewCall(f, t, args...))
}
