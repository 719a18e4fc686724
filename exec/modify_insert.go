package exec

import (
	"bytes"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

var errConflictTwice = pgerr.New(pgerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

// insert inserts rows. Those that turn out stale go again with the same values,
// so that a default is not drawn twice.
func (m *modifier) insert(a *action, edit *table.Edit) error {
	for others := len(m.stale); ; {
		if err := m.tryInsert(a, edit); err != nil || len(m.stale) == others {
			return err
		}
		edit.Sel, m.stale = slices.Sorted(slices.Values(m.stale[others:])), slices.Clip(m.stale[:others])
	}
}

// tryInsert inserts rows, and deals with those whose keys are taken.
func (m *modifier) tryInsert(a *action, edit *table.Edit) error {
	if c := m.node.Conflict; c != nil {
		edit.Tolerant, edit.Updating, edit.Again = true, m.conflict != nil, c.Upsert
		if values := m.blindValues(a.values, edit.Sel); values != nil {
			edit.Kind, edit.Values = table.Upsert, values
		} else {
			m.conditional = true
		}
	}
	verdicts, existing, err := m.writer.Write(edit)
	if err != nil {
		return err
	}
	m.record(a, nil, edit.Sel, verdicts)
	if m.conflict == nil {
		return nil
	}
	// The rows before a repeated one go ahead, as they may fail first.
	sel := edit.Sel
	repeated := slices.IndexFunc(sel, func(i int32) bool { return verdicts[i] == table.Repeated })
	if repeated >= 0 {
		sel = sel[:repeated]
	}
	if taken := those(sel, func(i int32) bool { return verdicts[i] == table.Exists }); len(taken) > 0 {
		err = m.updateExisting(a.values, existing, taken)
	}
	if err == nil && repeated >= 0 {
		err = errConflictTwice
	}
	return err
}

// blindValues returns the values to set if inserting a row and updating one come
// to the same, so that the table need not be read. Otherwise it returns nil.
func (m *modifier) blindValues(proposed []*vector.Vector, sel []int32) []*vector.Vector {
	if m.conflict == nil || !m.node.Conflict.Blind || len(m.node.New) > 0 {
		return nil
	}
	if m.node.Table.Def().Kind == catalog.Owned {
		return nil // Its rows are written whole.
	}
	values := slices.Clone(proposed)
	for ordinal, v := range proposed {
		if m.node.Conflict.Values[ordinal] != nil || slices.Contains(m.node.Table.Def().Key, ordinal) {
			continue
		}
		// An update would leave this column alone, and so would inserting a NULL.
		if slices.ContainsFunc(sel, func(i int32) bool { return !v.Nulls[i] }) {
			return nil
		}
		values[ordinal] = nil
	}
	return values
}

// updateExisting is DO UPDATE for the proposed rows that met existing ones.
func (m *modifier) updateExisting(proposed []*vector.Vector, existing *vector.Vector, taken []int32) error {
	old, err := m.writer.Load(existing, taken, m.reads)
	if err != nil {
		return err
	}
	b := &vector.Batch{Sel: taken}
	for _, ordinal := range m.reads {
		b.Cols = append(b.Cols, old[ordinal])
	}
	b.Cols = append(b.Cols, proposed[:len(m.node.Conflict.Excluded)]...)
	if b, err = m.conflict.choose(b, existing); err != nil || b.Len() == 0 {
		return err
	}
	if err := m.act(m.conflict, b, existing); err != nil {
		return err
	}
	// Meeting an updated row again is an error even if WHERE then passes it over.
	for _, passed := range except(taken, b.Sel) {
		if slices.ContainsFunc(b.Sel, func(i int32) bool { return i < passed && bytes.Equal(existing.Bytes[i], existing.Bytes[passed]) }) {
			return errConflictTwice
		}
	}
	return nil
}
