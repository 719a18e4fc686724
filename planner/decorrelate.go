package planner

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

// decorrelator takes out of a subquery the terms that read the enclosing query.
// It copies the nodes that it changes, so that giving up leaves no trace.
//
// From (SELECT sum(n) FROM calls c WHERE c.customer = o.id) it makes
// SELECT customer, sum(n) FROM calls GROUP BY customer, and the term customer = o.id.
type decorrelator struct {
	*plan.Namer
	outer plan.ColumnSet
	// cautious gives up on expressions that may fail, since they would come to be
	// computed for rows that no outer row asks for.
	cautious bool
}

func (o *optimizer) decorrelator(outer []expr.ColumnID, cautious bool) *decorrelator {
	d := &decorrelator{Namer: &o.Namer, outer: plan.ColumnSet{}, cautious: cautious}
	for _, id := range outer {
		d.outer.Add(id)
	}
	return d
}

// lift returns a node that reads no outer column, and terms that pick from its
// rows those that n gives for an outer row. The node is nil if there is none.
func (d *decorrelator) lift(n plan.Node) (plan.Node, []*expr.Expr) {
	if !plan.Reads(n, d.outer) {
		return n, nil
	}
	switch n := n.(type) {
	case *plan.Filter:
		input, terms := d.lift(n.Input)
		lifted, kept := partition(splitTerms(n.Where), d.outer.UsedBy)
		if input != nil && !slices.ContainsFunc(kept, d.stuck) {
			return filtered(input, kept), append(terms, lifted...)
		}
	case *plan.Project:
		if input, terms := d.lift(n.Input); input != nil && !slices.ContainsFunc(n.Values, d.stuck) {
			return carry(n, input, terms), terms
		}
	case *plan.Aggregate:
		if len(n.Keys) > 0 && n.Always == nil {
			return d.liftAggregate(n)
		}
	case *plan.Join:
		return d.liftJoin(n)
	}
	return nil, nil
}

func (d *decorrelator) stuck(e *expr.Expr) bool { return d.outer.UsedBy(e) || d.cautious && mayFail(e) }

// carry copies a projection onto a new input, adding the columns that the terms read.
func carry(p *plan.Project, input plan.Node, terms []*expr.Expr) plan.Node {
	used, present := plan.ColumnSet{}, plan.SetOf(p.Cols)
	used.AddUsed(expr.AllOf(terms))
	extra := slices.DeleteFunc(slices.Clone(input.Columns()), func(c plan.Column) bool { return !used.Has(c.ID) || present.Has(c.ID) })
	return &plan.Project{Unary: plan.Unary{Input: input}, Cols: slices.Concat(p.Cols, extra), Values: slices.Concat(p.Values, plan.Refs(extra))}
}

// liftAggregate also groups by the inner side of each term, all of which must be equalities.
func (d *decorrelator) liftAggregate(a *plan.Aggregate) (plan.Node, []*expr.Expr) {
	input, terms := d.lift(a.Input)
	if input == nil || slices.ContainsFunc(a.Exprs(), func(e **expr.Expr) bool { return d.stuck(*e) }) {
		return nil, nil
	}
	inner := plan.SetOf(input.Columns())
	grouped := &plan.Aggregate{Unary: plan.Unary{Input: input}, Keys: slices.Clone(a.Keys), KeyCols: slices.Clone(a.KeyCols), Calls: a.Calls}
	for i, term := range terms {
		if !inner.UsedBy(term) {
			continue
		}
		key, ok := equation(term, d.outer.UsedBy, inner.UsedBy)
		if !ok {
			return nil, nil
		}
		column := d.ColumnFor(key.Right)
		grouped.Keys, grouped.KeyCols = append(grouped.Keys, key.Right), append(grouped.KeyCols, column)
		terms[i] = term.WithArgs([]*expr.Expr{key.Left, column.Expr()})
	}
	return grouped, terms
}

func (d *decorrelator) liftJoin(j *plan.Join) (plan.Node, []*expr.Expr) {
	if j.Method == plan.Loop || j.Kind == plan.Right || j.Kind == plan.Full || j.Kind == plan.Single {
		return nil, nil
	}
	left, leftTerms := d.lift(j.Left)
	right, rightTerms := d.lift(j.Right)
	lifted, kept := partition(splitTerms(j.On), d.outer.UsedBy)
	if left == nil || right == nil || j.Kind != plan.Inner && (rightTerms != nil || lifted != nil) {
		return nil, nil
	}
	return &plan.Join{Kind: j.Kind, Left: left, Right: right, On: expr.AllOf(kept)}, slices.Concat(leftTerms, rightTerms, lifted)
}
