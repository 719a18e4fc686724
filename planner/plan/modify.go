package plan

import (
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/table"
)

// Modify is INSERT, UPDATE, DELETE or MERGE. For each input row it takes the
// first action whose When is true, and yields the row if that changed the table.
type Modify struct {
	Unary
	Table table.Source
	// Token is the input's table.Token of the row to change. It is nil in an
	// INSERT, and null for an unmatched row of a MERGE. A second change to one row
	// is skipped, or is error 21000 if Once.
	Token *expr.Expr
	Once  bool
	// Old lists, by ordinal, the columns that hold that row's values. Those with
	// ID 0 are not used. When a row turns out to have changed since it was read,
	// they take its new values, and it goes ahead only if it passes Recheck.
	Old     []Column
	Recheck *expr.Expr
	Actions []*Action
	// Conflict is what an insert does about an existing key. With nil, 23505.
	Conflict *Conflict
	// OneByOne changes a row only once the one before it has been taken.
	OneByOne bool
	// New lists, by ordinal, the columns that hold the row as it was written, or
	// as it was before a delete. It is empty without RETURNING.
	New []Column
	// Checks are tested, in order, on each row that is inserted or updated. Checked
	// reads the columns of Old that they need, so that the input keeps those.
	Checks  []Check
	Checked []*expr.Expr
}

// Check is a CHECK constraint, or without a name a catalog.Claim.
type Check struct {
	Name string
	// Violated is folded. In it, the new row's column with ordinal i has the ID i+1.
	Violated *expr.Expr
}

// Action is one thing that a Modify may do.
type Action struct {
	Kind ActionKind
	// When may be nil.
	When *expr.Expr
	// Values has, by ordinal, a value of the column's type, or nil to keep the old one.
	Values []*expr.Expr
}

// ActionKind is what an action does.
type ActionKind uint8

// The kinds of action.
const (
	Nothing ActionKind = iota
	Insert
	Update
	Delete
)

// Conflict is ON CONFLICT, or the same of an UPSERT.
type Conflict struct {
	// Action is Nothing or Update. It reads Modify.Old as the existing row, and
	// Excluded, by ordinal, as the proposed one.
	Action
	Excluded []Column
	// Arbiters names the key and unique indexes whose conflicts count. Nil stands for all.
	Arbiters []string
	// Blind says that the action has no When, and that each of its values is nil
	// or the proposed one, so that it needs nothing from the existing row.
	Blind bool
	// Upsert lets a later row of the statement replace an earlier one, where ON
	// CONFLICT DO UPDATE gives 21000.
	Upsert bool
}

// Columns are the input's and then New, or none without RETURNING.
func (m *Modify) Columns() []Column {
	if len(m.New) == 0 {
		return nil
	}
	return slices.Concat(m.Input.Columns(), m.New)
}

// Exprs points at all that the node evaluates.
func (m *Modify) Exprs() []**expr.Expr {
	all := pointers([]**expr.Expr{&m.Token, &m.Recheck}, m.Checked)
	for _, a := range m.Actions {
		all = pointers(append(all, &a.When), a.Values)
	}
	if c := m.Conflict; c != nil {
		all = pointers(append(all, &c.When), c.Values)
	}
	return all
}
