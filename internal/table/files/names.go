package files

import (
	"slices"
	"strings"

	"pghbase/internal/expr"
	"pghbase/internal/folder"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// fileName is the place in Table.fields of a column that holds the file's name.
const fileName = -1

func (t *Table) nameOf(f folder.File) types.Datum {
	return types.Datum{Bytes: []byte(strings.ToValidUTF8(t.place.shown(f.Name), "\uFFFD"))}
}

// prune drops the files whose names alone rule out all their rows.
func (t *Table) prune(files []folder.File, request *table.Request) ([]folder.File, error) {
	var ids []expr.ColumnID
	names := new(vector.Batch)
	for i, id := range request.IDs {
		if t.fields[request.Ordinals[i]] == fileName {
			ids, names.Cols = append(ids, id), append(names.Cols, vector.New(types.Text.Type()))
		}
	}
	if len(ids) == 0 || request.NoPushdown {
		return files, nil
	}
	test := implied(request.Where, ids)
	if test == nil {
		return files, nil
	}
	program, err := expr.Compile(test, ids, request.Scope)
	if err != nil {
		return nil, err
	}
	names.Sel = vector.All(1)
	return slices.DeleteFunc(files, func(f folder.File) bool {
		for _, v := range names.Cols {
			v.Fill(1, t.nameOf(f))
		}
		// An error is for the query to raise, if the file has a row that gets so far.
		passed, err := program.Filter(names)
		return err == nil && len(passed) == 0
	}), nil
}

// implied returns a condition on some columns alone that holds wherever e does, or nil.
func implied(e *expr.Expr, ids []expr.ColumnID) *expr.Expr {
	if e == nil {
		return nil
	} else if !e.Volatile() && !e.Contains(func(node *expr.Expr) bool { return node.Op == expr.Column && !slices.Contains(ids, node.Column) }) {
		return e
	} else if e.Op != expr.And && e.Op != expr.Or {
		return nil
	}
	var terms []*expr.Expr
	for _, arg := range e.Args {
		if term := implied(arg, ids); term != nil {
			terms = append(terms, term)
		} else if e.Op == expr.Or {
			return nil
		}
	}
	if e.Op == expr.Or {
		return expr.AnyOf(terms)
	}
	return expr.AllOf(terms)
}

// namer adds the columns that hold the file's name to batches of the others.
type namer struct {
	// fields has the entry of Table.fields for each column asked for.
	fields []int
	batch  vector.Batch
	name   types.Datum
	names  *vector.Vector
}

// newNamer also returns the fields to read from the files.
func (t *Table) newNamer(ordinals []int) (n *namer, read []int) {
	n = &namer{names: vector.New(types.Text.Type())}
	for _, ordinal := range ordinals {
		if n.fields = append(n.fields, t.fields[ordinal]); t.fields[ordinal] != fileName {
			read = append(read, t.fields[ordinal])
		}
	}
	return n, read
}

func (n *namer) complete(rows *vector.Batch) *vector.Batch {
	if rows == nil || len(rows.Cols) == len(n.fields) {
		return rows
	}
	n.names.Fill(rows.Span(), n.name)
	n.batch.Cols, n.batch.Sel = n.batch.Cols[:0], rows.Sel
	left := rows.Cols
	for _, field := range n.fields {
		v := n.names
		if field != fileName {
			v, left = left[0], left[1:]
		}
		n.batch.Cols = append(n.batch.Cols, v)
	}
	return &n.batch
}
