package ranges

import "pghbase/internal/expr"

// MayBeNull returns a condition, in terms that Of can read, that holds wherever e is null.
func MayBeNull(e *expr.Expr) *expr.Expr {
	switch {
	case e.Op == expr.IsNull, e.Op == expr.NotDistinct, e.Op == expr.Const && !e.Value.Null:
		return expr.False
	case e.Op == expr.And, e.Op == expr.Or, e.Op == expr.Not, e.Op == expr.In, e.Op == expr.Relabel, e.Comparison() != 0:
		parts := make([]*expr.Expr, len(e.Args))
		for i, arg := range e.Args {
			parts[i] = MayBeNull(arg)
		}
		return expr.AnyOf(parts)
	}
	return expr.Predicate(expr.IsNull, e)
}
