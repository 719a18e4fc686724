package planner

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// pickMembers tells the scans of mapped tables which jsonb columns are only ever
// looked into by constant keys, so that a family need not be read for one cell.
func (o *optimizer) pickMembers(root plan.Node) plan.Node {
	found := false
	plan.Walk(root, func(n plan.Node) { found = found || hasObjects(n) })
	if found {
		uses := memberUses{whole: plan.SetOf(root.Columns()), keys: map[expr.ColumnID][]string{}}
		uses.visit(root)
	}
	return root
}

// hasObjects is false for a scan whose rows may be changed, since a writer reads them too.
func hasObjects(n plan.Node) bool {
	s, ok := n.(*plan.Scan)
	return ok && s.Table.Def().Kind == catalog.Mapped && !slices.Contains(s.Ordinals, table.Token) &&
		slices.ContainsFunc(s.Cols, func(c plan.Column) bool { return c.Type.OID == types.JSONB })
}

// memberUses is what the nodes visited so far need of each column: all of it, or some keys.
type memberUses struct {
	whole plan.ColumnSet
	keys  map[expr.ColumnID][]string
}

// visit goes from the readers of a column to its source, as prune does.
func (u memberUses) visit(n plan.Node) {
	if p, ok := n.(*plan.Project); ok {
		for i, value := range p.Values {
			if id := p.Cols[i].ID; value.Op != expr.Column || u.whole.Has(id) {
				u.note(value)
			} else if id != value.Column {
				u.keys[value.Column] = append(u.keys[value.Column], u.keys[id]...)
			}
		}
	} else {
		for _, e := range n.Exprs() {
			u.note(*e)
		}
	}
	needByPosition(n, u.whole)
	for _, input := range slices.Backward(n.Inputs()) {
		u.visit(*input)
	}
	if hasObjects(n) {
		u.tell(n.(*plan.Scan))
	}
}

func (u memberUses) note(e *expr.Expr) {
	if e == nil {
		return
	}
	if id, key, ok := table.Member(e); ok {
		u.keys[id] = append(u.keys[id], key)
		return
	}
	if e.Op == expr.Column {
		u.whole.Add(e.Column)
	}
	for _, arg := range e.Args {
		u.note(arg)
	}
}

func (u memberUses) tell(s *plan.Scan) {
	for i, c := range s.Cols {
		if keys := u.keys[c.ID]; keys != nil && !u.whole.Has(c.ID) {
			if s.Members == nil {
				s.Members = map[int][]string{}
			}
			s.Members[s.Ordinals[i]] = slices.Compact(slices.Sorted(slices.Values(keys)))
		}
	}
}
