package plan

import (
	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
)

// Definition is a table as a command would have it. Whatever takes I/O or a name
// of the schema's is left zero, for the command to fill in when it runs: IDs,
// storage, and the names of keys and indexes. Options are not yet checked.
type Definition struct {
	Table *catalog.Table
	// Sequences are to be made for the serial and identity columns that their counters name.
	Sequences []*catalog.Table
}

// CreateTable creates a table of any kind, views and sequences included.
type CreateTable struct {
	Definition
	IfNotExists bool
	// Replace is CREATE OR REPLACE VIEW.
	Replace      bool
	DropOnCommit bool
	// Fill yields the first rows, or is nil.
	Fill *Query
}

// AlterTable replaces the definition of a table of any kind. Old is nil if IF
// EXISTS found none.
type AlterTable struct {
	Old *catalog.Table
	Definition
	// Cascade lists the IDs of the dropped columns whose dependents go too.
	Cascade []int
	// Added lists the new columns.
	Added []AddedColumn
	// Proofs are what the existing rows must pass.
	Proofs []Proof
}

// AddedColumn says what the existing rows get for a new column: the one Value,
// or if that is nil, what SQL gives for each.
type AddedColumn struct {
	ID    int
	Value *expr.Expr
	SQL   string
}

// Proof is a condition over a table's columns, and the error if it is false for some row.
type Proof struct {
	SQL     string
	Failure *pgerr.Error
}

// Rename gives a table or an index another name.
type Rename struct {
	// Object is the words after ALTER.
	Object   string
	Name     Name
	To       string
	IfExists bool
}

// Truncate is TRUNCATE.
type Truncate struct {
	Tables          []*catalog.Table
	RestartIdentity bool
}

// Refresh is REFRESH MATERIALIZED VIEW. Fill is nil for WITH NO DATA.
type Refresh struct {
	View *catalog.Table
	Fill *Query
}

// NoNulls is the proof that a column can be NOT NULL.
func NoNulls(table, column string) Proof {
	return Proof{
		SQL:     function.QuoteIdentifier(column) + " IS NOT NULL",
		Failure: pgerr.New(pgerr.NotNullViolation, "column %q of relation %q contains null values", column, table),
	}
}

// ImportSchema is IMPORT FOREIGN SCHEMA. Its names are as written.
type ImportSchema struct {
	Server, Remote, Local string
	// Tables are those after LIMIT TO or, with Except, after EXCEPT.
	Tables []string
	Except bool
}
