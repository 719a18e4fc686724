package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// Prepared returns the statement that a PREPARE prepares.
func (p *Parsed) Prepared() *Parsed {
	return &Parsed{Text: p.Text, tree: p.tree.GetPrepareStmt().Query, upsert: p.upsert}
}

func (b *binder) prepare(s *ast.PrepareStmt) *plan.Prepare {
	p := &plan.Prepare{Name: s.Name}
	for _, n := range s.Argtypes {
		t := b.typeName(n.GetTypeName()).OID.Type()
		if t.OID == types.Unknown {
			t = types.Type{}
		}
		p.Params = append(p.Params, t)
	}
	return p
}

// execute binds the arguments of an EXECUTE, and finds its statement.
func (b *binder) execute(s *ast.ExecuteStmt) (*plan.Execute, *Parsed) {
	e := &plan.Execute{Name: s.Name}
	prepared, params, err := b.Prepared(s.Name)
	switch {
	case err != nil:
		b.report(nowhere, err)
	case len(params) > 0 && len(params) != len(s.Params):
		b.report(nowhere, pgerr.New(pgerr.SyntaxError, "wrong number of parameters for prepared statement %q", s.Name).
			WithDetail("Expected %d parameters but got %d.", len(params), len(s.Params)))
	}
	for i := 0; i < len(params) && !b.failed(); i++ {
		given := b.standalone("EXECUTE parameters", s.Params[i])
		arg, ok := b.tryCoerce(location(s.Params[i]), given, params[i], function.Assignment)
		if !ok {
			b.report(location(s.Params[i]), pgerr.New(pgerr.DatatypeMismatch,
				"parameter $%d of type %s cannot be coerced to the expected type %s", i+1, given.Type.OID.Type(), params[i]).
				WithHint("You will need to rewrite or cast the expression."))
		}
		e.Args = append(e.Args, arg)
	}
	return e, prepared
}

// inline returns n or, for an EXECUTE within another statement, the statement that it
// names. The arguments then stand for that one's parameters.
func (b *binder) inline(n *ast.Node) *ast.Node {
	s := n.GetExecuteStmt()
	if s == nil {
		return n
	}
	e, prepared := b.execute(s)
	b.refuse(nowhere, feature{"a volatile argument of an EXECUTE within another statement", slices.ContainsFunc(e.Args, (*expr.Expr).Volatile)})
	if b.failed() || prepared == nil {
		return n
	}
	b.given, b.upsert = e.Args, prepared.upsert
	return prepared.tree
}
