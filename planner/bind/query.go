package bind

import (
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// query collects what the expressions of one SELECT ask of it.
type query struct {
	depth int
	limits
	aggregates []*plan.AggregateCall
	groupings  []groupingCall
	windows    []*plan.Window
	named      map[string]*windowSpec
	// links, in a query that groups or drops duplicates, has its subqueries by their syntax.
	links map[string]boundLink
	// sets counts the set-returning calls so far.
	sets int
}

// limits says what the clause being bound may hold.
type limits struct {
	// forbids names a clause without window functions. It has no aggregates or
	// set-returning functions either, unless they are allowed.
	forbids                      string
	allowsAggregates, allowsSets bool
}

// enterQuery opens a query inside the current one, and returns the function that closes it.
func (b *binder) enterQuery() func() {
	leave := b.enter()
	b.scope.query = &query{depth: b.scope.query.depth + 1}
	return leave
}

// forbid sets limits, and returns the function that lifts them.
func (b *binder) forbid(l limits) func() {
	q := b.scope.query
	outer := q.limits
	q.limits = l
	return func() { q.limits = outer }
}

// clause binds a condition over single rows, if there is one.
func (b *binder) clause(name string, n *ast.Node) *expr.Expr {
	if n == nil {
		return nil
	}
	defer b.forbid(limits{forbids: name})()
	return b.condition(name, n)
}

// result is a bound query. Its values stand apart from its input, so that a
// literal among them can still take the type of the place that it goes to.
type result struct {
	input  plan.Node
	values []*expr.Expr
	names  []string
	// aliased says which names were written with AS. It may be nil.
	aliased []bool
}

func resultOf(node plan.Node, names []string) *result {
	return &result{input: node, values: plan.Refs(node.Columns()), names: names}
}

// oneRow is the input of a query without FROM.
func oneRow() plan.Node { return &plan.Values{Rows: [][]*expr.Expr{nil}} }

// project turns a result into a node.
func (b *binder) project(r *result) *plan.Project {
	p := &plan.Project{Unary: plan.Unary{Input: r.input}}
	for i, value := range r.values {
		value = b.known(value)
		column := b.copyOf(value)
		if i < len(r.names) && r.names[i] != unnamed {
			column.Name = r.names[i]
		}
		p.Cols, p.Values = append(p.Cols, column), append(p.Values, value)
	}
	return p
}

// copyOf makes a column to hold a value.
func (b *binder) copyOf(value *expr.Expr) plan.Column {
	column := b.ColumnFor(value)
	b.noteShape(column, value)
	if origin, ok := b.origins[value.Column]; ok && value.Op == expr.Column {
		b.origins[column.ID] = origin
	}
	return column
}

// query binds any kind of SELECT, with its WITH, ORDER BY and LIMIT.
func (b *binder) query(s *ast.SelectStmt) *result {
	defer b.ascend()
	if !b.descend() {
		return &result{input: oneRow()}
	}
	defer b.enterQuery()()
	b.refuse(nowhere, feature{"SELECT INTO", s.IntoClause != nil})
	b.checkLocking(s)
	return b.with(s.WithClause, func() *result {
		switch {
		case s.Op != ast.SetOperation_SETOP_NONE:
			return b.orderOutput(b.setOperation(s), s)
		case s.ValuesLists != nil:
			return b.orderOutput(b.values(s.ValuesLists), s)
		}
		return b.selectQuery(s)
	})
}

func (b *binder) valueRows(lists []*ast.Node, row func([]*ast.Node) []*expr.Expr) [][]*expr.Expr {
	defer b.forbid(limits{forbids: "VALUES"})()
	rows := make([][]*expr.Expr, len(lists))
	for i, list := range lists {
		items := list.GetList().GetItems()
		if len(items) != len(lists[0].GetList().GetItems()) {
			b.fail(location(items[0]), pgerr.SyntaxError, "VALUES lists must all be the same length")
		}
		if rows[i] = row(items); b.failed() {
			return [][]*expr.Expr{nil}
		}
	}
	return rows
}

func (b *binder) values(lists []*ast.Node) *result {
	node := &plan.Values{Rows: b.valueRows(lists, b.exprs)}
	var names []string
	column := make([]*expr.Expr, len(node.Rows))
	for c := range node.Rows[0] {
		for r, row := range node.Rows {
			column[r] = row[c]
		}
		converted, t := b.unify("VALUES", nowhere, column)
		for r, row := range node.Rows {
			row[c] = converted[r]
		}
		names = append(names, "column"+strconv.Itoa(c+1))
		node.Cols = append(node.Cols, b.Column(names[c], t))
	}
	return resultOf(node, names)
}

// convert returns a result's rows with the given types.
func (b *binder) convert(r *result, to []types.Type) *plan.Project {
	values := make([]*expr.Expr, len(to))
	for i, t := range to {
		values[i] = b.coerce(nowhere, r.values[i], t, function.Implicit)
	}
	return b.project(&result{input: r.input, values: values, names: r.names})
}

// renamed applies the column names of an alias.
func (b *binder) renamed(what, name string, names []string, aliases []*ast.Node) []string {
	if len(aliases) > len(names) {
		b.fail(nowhere, pgerr.InvalidColumnReference, "%s %q has %d columns available but %d columns specified", what, name, len(names), len(aliases))
		return names
	}
	return slices.Concat(words(aliases), names[len(aliases):])
}
