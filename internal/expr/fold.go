package expr

import (
	"slices"

	"pghbase/internal/function"
	"pghbase/internal/types"
)

// Fold computes what it can of e and simplifies the rest. With a nil scope that
// is the immutable calls on constants. With one it is also parameters, outer
// columns, stable calls and subqueries of constants. "= ANY" of a constant array
// becomes In, and NOT sinks below AND, OR and comparisons. It fails as PostgreSQL's
// planner would: not in a branch of CASE, COALESCE, AND or OR that a constant rules
// out, and not for a stable call or a subquery, which is left to fail if a row needs it.
// A nil e stays nil.
func Fold(e *Expr, scope *Scope) (*Expr, error) {
	if e == nil || e.Op == Const || e.Op == Bound {
		return e, nil
	}
	switch e.Op {
	case Column, Param:
		if d, ok := scope.fixed(e); ok {
			return NewConst(e.Type, d), nil
		}
		return e, nil
	case And, Or:
		return foldConnective(e, scope)
	case Case:
		return foldCase(e, scope)
	case Let:
		return foldLet(e, scope)
	case Coalesce:
		return foldCoalesce(e, scope)
	}
	folded := e
	for i, arg := range e.Args {
		changed, err := Fold(arg, scope)
		if err != nil {
			return nil, err
		}
		if changed != arg {
			if folded == e {
				folded = e.WithArgs(slices.Clone(e.Args))
			}
			folded.Args[i] = changed
		}
	}
	return foldNode(folded, scope)
}

// foldNode folds a node that evaluates all its arguments, which are folded already.
func foldNode(e *Expr, scope *Scope) (*Expr, error) {
	if e.Op == Call && !e.Func.CalledOnNull && slices.ContainsFunc(e.Args, isNullConst) {
		return NewConst(e.Type, types.Null), nil
	}
	if v := ownVolatility(e); allConst(e.Args) && (v == function.Immutable || v == function.Stable && scope != nil && !scope.Planning) {
		d, err := Value(e, scope)
		if err == nil {
			return NewConst(e.Type, d), nil
		}
		if v == function.Immutable || isLiteral(e) {
			return nil, err
		}
	}
	switch {
	case e.Op == Not:
		return negate(e.Args[0]), nil
	case e.Op == Relabel && e.Type == e.Args[0].Type:
		return e.Args[0], nil
	case e.Op == Call && e.Func.Quantifies != nil && e.Args[1].Op == Const:
		return foldQuantified(e), nil
	case e.Comparison() != 0:
		return compareAsDates(e), nil
	}
	return e, nil
}

func isNullConst(e *Expr) bool { return e.Op == Const && e.Value.Null }

// isLiteral reports whether e reads a quoted literal, which PostgreSQL does while parsing.
func isLiteral(e *Expr) bool {
	return e.Op == Call && e.Func.Form == function.Conversion && e.Args[0].Type.OID == types.Unknown
}

func ownVolatility(e *Expr) function.Volatility {
	switch {
	case e.Op == Call:
		return e.Func.Volatility
	case e.Op != Subquery:
		return function.Immutable
	case e.Plan.Volatile():
		return function.Volatile
	}
	return function.Stable
}

// negate returns NOT e, in a form that key ranges can use where there is one.
func negate(e *Expr) *Expr {
	switch {
	case e.Op == Not:
		return e.Args[0]
	case isNullConst(e):
		return e
	case e.Op == And || e.Op == Or:
		opposite := Predicate(And+Or-e.Op, make([]*Expr, len(e.Args))...)
		for i, arg := range e.Args {
			opposite.Args[i] = negate(arg)
		}
		return opposite
	case e.Op == Call && e.Func.Compare != 0:
		opposite := *e
		opposite.Func = e.Func.WithComparison(e.Func.Compare.Negated())
		return &opposite
	}
	return Predicate(Not, e)
}

