package table

import (
	"context"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Writable is a table that can be changed.
type Writable interface {
	Sampler
	// Writer starts one statement's changes. It does no I/O.
	Writer(ctx context.Context, request *WriteRequest) (Writer, error)
}

// WriteRequest says what a statement will do to a table.
type WriteRequest struct {
	Txn *Txn
	// Reads lists the columns of an existing row on which its change depends. The
	// scan that yields the row's token must read them.
	Reads []int
	// Deletes says that some edits may be of kind Delete.
	Deletes bool
	// Arbiters names the key and unique indexes on which a Tolerant insert may
	// conflict. Nil stands for all of them.
	Arbiters []string
	// Scope evaluates the expressions of indexes.
	Scope *expr.Scope
	// Text prints values in errors.
	Text *types.Context
}

// Writer changes rows, a batch at a time, for one goroutine. All its vectors are
// indexed by the caller's positions, and a method's results last until its next call.
//
// A writer owns uniqueness and concurrency. Its caller evaluates expressions
// and checks NOT NULL.
type Writer interface {
	// Write makes an edit row by row, in order, and gives each position a verdict.
	// Where that is Exists, existing has the token of the row that is in the way,
	// and lasts until the next Insert or Upsert.
	Write(edit *Edit) (verdicts []Verdict, existing *vector.Vector, err error)
	// Load returns, by ordinal, some columns of the rows that tokens stand for. The
	// vectors are as long as tokens, and the caller may change them.
	Load(tokens *vector.Vector, sel []int32, ordinals []int) ([]*vector.Vector, error)
	// Reread returns tokens for the same rows as they are now, null for one that
	// is gone or was null. The caller may change them.
	Reread(tokens *vector.Vector, sel []int32) (*vector.Vector, error)
	// Flush waits for the writes that are under way, whose errors Write may not
	// have seen. On a mapped table it also makes them permanent, and so needs a Txn
	// that is Single. It then leaves out the rows that someone else changed first,
	// and returns their numbers in rising order, for the caller to write again.
	Flush() (stale []int64, err error)
	// Interrupted returns the error to report when err, which may be nil, ends the
	// statement: that of an earlier row, or 40003 if rows are already permanent.
	// Nothing is under way afterwards.
	Interrupted(err error) error
}

// Edit is one kind of change to some rows.
type Edit struct {
	Kind EditKind
	Sel  []int32
	// First is the number by which Flush knows position 0.
	First int64
	// Tokens identifies the rows to Update or Delete.
	Tokens *vector.Vector
	// Values has the new values by ordinal. Except in an Insert, nil keeps the old.
	Values []*vector.Vector
	// Tolerant makes an Insert on an existing key a verdict instead of error 23505.
	Tolerant bool
	// Updating says that the rows in the way of a Tolerant insert will be updated.
	// Otherwise their tokens may be left out.
	Updating bool
	// Again lets the statement change a row that it has changed before.
	Again bool
}

// EditKind is what an Edit does.
type EditKind uint8

// The kinds of edit.
const (
	Insert EditKind = iota
	// Upsert sets values in the row with their key, whether or not it exists.
	Upsert
	Update
	Delete
)

// Verdict is what became of one row of an Edit.
type Verdict uint8

// The verdicts. Only the first changes anything.
const (
	Written Verdict = iota
	// Exists means that another row has the key.
	Exists
	// Repeated means that the statement has written the row already.
	Repeated
	// Stale means that the row, or one before it, has to be worked out again from
	// the table as it is now.
	Stale
)

// DuplicateKey is the error for a second row with a primary key. Its row is by ordinal.
func DuplicateKey(def *catalog.Table, row []types.Datum, text *types.Context) *pgerr.Error {
	return Duplicate(def, def.KeyConstraint(), DescribeKey(def, row, text))
}

// Duplicate is the error for a key, printed as by DescribeKey, that a constraint allows once.
func Duplicate(def *catalog.Table, constraint, key string) *pgerr.Error {
	return pgerr.New(pgerr.UniqueViolation, "duplicate key value violates unique constraint %q", constraint).
		WithDetail("Key %s already exists.", key).About(pgerr.Object{Schema: def.Schema, Table: def.Name, Constraint: constraint})
}

// DescribeKey prints a row's primary key as "(a, b)=(1, 2)".
func DescribeKey(def *catalog.Table, row []types.Datum, text *types.Context) string {
	names, values := make([]string, len(def.Key)), make([]string, len(def.Key))
	for i, ordinal := range def.Key {
		c := def.Columns[ordinal]
		names[i] = function.QuoteIdentifier(c.Name)
		if values[i] = "null"; !row[ordinal].Null {
			values[i] = string(types.TextFormatter(c.Type, text)(nil, row[ordinal]))
		}
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}
