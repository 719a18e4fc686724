package exec

import (
	"cmp"

	"pghbase/exec/keys"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// maxListedKeys is the most keys of a join that a scan is given one by one.
const maxListedKeys = 16 * vector.BatchSize

// narrowings returns terms that the rows of a scan must pass to be of use to the joins above it.
func (b *builder) narrowings(n *plan.Scan) (terms []*expr.Expr, _ error) {
	for _, narrowing := range n.Narrowed {
		join := b.bound(narrowing.Join)
		if join == nil || b.Options.NoPushdown {
			continue
		}
		value, err := expr.Fold(narrowing.Value, b.scope)
		if err != nil {
			return nil, err
		}
		values, count := join.keyValues(narrowing.Key)
		if values == nil || !isAdvice(value) {
			continue
		}
		term := among(value, values, count, min(cmp.Or(narrowing.MaxListed, maxListedKeys), maxListedKeys))
		if term != nil && narrowing.Join.Keys[narrowing.Key].NullsEqual && values.HasNulls {
			term = expr.Predicate(expr.Or, term, expr.Predicate(expr.IsNull, value))
		}
		terms = append(terms, expr.Conjuncts(term)...)
	}
	return terms, nil
}

// among returns a term that holds if value is one of the first n values, or nil if it can make none.
// It lists them unless there are more than most.
func among(value *expr.Expr, values *vector.Vector, n, most int) *expr.Expr {
	var seen keys.Table
	var rows, sel, ids, firsts []int32
	args, some := []*expr.Expr{value}, []*vector.Vector{vector.New(values.Type)}
	encoder := keys.NewEncoder([]types.Type{values.Type})
	for first := 0; first < n; first += len(rows) {
		rows = stream.Count(rows, first, min(n-first, vector.BatchSize))
		some[0].Gather(values, rows)
		known, before := stream.NotNull(&sel, some, vector.All(len(rows))), seen.Len()
		if ids = seen.Add(ids, encoder.Encode(some, known), known); seen.Len() > most {
			return between(value, values, n)
		}
		firsts = keys.Firsts(firsts[:0], ids, known, before)
		for _, i := range firsts {
			args = append(args, expr.NewConst(value.Type, some[0].Get(int(i))))
		}
	}
	if len(args) == 1 {
		return expr.False
	}
	return expr.Predicate(expr.In, args...)
}

// between returns a term that holds from the least of the first n values to the greatest.
func between(value *expr.Expr, values *vector.Vector, n int) *expr.Expr {
	least, greatest, compare := types.Null, types.Null, types.Comparer(values.Type)
	for i := range n {
		switch d := values.Get(i); {
		case d.Null:
		case least.Null:
			least, greatest = d, d
		case compare(d, least) < 0:
			least = d
		case compare(d, greatest) > 0:
			greatest = d
		}
	}
	from, to := comparison(">=", value, least), comparison("<=", value, greatest)
	if from == nil || to == nil {
		return nil
	}
	return expr.Predicate(expr.And, from, to)
}

// comparison compares a value with a constant of its type, or returns nil if that needs a conversion.
func comparison(symbol string, value *expr.Expr, d types.Datum) *expr.Expr {
	match, err := function.ResolveOperator(symbol, []types.Type{value.Type, value.Type})
	if err != nil {
		return nil
	}
	if t := match.Args[0]; t.OID != value.Type.OID {
		if cast, ok := function.Cast(value.Type, t, function.Implicit); !ok || cast != nil {
			return nil
		}
		value = &expr.Expr{Op: expr.Relabel, Type: t, Args: []*expr.Expr{value}}
	}
	return &expr.Expr{Op: expr.Call, Type: match.Ret, Func: match.Func, Args: []*expr.Expr{value, expr.NewConst(value.Type, d)}}
}
