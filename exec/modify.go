package exec

import (
	"slices"

	"pghbase/catalog"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// modifier carries out a Modify on any kind of table. It decides what is to
// happen to each row; the table's writer knows how to make it happen.
type modifier struct {
	node   *plan.Modify
	writer table.Writer
	tally  *table.Tally
	text   *types.Context
	scope  *expr.Scope
	// layout is the input's, and reads the ordinals of Old that the node uses.
	layout []expr.ColumnID
	reads  []int

	token   *stream.Projection
	actions []*action
	// conflict reads the existing row's reads, and then the proposed row.
	conflict *action
	checks   []*expr.Program
	recheck  *expr.Program

	// first numbers position 0 of the current batch, among all of the statement.
	first int64
	// changed marks the positions whose row the current batch has changed.
	changed []bool
	// stale lists those that the writer sent back.
	stale []int32
	// conditional says that one of them was worked out from what was in the table.
	conditional bool
	written     *vector.Batch
	out         vector.Batch
}

func (b *builder) openModify(n *plan.Modify) (stream.Stream, error) {
	// The writer comes first: the input's scans look at the transaction that it joins.
	m, err := b.newModifier(n)
	if err != nil {
		return nil, err
	}
	input, err := b.openOne(n.Input)
	if err != nil {
		return nil, err
	}
	if n.Table.Def().Kind == catalog.Owned {
		b.onClose(func() { _ = m.writer.Interrupted(nil) }) // Whoever closes early has an error of its own.
	} else if returning, ok := b.wholeTransaction(n); ok {
		return b.modifyAndFlush(m, input, returning)
	}
	if n.OneByOne {
		input = singly(input)
	}
	return &changes{modifier: m, input: input}, nil
}

var verbs = [...]string{plan.Nothing: "change", plan.Insert: "insert into", plan.Update: "update", plan.Delete: "delete from"}

func (b *builder) newModifier(n *plan.Modify) (m *modifier, err error) {
	target, ok := n.Table.(table.Writable)
	if !ok {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot %s foreign table %q", verbs[n.Actions[0].Kind], n.Table.Def().Name).
			WithDetail("Tables on SERVER %s are read-only.", n.Table.Def().Kind)
	}
	m = &modifier{node: n, text: &b.Env.Context, scope: b.scope, layout: plan.IDs(n.Input.Columns()), first: -vector.BatchSize}
	m.reads, m.written = oldColumnsUsed(n), vector.NewBatch(plan.Types(n.New))
	if err := m.compile(b.scope); err != nil {
		return nil, err
	}
	deletes := slices.ContainsFunc(n.Actions, func(a *plan.Action) bool { return a.Kind == plan.Delete })
	request := &table.WriteRequest{Txn: b.Txn, Reads: m.reads, Deletes: deletes, Scope: b.scope, Text: m.text}
	if n.Conflict != nil {
		request.Arbiters = n.Conflict.Arbiters
	}
	m.tally = b.Txn.Tallies.Of(n.Table.Def())
	m.writer, err = target.Writer(b.ctx, request)
	return m, err
}

// oldColumnsUsed lists the ordinals of Old that the node's work or results depend on.
func oldColumnsUsed(n *plan.Modify) (ordinals []int) {
	used := map[expr.ColumnID]bool{}
	for _, e := range n.Exprs() {
		(*e).Walk(func(node *expr.Expr) { used[node.Column] = true })
	}
	for ordinal, c := range n.Old {
		if c.ID != 0 && (used[c.ID] || len(n.New) > 0) {
			ordinals = append(ordinals, ordinal)
		}
	}
	return ordinals
}

func (m *modifier) compile(scope *expr.Scope) (err error) {
	n := m.node
	if n.Token != nil {
		if m.token, err = stream.NewProjection([]*expr.Expr{n.Token}, m.layout, scope); err != nil {
			return err
		}
	}
	if err := m.compileChecks(scope); err != nil {
		return err
	}
	m.actions = make([]*action, len(n.Actions))
	for i, a := range n.Actions {
		if m.actions[i], err = newAction(n, a, m.layout, scope); err != nil {
			return err
		}
	}
	if c := n.Conflict; c != nil && c.Kind == plan.Update {
		var layout []expr.ColumnID
		for _, ordinal := range m.reads {
			layout = append(layout, n.Old[ordinal].ID)
		}
		m.conflict, err = newAction(n, &c.Action, append(layout, plan.IDs(c.Excluded)...), scope)
	}
	return err
}

// apply changes the table for a batch of input, and returns the rows that did
// so, which may be none.
func (m *modifier) apply(b *vector.Batch) (*vector.Batch, error) {
	tokens, err := m.tokens(b)
	if err != nil {
		return nil, err
	}
	return m.applyTo(b, tokens)
}

func (m *modifier) tokens(b *vector.Batch) (*vector.Vector, error) {
	if m.token == nil {
		return nil, nil
	}
	tokens, err := m.token.Eval(b)
	if err != nil {
		return nil, err
	}
	return tokens.Cols[0], nil
}

func (m *modifier) applyTo(b *vector.Batch, tokens *vector.Vector) (*vector.Batch, error) {
	m.first += vector.BatchSize
	m.changed, m.conditional = stream.Sized(m.changed, b.Span()), tokens != nil
	clear(m.changed)
	m.stale = nil
	m.written.Reset(b.Span())
	for undecided, i := b.Sel, 0; i < len(m.actions) && len(undecided) > 0; i++ {
		chosen, err := m.actions[i].choose(&vector.Batch{Cols: b.Cols, Sel: undecided}, tokens)
		if err == nil && chosen.Len() > 0 {
			err = m.act(m.actions[i], chosen, tokens)
		}
		if err != nil {
			return nil, err
		}
		undecided = except(undecided, chosen.Sel)
	}
	m.out.Sel = m.out.Sel[:0]
	for _, i := range b.Sel {
		if m.changed[i] {
			m.out.Sel = append(m.out.Sel, i)
		}
	}
	if len(m.node.New) > 0 {
		m.out.Cols = append(append(m.out.Cols[:0], b.Cols...), m.written.Cols...)
	}
	return &m.out, nil
}

// those returns the positions of sel that pass a test.
func those(sel []int32, test func(i int32) bool) []int32 {
	first := slices.IndexFunc(sel, func(i int32) bool { return !test(i) })
	if first < 0 {
		return sel
	}
	kept := slices.Clone(sel[:first])
	for _, i := range sel[first+1:] {
		if test(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

// except returns the positions of sel that are not in a part of it.
func except(sel, part []int32) []int32 {
	return those(sel, func(i int32) bool {
		if len(part) == 0 || part[0] != i {
			return true
		}
		part = part[1:]
		return false
	})
}
