package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/types"
)

// trace is what binding found out about the nodes of stored SQL, kept for printing it.
// Its methods do nothing on a nil trace, which is what statements have.
type trace struct {
	values map[*ast.Node]*expr.Expr
	// converted has the type that a value was last cast to.
	converted map[*expr.Expr]types.Type
	// items has what each item of a FROM clause makes visible, and stars what each * stands for.
	items  map[*ast.Node]*relation
	stars  map[*ast.Node][]namedValue
	tables map[*ast.RangeVar]*catalog.Table
	// links has the first of the subqueries that share a value. The others are not bound.
	links map[*expr.Expr]*ast.SubLink
}

func newTrace() *trace {
	return &trace{
		map[*ast.Node]*expr.Expr{}, map[*expr.Expr]types.Type{}, map[*ast.Node]*relation{},
		map[*ast.Node][]namedValue{}, map[*ast.RangeVar]*catalog.Table{}, map[*expr.Expr]*ast.SubLink{},
	}
}

// value returns the value to go on with, which no other constant shares.
func (t *trace) value(n *ast.Node, e *expr.Expr) *expr.Expr {
	if t == nil {
		return e
	}
	if link := n.GetSubLink(); link != nil && t.links[e] == nil {
		t.links[e] = link
	} else if link == nil {
		e = new(*e)
	}
	t.values[n] = e
	return e
}

func (t *trace) cast(e *expr.Expr, to types.Type) {
	if t != nil && e.Type.OID != to.OID {
		t.converted[e] = to
	}
}

func (t *trace) item(n *ast.Node, s source) {
	if t != nil && len(s.relations) > 0 {
		t.items[n] = s.relations[len(s.relations)-1]
	}
}

func (t *trace) star(n *ast.Node, columns []namedValue) {
	if t != nil {
		t.stars[n] = columns
	}
}

func (t *trace) table(v *ast.RangeVar, def *catalog.Table) {
	if t != nil {
		t.tables[v] = def
	}
}
