package bind

import (
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
)

func isRow(n *ast.Node) bool { return n.GetRowExpr() != nil }

// rowFields binds the fields of a row, or any other value as the only field.
func (b *binder) rowFields(n *ast.Node) []*expr.Expr {
	if isRow(n) {
		return b.rowValues(n.GetRowExpr().Args)
	}
	return []*expr.Expr{b.expr(n)}
}

// rowValues binds the items of a list in which name.* stands for its columns.
func (b *binder) rowValues(items []*ast.Node) (values []*expr.Expr) {
	for _, item := range items {
		columns, ok := b.expansion(item)
		if !ok {
			values = append(values, b.expr(item))
		}
		for _, column := range columns {
			values = append(values, column.value)
		}
	}
	return values
}

func (b *binder) rowValue(row *ast.RowExpr) *expr.Expr {
	var fields []namedValue
	for i, value := range b.rowValues(row.Args) {
		fields = append(fields, namedValue{"f" + strconv.Itoa(i+1), value})
	}
	return b.record(fields)
}

func (b *binder) sameLength(at int32, left, right []*expr.Expr) bool {
	if len(left) != len(right) {
		b.fail(at, pgerr.SyntaxError, "unequal number of entries in row expressions")
	} else if len(left) == 0 {
		b.unsupported(at, "comparing rows of zero length")
	}
	return !b.failed()
}

// compareRows spells a row comparison out, so that key ranges can come of it:
// (a, b) < (x, y) is a < x OR (a = x AND b < y).
func (b *binder) compareRows(at int32, symbol string, left, right []*expr.Expr) *expr.Expr {
	if !b.sameLength(at, left, right) {
		return expr.True
	}
	last := len(left) - 1
	if symbol == "=" || symbol == "<>" || last == 0 {
		terms := make([]*expr.Expr, len(left))
		for i := range left {
			terms[i] = b.operator(at, symbol, left[i], right[i])
		}
		if symbol == "<>" {
			return expr.AnyOf(terms)
		}
		return expr.AllOf(terms)
	}
	if symbol != "<" && symbol != "<=" && symbol != ">" && symbol != ">=" {
		return b.unsupported(at, "comparing rows with %s", symbol)
	}
	result := b.operator(at, symbol, left[last], right[last])
	for i := last - 1; i >= 0; i-- {
		l, r := b.repeatable(left[i]), b.repeatable(right[i])
		result = expr.Predicate(expr.Or, b.operator(at, symbol[:1], l, r), expr.Predicate(expr.And, b.operator(at, "=", l, r), result))
	}
	return result
}
