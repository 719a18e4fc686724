package bind

import (
	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/planner/plan"
)

// RowExpr binds an expression that the catalog keeps for a table, such as an
// index's key. In the result, the column with ordinal i has the ID i+1.
func RowExpr(def *catalog.Table, sql string, env *function.Env) (*expr.Expr, error) {
	b := newBinder(&Context{Env: env}, &plan.Namer{})
	row := &relation{name: def.Name}
	for _, c := range def.Columns {
		row.columns = append(row.columns, namedValue{c.Name, b.Column(c.Name, c.Type).Expr()})
	}
	e := b.known(b.stored(sql, row))
	if b.failed() {
		return nil, b.err
	}
	return expr.Fold(e, nil)
}