// foldQuantified turns "= ANY" and "<> ALL" of a constant array into IN and NOT IN.
func foldQuantified(e *Expr) *Expr {
	array, all, c := e.Args[1], e.Func.All, e.Func.Quantifies.Compare
	if array.Value.Null {
		return NewConst(e.Type, types.Null)
	}
	if all && c != function.NotEqual || !all && c != function.Equal {
		return e
	}
	element, _ := array.Type.Element()
	in := Predicate(In, e.Args[0])
	for values, i := types.Array(array.Value.Bytes), 0; i < values.Len(); i++ {
		in.Args = append(in.Args, NewConst(element, values.At(i)))
	}
	switch empty := len(in.Args) == 1; {
	case empty && all:
		return True
	case empty:
		return False
	case all:
		return Predicate(Not, in)
	}
	return in
}

func foldConnective(e *Expr, scope *Scope) (*Expr, error) {
	decisive, neutral := False, True
	if e.Op == Or {
		decisive, neutral = True, False
	}
	args := make([]*Expr, 0, len(e.Args))
	var null *Expr
	for _, arg := range e.Args {
		switch arg, err := Fold(arg, scope); {
		case err != nil:
			return nil, err
		case arg.Op == e.Op:
			args = append(args, arg.Args...)
		case arg.Op != Const:
			args = append(args, arg)
		case arg.Value.Null:
			null = arg
		case arg.Value.Int == decisive.Value.Int:
			return decisive, nil
		}
	}
	if null != nil {
		args = append(args, null)
	}
	if len(args) == 0 {
		return neutral, nil
	}
	return withFolded(e, args), nil
}

func foldCase(e *Expr, scope *Scope) (*Expr, error) {
	args := make([]*Expr, 0, len(e.Args))
	otherwise := e.Args[len(e.Args)-1]
	for k := 0; k+1 < len(e.Args); k += 2 {
		condition, err := Fold(e.Args[k], scope)
		if err != nil {
			return nil, err
		}
		if condition.Op == Const {
			if condition.Value.Null || condition.Value.Int == 0 {
				continue
			}
			otherwise = e.Args[k+1]
			break
		}
		result, err := Fold(e.Args[k+1], scope)
		if err != nil {
			return nil, err
		}
		args = append(args, condition, result)
	}
	otherwise, err := Fold(otherwise, scope)
	if err != nil {
		return nil, err
	}
	return withFolded(e, append(args, otherwise)), nil
}

func foldCoalesce(e *Expr, scope *Scope) (*Expr, error) {
	args := make([]*Expr, 0, len(e.Args))
	for _, arg := range e.Args {
		arg, err := Fold(arg, scope)
		if err != nil {
			return nil, err
		}
		if isNullConst(arg) {
			continue
		}
		if args = append(args, arg); arg.Op == Const {
			break
		}
	}
	if len(args) == 0 {
		return NewConst(e.Type, types.Null), nil
	}
	return withFolded(e, args), nil
}

func foldLet(e *Expr, scope *Scope) (*Expr, error) {
	value, err := Fold(e.Args[0], scope)
	if err != nil {
		return nil, err
	}
	if value.Op == Const {
		return Fold(substitute(e.Args[1], value), scope)
	}
	body, err := Fold(e.Args[1], scope)
	if err != nil || body.Op == Const {
		return body, err
	}
	return withFolded(e, []*Expr{value, body}), nil
}

// substitute puts a value in place of Bound in the body of a Let.
func substitute(body, value *Expr) *Expr {
	return body.Replace(func(e *Expr) *Expr {
		switch e.Op {
		case Bound:
			return value
		case Let:
			return e.WithArgs([]*Expr{substitute(e.Args[0], value), e.Args[1]})
		}
		return nil
	})
}

// withFolded returns a lazy node with what is left of its arguments. A lone one is its value.
func withFolded(e *Expr, args []*Expr) *Expr {
	switch only := args[0]; {
	case len(args) > 1 && slices.Equal(args, e.Args):
		return e
	case len(args) > 1:
		return e.WithArgs(args)
	case only.Type == e.Type:
		return only
	case only.Op == Const:
		return NewConst(e.Type, only.Value)
	}
	return &Expr{Op: Relabel, Type: e.Type, Args: args}
}
