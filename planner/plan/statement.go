package plan

import (
	"pghbase/catalog"
	"pghbase/internal/format"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// Statement is a planned statement. It holds for as long as the catalog, the
// search path and the settings that it was planned under.
type Statement struct {
	// Command is a pointer to one of the types of command in this package.
	Command any
	// Tag is the command tag without a count, such as "INSERT" or "CREATE SCHEMA".
	Tag    string
	Params []types.Type
	// Notices go to the client each time the statement runs.
	Notices []pgerr.Notice
	// Scanned lists the tables that it reads.
	Scanned []*catalog.Table
	// Veil must be drawn over its errors.
	Veil Veil
}

// Query runs a tree. Its count is the rows that Root yields.
type Query struct {
	Root Node
	// Fields describes Root's columns. It is nil if the client gets no rows.
	Fields []Field
	// Writes says that the query changes a table.
	Writes bool
	// OneScan says that it reads nothing but one scan, once.
	OneScan bool
	// CopyIn is set if Root has a CopyIn node; CopyOut if the rows go out as COPY data.
	CopyIn, CopyOut *format.Copy
}

// Field is a column of a result.
type Field struct {
	Name string
	Type types.Type
	// Table and Number, from 1, are set for a column taken straight from a table.
	Table  uint32
	Number int16
}

// Explain yields one text column, "QUERY PLAN".
type Explain struct {
	Query   *Query
	Analyze bool
	// NoTiming leaves out what differs from run to run.
	NoTiming bool
	// Costs shows Estimates: the rows that the planner expects of each node.
	Costs     bool
	Estimates map[Node]float64
}

// Vacuum is VACUUM. With nil tables it is of all.
type Vacuum struct {
	Tables  []*catalog.Table
	Verbose bool
	// Rights narrow all to the tables that the user owns.
	Rights *catalog.Rights
	// Analyze, if set, follows.
	Analyze *Analyze
}

// CreateSchema is CREATE SCHEMA.
type CreateSchema struct {
	// Owner is empty for the current role.
	Name, Owner string
	IfNotExists bool
}

// Drop is DROP SCHEMA, whose names have only Name, or a drop of tables.
type Drop struct {
	// Object is the words after DROP, such as "FOREIGN TABLE".
	Object string
	// Names are as written: an empty Schema stands for the search path.
	Names             []Name
	IfExists, Cascade bool
	// Discard says that the schema is the session's temporary one, which any of its roles may empty.
	Discard bool
}

// Name is a name that may be qualified.
type Name struct{ Schema, Name string }

// Set is SET or RESET. RESET ALL has no name. SET TRANSACTION and SET SESSION
// CHARACTERISTICS are the settings that they stand for.
type Set struct {
	Settings []Setting
	Local    bool
}

// Setting is a value for a parameter: a list of words, or nil for its default.
type Setting struct {
	Name   string
	Values []string
	// Current stands for the value that it has.
	Current bool
}

// Show is SHOW. The name may be "all".
type Show struct{ Name string }

// Transaction is a statement that controls a transaction.
type Transaction struct {
	Verb TransactionVerb
	// Modes are BEGIN's transaction_isolation, transaction_read_only and transaction_deferrable.
	Modes     []Setting
	Savepoint string
	Chain     bool
}

// TransactionVerb is what a Transaction does.
type TransactionVerb uint8

// The verbs.
const (
	Begin TransactionVerb = iota
	Commit
	Rollback
	Savepoint
	Release
	RollbackTo
)

// Deallocate forgets a prepared statement, or with no name all of them.
type Deallocate struct{ Name string }

// Discard is DISCARD, or UNLISTEN.
type Discard struct{ What Discarded }

// Discarded is what a Discard lets go of.
type Discarded uint8

// The things to discard.
const (
	DiscardAll Discarded = iota
	DiscardPlans
	DiscardSequences
	DiscardTemp
	DiscardChannels
)

// Query returns the query that the statement runs or explains, if there is one.
func (s *Statement) Query() *Query {
	switch c := s.Command.(type) {
	case *Query:
		return c
	case *Declare:
		return c.Query
	case *Explain:
		return c.Query
	case *CreateTable:
		return c.Fill
	case *Refresh:
		return c.Fill
	}
	return nil
}

// Builtin is CREATE EXTENSION of one that is built in, which leaves nothing to do.
type Builtin struct{}
