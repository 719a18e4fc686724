package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// cte is a query named by WITH.
type cte struct {
	def *ast.CommonTableExpr
	// scope is where the query is bound, and subqueries how many enclose that.
	scope      *scope
	subqueries int
	recursive  bool
	binding    bool

	with    *plan.With
	names   []string
	columns []plan.Column
	// rounds is set while the recursive term is bound, which reads it.
	rounds *plan.Recursive
	reads  []cteRead
	// bound lists the queries of this WITH, each after those that it reads.
	bound *[]*cte
}

// cteRead is a use of a cte. Its input is a plan.Shared until it is inlined.
type cteRead struct {
	node       *plan.Project
	inSubquery bool
}

// with binds a body that may read the queries of a WITH clause.
func (b *binder) with(clause *ast.WithClause, body func() *result) *result {
	if clause == nil {
		return body()
	}
	defer b.enter()()
	var all, bound []*cte
	for _, n := range clause.Ctes {
		def := n.GetCommonTableExpr()
		if slices.ContainsFunc(all, func(c *cte) bool { return c.def.Ctename == def.Ctename }) {
			b.fail(def.Location, pgerr.DuplicateAlias, "WITH query name %q specified more than once", def.Ctename)
		}
		b.refuse(def.Location, feature{"SEARCH", def.SearchClause != nil}, feature{"CYCLE", def.CycleClause != nil})
		all = append(all, &cte{def: def, scope: b.scope, subqueries: b.subqueries, recursive: clause.Recursive, bound: &bound})
	}
	for i, c := range all {
		if b.scope.ctes = all[:i]; clause.Recursive {
			b.scope.ctes = all
		}
		b.bindCTE(c)
	}
	b.scope.ctes = all
	r := body()
	if b.failed() {
		return r
	}
	for _, c := range slices.Backward(bound) {
		if !c.with.Writes && (len(c.reads) == 0 || c.inline()) {
			continue
		}
		// The values may read the query too, in subqueries.
		r = b.settle(r)
		c.with.Body, r.input = r.input, c.with
	}
	return r
}

// settle computes a result's values inside its input, all but the literals.
func (b *binder) settle(r *result) *result {
	computed := &result{input: r.input}
	var places []int
	for i, value := range r.values {
		if value.Type.OID != types.Unknown {
			places, computed.values = append(places, i), append(computed.values, value)
		}
	}
	p := b.project(computed)
	for k, i := range places {
		r.values[i] = p.Cols[k].Expr()
	}
	r.input = p
	return r
}

// inline puts the query in the place of its only read, where filters can reach it.
func (c *cte) inline() bool {
	q := c.with.Query
	if len(c.reads) != 1 || c.def.Ctematerialized == ast.CTEMaterialize_CTEMaterializeAlways ||
		plan.Volatile(q) || c.reads[0].inSubquery && len(plan.Free(q)) > 0 {
		return false
	}
	c.reads[0].node.Input, c.reads[0].node.Values = q, plan.Refs(c.columns)
	return true
}

// bindCTE binds a query if that has not been done. Under WITH RECURSIVE one may
// read a later one, which is then bound first.
func (b *binder) bindCTE(c *cte) {
	if c.with != nil || b.failed() {
		return
	}
	outer, subqueries, upsert := b.scope, b.subqueries, b.upsert
	b.scope, b.subqueries, b.upsert, c.binding = c.scope, c.subqueries, false, true
	defer func() { b.scope, b.subqueries, b.upsert, c.binding = outer, subqueries, upsert, false }()
	with := &plan.With{Name: c.def.Ctename}
	var r *result
	switch s := c.def.Ctequery.GetSelectStmt(); {
	case s == nil:
		if with.Writes = true; c.scope.query.depth > 1 {
			b.fail(c.def.Location, pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level")
		}
		r = b.modification(c.def.Ctequery)
	case c.recursive && s.Op == ast.SetOperation_SETOP_UNION && s.SortClause == nil && s.LimitCount == nil && s.LimitOffset == nil:
		leave := b.enterQuery()
		r = b.with(s.WithClause, func() *result { return b.recursiveUnion(c, s) })
		leave()
	default:
		r = b.query(s)
	}
	with.Query = b.project(r)
	c.with, c.columns, c.names = with, with.Query.Columns(), b.renamed("WITH query", with.Name, r.names, c.def.Aliascolnames)
	*c.bound = append(*c.bound, c)
}

func (b *binder) findCTE(v *ast.RangeVar) *cte {
	for s := b.scope; s != nil && v.Schemaname == ""; s = s.parent {
		for _, c := range s.ctes {
			if c.def.Ctename == v.Relname {
				return c
			}
		}
	}
	return nil
}

func (b *binder) readCTE(c *cte, at int32) plan.Node {
	shared := &plan.Shared{Of: c.rounds}
	if c.rounds == nil {
		if c.binding {
			b.fail(at, pgerr.InvalidRecursion, "recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term", c.def.Ctename)
		}
		b.bindCTE(c)
		if shared.Of = c.with; !b.failed() && c.with.Writes && len(c.columns) == 0 {
			b.fail(at, pgerr.FeatureNotSupported, "WITH query %q does not have a RETURNING clause", c.def.Ctename)
		}
	}
	for _, column := range c.columns {
		shared.Cols = append(shared.Cols, b.copyOf(column.Expr()))
	}
	read := b.project(resultOf(shared, c.names))
	c.reads = append(c.reads, cteRead{read, b.subqueries > c.subqueries})
	return read
}
