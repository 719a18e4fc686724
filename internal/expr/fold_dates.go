package expr

import (
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
)

// compareAsDates rewrites a date's comparison with a constant timestamp, which is what a date
// plus an interval is, so that no row need be converted. It returns any other comparison as it is.
func compareAsDates(e *Expr) *Expr {
	c, value, bound := e.Func.Compare, e.Args[0], e.Args[1]
	if value.Op == Const {
		c, value, bound = c.Commuted(), bound, value
	}
	if bound.Op != Const || bound.Type.OID != types.Timestamp || datetime.IsInfinite(bound.Value.Int) ||
		value.Op != Call || value.Func.Form != function.Conversion || value.Args[0].Type.OID != types.Date {
		return e
	}
	day, clock := datetime.Split(bound.Value.Int)
	switch {
	case clock == 0:
	case c == function.Less || c == function.LessOrEqual:
		c = function.LessOrEqual
	case c == function.Greater || c == function.GreaterOrEqual:
		c = function.Greater
	default:
		return e
	}
	date := value.Args[0]
	match, err := function.ResolveOperator(c.String(), []types.Type{date.Type, date.Type})
	if err != nil {
		return e
	}
	return NewCall(match.Func, e.Type, date, NewConst(date.Type, types.Datum{Int: day}))
}
