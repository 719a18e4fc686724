package plan

import (
	"math"

	"pghbase/internal/expr"
	"pghbase/internal/types"
)

// Declare is DECLARE CURSOR.
type Declare struct {
	Name                 string
	Query                *Query
	Binary, Scroll, Hold bool
}

// Fetch is FETCH, or MOVE.
type Fetch struct {
	Cursor    string
	Direction Direction
	// Count is negative for the other way.
	Count int64
	Move  bool
}

// AllRows is the Count of FETCH ALL.
const AllRows = math.MaxInt64

// Direction says which rows a Fetch takes.
type Direction uint8

// The directions.
const (
	// Onward takes Count rows from where the cursor is.
	Onward Direction = iota
	// Absolute takes the row with that number, and Relative the one that far away.
	Absolute
	Relative
)

// Close ends a cursor, or with no name all of them.
type Close struct{ Cursor string }

// Prepare is PREPARE. The statement is the Prepared of its syntax.
type Prepare struct {
	Name   string
	Params []types.Type
}

// Execute is EXECUTE. Its arguments have the types of the statement's parameters.
type Execute struct {
	Name string
	Args []*expr.Expr
}
