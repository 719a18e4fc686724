package exec

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// compileChecks compiles the conditions that new rows must pass, over their columns by ordinal.
func (m *modifier) compileChecks(scope *expr.Scope) error {
	layout := make([]expr.ColumnID, len(m.node.Old))
	for i := range layout {
		layout[i] = expr.ColumnID(i + 1)
	}
	for _, check := range m.node.Checks {
		program, err := expr.Compile(check.Violated, layout, scope)
		if err != nil {
			return err
		}
		m.checks = append(m.checks, program)
	}
	return nil
}

// beforeViolation counts the rows before the first that breaks a constraint, and
// returns the error for that one, if any, without its detail.
func (m *modifier) beforeViolation(a *action, b *vector.Batch) (valid int, violation *pgerr.Error, err error) {
	def := m.node.Table.Def()
	valid, column := m.beforeNull(a.values, b.Sel)
	if valid < b.Len() {
		violation = pgerr.New(pgerr.NotNullViolation,
			"null value in column %q of relation %q violates not-null constraint", def.Columns[column].Name, def.Name).
			About(pgerr.Object{Schema: def.Schema, Table: def.Name, Column: def.Columns[column].Name})
	}
	if len(m.checks) == 0 || a.kind == plan.Delete {
		return valid, violation, nil
	}
	rows := &vector.Batch{Cols: slices.Clone(a.values)}
	for ordinal, place := range a.old {
		if rows.Cols[ordinal] == nil && place >= 0 {
			rows.Cols[ordinal] = b.Cols[place]
		}
	}
	for i := 0; i < len(m.checks) && valid > 0; i++ {
		rows.Sel = b.Sel[:valid]
		broken, err := m.checks[i].Filter(rows)
		if err != nil {
			return 0, nil, err
		}
		if len(broken) > 0 {
			valid, violation = slices.Index(b.Sel, broken[0]), checkViolation(def, m.node.Checks[i].Name)
		}
	}
	return valid, violation, nil
}

func checkViolation(def *catalog.Table, check string) *pgerr.Error {
	if check == "" {
		return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent ALTER TABLE of %q", def.Name).
			WithHint("The transaction might succeed if retried.")
	}
	return pgerr.New(pgerr.CheckViolation, "new row for relation %q violates check constraint %q", def.Name, check).
		About(pgerr.Object{Schema: def.Schema, Table: def.Name, Constraint: check})
}
