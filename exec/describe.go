package exec

import (
	"fmt"
	"slices"
	"strings"

	"pghbase/internal/expr"
	"pghbase/planner/plan"
)

// description is a node's own lines in EXPLAIN.
type description struct {
	title   string
	details []string
}

// add adds a line of the expressions that are not nil, if there are any.
func (d description) add(label string, values ...*expr.Expr) description {
	var texts []string
	for _, e := range values {
		if e != nil {
			texts = append(texts, e.String())
		}
	}
	return d.addText(label, texts...)
}

func (d description) addText(label string, texts ...string) description {
	if len(texts) > 0 {
		d.details = append(d.details, label+": "+strings.Join(texts, ", "))
	}
	return d
}

func titled(title string) description { return description{title: title} }

func (x *explainer) describe(node plan.Node) (description, error) {
	if n, ok := node.(*plan.Scan); ok {
		return x.describeScan(n)
	}
	return describe(node), nil
}

func describe(node plan.Node) description {
	switch n := node.(type) {
	case *plan.Values:
		if len(n.Cols) == 0 {
			return titled("Result")
		}
		return titled("Values Scan")
	case *plan.CopyIn:
		return titled("Copy In")
	case *plan.Filter:
		return titled("Filter").add("Filter", n.Where)
	case *plan.Expand:
		return titled("ProjectSet").add("Function Call", n.Calls...)
	case *plan.Append:
		return titled("Append")
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			return titled("Aggregate")
		}
		return titled("HashAggregate").add("Group Key", n.Keys...)
	case *plan.Window:
		return titled("WindowAgg").add("Partition Key", n.Partition...).addText("Order Key", sortKeys(n.Order)...)
	case *plan.Sort:
		return titled("Sort").addText("Sort Key", sortKeys(n.Keys)...).add("Top", n.Top)
	case *plan.Limit:
		return titled("Limit").add("Ties", n.Ties...)
	case *plan.Unique:
		return titled("Unique").add("Key", n.Keys...)
	case *plan.Join:
		return describeJoin(n)
	case *plan.With:
		return titled("CTE " + n.Name)
	case *plan.Materialize:
		return titled("Materialize")
	case *plan.Recursive:
		return titled("Recursive Union " + n.Name)
	case *plan.Shared:
		if r, ok := n.Of.(*plan.Recursive); ok {
			return titled("WorkTable Scan on " + r.Name)
		}
		return titled("CTE Scan on " + n.Of.(*plan.With).Name)
	case *plan.Modify:
		return describeModify(n)
	}
	return titled(fmt.Sprintf("%T", node))
}

func (x *explainer) describeScan(n *plan.Scan) (description, error) {
	access, later, err := x.access(n)
	name := n.Table.Def().Name
	if n.Alias != "" && n.Alias != name {
		name += " " + n.Alias
	}
	if access.Index != "" {
		access.Method += " using " + access.Index
	}
	d := description{title: access.Method + " on " + name, details: slices.Clone(access.Details)}.add("Filter", n.Where)
	for _, narrowing := range n.Narrowed {
		d = d.add("Narrowed by Join", narrowing.Value)
	}
	return d.add("Narrowed When Run", expr.AllOf(later)), err
}

func sortKeys(keys []plan.SortKey) []string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.Value.String()
		if key.Desc {
			texts[i] += " DESC"
		}
		if key.NullsFirst && !key.Desc {
			texts[i] += " NULLS FIRST"
		} else if key.Desc && !key.NullsFirst {
			texts[i] += " NULLS LAST"
		}
	}
	return texts
}

var (
	joinMethods = [...]string{plan.Hash: "Hash", plan.Merge: "Merge", plan.Lookup: "Lookup", plan.Loop: "Nested Loop"}
	joinKinds   = [...]string{
		plan.Left: " Left", plan.Right: " Right", plan.Full: " Full", plan.Semi: " Semi", plan.Anti: " Anti",
		plan.RightSemi: " Right Semi", plan.RightAnti: " Right Anti", plan.Single: " Single",
	}
)

func describeJoin(n *plan.Join) description {
	method := joinMethods[n.Method]
	if len(n.Keys) == 0 {
		method = joinMethods[plan.Loop]
	}
	d := titled(method)
	if len(n.Keys) > 0 || n.Kind != plan.Inner {
		d.title += joinKinds[n.Kind] + " Join"
	}
	var terms []string
	for _, key := range n.Keys {
		operator := "="
		if key.NullsEqual {
			operator = "IS NOT DISTINCT FROM"
		}
		terms = append(terms, fmt.Sprintf("(%s %s %s)", key.Left, operator, key.Right))
	}
	if len(terms) > 1 {
		terms = []string{"(" + strings.Join(terms, " AND ") + ")"}
	}
	return d.addText(method+" Cond", terms...).add("Join Filter", n.On)
}

var actionNames = [...]string{plan.Nothing: "Nothing", plan.Insert: "Insert", plan.Update: "Update", plan.Delete: "Delete"}

func describeModify(n *plan.Modify) description {
	verb := "Merge"
	if !n.Once && len(n.Actions) == 1 {
		verb = actionNames[n.Actions[0].Kind]
	}
	d := titled(verb + " on " + n.Table.Def().Name)
	if c := n.Conflict; c != nil {
		d = d.addText("Conflict Resolution", strings.ToUpper(actionNames[c.Kind])).add("Conflict Filter", c.When)
	}
	return d
}
