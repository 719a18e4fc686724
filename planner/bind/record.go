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

func (b *binder) record(fields []namedValue) *expr.Expr {
	args := make([]*expr.Expr, 0, 2*len(fields))
	for _, f := range fields {
		args = append(args, text(types.Text, f.name), b.known(f.value))
	}
	return expr.NewCall(function.Syntax.Row, types.Record.Type(), args...)
}

// notePadding records that some relations are one side of a join, which may pad them with nulls.
func notePadding(relations []*relation, side *plan.Node, padded bool) {
	for _, r := range relations {
		if r.padded = r.padded || padded; r.place == nil {
			r.place = side
		}
	}
}

// wholeRow is a relation's row as a record, or null where an outer join found none.
func (b *binder) wholeRow(r *relation, s *scope) *expr.Expr {
	b.mentions = append(b.mentions, s.query)
	if r.scalar {
		return r.columns[0].value
	}
	return b.unlessPadded(r, b.record(r.columns))
}

// tableOID is the hidden column of that name, if one of some relations is a table and so has it.
func (b *binder) tableOID(relations ...*relation) (found []*expr.Expr) {
	for _, r := range relations {
		if r.table != nil && r.table.Kind != catalog.View && r.table.ID != 0 {
			found = append(found, b.unlessPadded(r, integer(types.ObjectID, int(r.table.ID))))
		}
	}
	return found
}

// unlessPadded is a value that is null where an outer join found no row of a relation.
func (b *binder) unlessPadded(r *relation, value *expr.Expr) *expr.Expr {
	if !r.padded {
		return value
	}
	switch {
	case r.present != nil:
	case r.table != nil && len(r.table.Key) > 0 && r.table.Columns[r.table.Key[0]].NotNull:
		r.present = r.columns[r.table.Key[0]].value
	default:
		marked := b.Extend(*r.place, []*expr.Expr{expr.True})
		*r.place, r.present = marked, marked.Cols[len(marked.Cols)-1].Expr()
	}
	return &expr.Expr{Op: expr.Case, Type: value.Type, Args: []*expr.Expr{expr.Predicate(expr.IsNull, r.present), null(value.Type), value}}
}

// shape returns the names and types of the fields of a record, or of an array's
// records, or nil if they are not known. A value that picks among records is
// taken to have the shape of the first, and Syntax.Field checks that it does.
func (b *binder) shape(e *expr.Expr) (fields []plan.Column) {
	if element, _ := e.Type.Element(); e.Type.OID != types.Record && element.OID != types.Record {
		return nil
	}
	switch {
	case e.Op == expr.Column:
		return b.shapes[e.Column]
	case e.Op == expr.Subquery:
		return b.shapes[e.Plan.(*plan.Subquery).Root.Columns()[0].ID]
	case e.Func == function.Syntax.Field:
		return b.shapes[b.shape(e.Args[0])[e.Args[1].Value.Int].ID]
	case e.Func == function.Syntax.Row:
		for pair := range slices.Chunk(e.Args, 2) {
			fields = append(fields, b.Column(string(pair[0].Value.Bytes), pair[1].Type))
			b.noteShape(fields[len(fields)-1], pair[1])
		}
	case e.Op == expr.Call:
		for _, output := range e.Func.Columns {
			fields = append(fields, plan.Column{Name: output.Name, Type: outputType(output, e)})
		}
	}
	for i := 0; fields == nil && i < len(e.Args); i++ {
		fields = b.shape(e.Args[i])
	}
	return fields
}

// noteShape says that a column holds a value, or records like it.
func (b *binder) noteShape(c plan.Column, value *expr.Expr) {
	if fields := b.shape(value); fields != nil {
		b.shapes[c.ID] = fields
	}
}

// fields returns the fields of a record.
func (b *binder) fields(at int32, row *expr.Expr) (fields []namedValue) {
	shape := b.shape(row)
	switch {
	case row.Type.OID != types.Record:
		b.fail(at, pgerr.WrongObjectType, "type %s is not composite", row.Type)
	case shape == nil:
		b.fail(at, pgerr.WrongObjectType, "record type has not been registered")
	case row.Func != function.Syntax.Row:
		b.repeatable(row)
	}
	for i, field := range shape {
		value := expr.NewCall(function.Syntax.Field, field.Type, row, integer(types.Int4, i))
		if row.Func == function.Syntax.Row {
			value = row.Args[2*i+1]
		}
		fields = append(fields, namedValue{field.Name, value})
	}
	return fields
}

func (b *binder) field(at int32, row *expr.Expr, name string) *expr.Expr {
	if row.Type.OID != types.Record {
		return b.fail(at, pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, row.Type)
	}
	if b.shape(row) != nil {
		if found := (&relation{columns: b.fields(at, row)}).find(name); found != nil {
			return found[0]
		}
	}
	return b.fail(at, pgerr.UndefinedColumn, "could not identify column %q in record data type", name)
}

// expansion returns the columns of an item that ends in a star, and whether it is one.
func (b *binder) expansion(item *ast.Node) ([]namedValue, bool) {
	if ref := item.GetColumnRef(); isStar(ref) {
		return b.star(ref), true
	}
	in := item.GetAIndirection()
	if in == nil || in.Indirection[len(in.Indirection)-1].GetAStar() == nil {
		return nil, false
	}
	row := b.indirection(&ast.A_Indirection{Arg: in.Arg, Indirection: in.Indirection[:len(in.Indirection)-1]})
	return b.fields(location(in.Arg), row), true
}
