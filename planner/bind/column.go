package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

var serialTypes = map[string]types.OID{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

// addColumn adds a column with what is said of it alone, and returns its other constraints.
func (b *binder) addColumn(d *plan.Definition, c *ast.ColumnDef) (others []tableConstraint) {
	if c.CollClause != nil {
		b.checkCollation(c.CollClause)
	}
	b.refuse(c.Location, feature{"a column's STORAGE or COMPRESSION", c.StorageName != "" || c.Compression != ""},
		feature{"OPTIONS on a column of a table that is not foreign", c.Fdwoptions != nil && !d.Table.Foreign()})
	oid, serial := serialTypes[word(&ast.Node{Node: &ast.Node_TypeName{TypeName: c.TypeName}})]
	column := catalog.Column{Name: c.Colname, Type: oid.Type(), Options: b.options(c.Fdwoptions)}
	if !serial {
		column.Type = b.typeName(c.TypeName)
	} else if c.TypeName.ArrayBounds != nil {
		b.fail(c.Location, pgerr.FeatureNotSupported, "array of serial is not implemented")
	}
	if b.appendColumn(d.Table, c.Location, column); b.failed() {
		return nil
	}
	said := columnClauses{d: d, ordinal: len(d.Table.Columns) - 1}
	if serial {
		said.kinds = append(said.kinds, ast.ConstrType_CONSTR_DEFAULT, ast.ConstrType_CONSTR_NOTNULL)
		b.countColumn(d, said.ordinal, nil)
	}
	for _, n := range c.Constraints {
		if !b.columnClause(&said, n.GetConstraint()) {
			others = append(others, tableConstraint{n.GetConstraint(), []string{c.Colname}})
		}
	}
	return others
}

// columnClauses is what has been said of a column so far.
type columnClauses struct {
	d       *plan.Definition
	ordinal int
	kinds   []ast.ConstrType
}

// clashes lists the pairs of clauses that one column cannot have.
var clashes = []struct {
	a, b    ast.ConstrType
	message string
}{
	{ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_NOTNULL, "conflicting NULL/NOT NULL declarations"},
	{ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_IDENTITY, "conflicting NULL/NOT NULL declarations"},
	{ast.ConstrType_CONSTR_DEFAULT, ast.ConstrType_CONSTR_DEFAULT, "multiple default values specified"},
	{ast.ConstrType_CONSTR_IDENTITY, ast.ConstrType_CONSTR_IDENTITY, "multiple identity specifications"},
	{ast.ConstrType_CONSTR_DEFAULT, ast.ConstrType_CONSTR_IDENTITY, "both default and identity specified"},
}

// columnClause applies a clause, unless it is a constraint that a table could have too.
func (b *binder) columnClause(said *columnClauses, c *ast.Constraint) (applied bool) {
	def := said.d.Table
	column := &def.Columns[said.ordinal]
	for _, clash := range clashes {
		if c.Contype == clash.a && slices.Contains(said.kinds, clash.b) || c.Contype == clash.b && slices.Contains(said.kinds, clash.a) {
			b.fail(c.Location, pgerr.SyntaxError, "%s for column %q of table %q", clash.message, column.Name, def.Name)
		}
	}
	said.kinds = append(said.kinds, c.Contype)
	switch c.Contype {
	case ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, ast.ConstrType_CONSTR_ATTR_IMMEDIATE:
	case ast.ConstrType_CONSTR_NOTNULL:
		column.NotNull = true
	case ast.ConstrType_CONSTR_DEFAULT:
		b.setDefault(def, said.ordinal, c.RawExpr)
	case ast.ConstrType_CONSTR_IDENTITY:
		if _, counts := counterLimits[column.Type.OID]; !counts {
			b.fail(nowhere, pgerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
		}
		column.Identity = catalog.Identity(c.GeneratedWhen)
		b.countColumn(said.d, said.ordinal, c.Options)
	default:
		return false
	}
	return true
}

// countColumn asks for a sequence that gives a column its default.
func (b *binder) countColumn(d *plan.Definition, ordinal int, options []*ast.Node) {
	column := &d.Table.Columns[ordinal]
	column.NotNull = true
	sequence := newSequence(plan.Name{Schema: d.Table.Schema}, column.Type.OID)
	sequence.Counter.Column, sequence.Counter.Identity = column.ID, column.Identity != ""
	b.sequenceOptions(sequence, options)
	d.Sequences = append(d.Sequences, sequence)
}

// setDefault gives a column a default, or with nil takes it away.
func (b *binder) setDefault(def *catalog.Table, ordinal int, n *ast.Node) {
	column := &def.Columns[ordinal]
	if column.Default, column.Sequences = "", nil; n == nil {
		return
	}
	eachNode(n, func(n *ast.Node) {
		if n.GetColumnRef() != nil {
			b.fail(location(n), pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
		}
	})
	b.sequences = nil
	value := b.standalone("DEFAULT expressions", n)
	if _, ok := b.tryCoerce(nowhere, value, column.Type, function.Assignment); !ok {
		b.report(nowhere, mismatch(*column, "default expression", value))
	}
	column.Default, column.Sequences = b.sql(n), b.sequences
}

// overriding applies the rules of identity columns to the values of an INSERT.
// Rows is its VALUES, or nil for a query. A nil value stands for the default.
func (b *binder) overriding(def *catalog.Table, ordinals []int, values []*expr.Expr, rows [][]*ast.Node, kind ast.OverridingKind) {
	for i := range values {
		switch column := def.Columns[ordinals[i]]; {
		case column.Identity == "" || kind == ast.OverridingKind_OVERRIDING_SYSTEM_VALUE:
		case rows != nil && !slices.ContainsFunc(rows, func(row []*ast.Node) bool { return row[i].GetSetToDefault() == nil }):
		case kind == ast.OverridingKind_OVERRIDING_USER_VALUE:
			values[i] = nil
		case column.Identity == catalog.Always:
			b.report(nowhere, generatedAlways(column, "cannot insert a non-DEFAULT value into column %q").
				WithHint("Use OVERRIDING SYSTEM VALUE to override."))
		}
	}
}

// updated is assign for a value in a SET list.
func (b *binder) updated(def *catalog.Table, ordinal int, n *ast.Node, value *expr.Expr) *expr.Expr {
	if column := def.Columns[ordinal]; value != nil && column.Identity == catalog.Always {
		b.report(nowhere, generatedAlways(column, "column %q can only be updated to DEFAULT"))
	}
	return b.assign(def, ordinal, n, value)
}

func generatedAlways(column catalog.Column, format string) *pgerr.Error {
	return pgerr.New(pgerr.GeneratedAlways, format, column.Name).
		WithDetail("Column %q is an identity column defined as GENERATED ALWAYS.", column.Name)
}
