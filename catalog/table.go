package catalog

import "pghbase/internal/types"

// Kind says where a table's rows are.
type Kind string

// The kinds of table. They share one name space, with indexes.
const (
	// Mapped tables describe an HBase table that others read and write too.
	Mapped Kind = "hbase"
	// File tables read files.
	File Kind = "files"
	// Owned tables are the gateway's own, and transactional. One with a Query is a
	// materialized view.
	Owned Kind = "owned"
	// View has a Query and no rows of its own.
	View Kind = "view"
	// Sequence has no rows but its counter.
	Sequence Kind = "sequence"
)

// Table is the definition of a table. It does not change once it is in a catalog.
type Table struct {
	ID           uint32
	Schema, Name string
	Kind         Kind
	Columns      []Column
	// Key lists the primary key's columns, by ordinal. Those are NotNull. An owned
	// table without one has a hidden key.
	Key []int
	// KeyName is the name of the primary key's constraint.
	KeyName string `json:",omitempty"`
	Options map[string]string

	// Storage numbers the place of an owned table's rows. TRUNCATE takes a new one.
	Storage uint64   `json:",omitempty"`
	Checks  []Check  `json:",omitempty"`
	Indexes []*Index `json:",omitempty"`
	// Statistics is nil until the table has been analysed.
	Statistics *Statistics `json:",omitempty"`
}

// Column is a column of a table.
type Column struct {
	// ID is what stored rows call the column. It is from 1, and never reused in a table.
	ID      int `json:",omitempty"`
	Name    string
	Type    types.Type
	NotNull bool
	// Default is a SQL expression, or empty for NULL.
	Default string
	// Missing is the column's value in rows stored before it was added; nil is NULL.
	Missing *types.Datum `json:",omitempty"`
	Options map[string]string
}

// Check is a CHECK constraint.
type Check struct {
	Name string
	// SQL is a condition over the table's columns.
	SQL string
}
