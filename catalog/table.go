package catalog

import "pghbase/internal/types"

// Kind says where a table's rows are.
type Kind string

// The kinds of table.
const (
	// Mapped tables describe an HBase table that others read and write too.
	Mapped Kind = "hbase"
	// File tables read files.
	File Kind = "files"
)

// Table is the definition of a table. It does not change once it is in a catalog.
type Table struct {
	ID           uint32
	Schema, Name string
	Kind         Kind
	Columns      []Column
	// Key lists the primary key's columns, by ordinal. Those are NotNull.
	Key     []int
	Options map[string]string
}

// Column is a column of a table.
type Column struct {
	Name    string
	Type    types.Type
	NotNull bool
	// Default is a SQL expression, or empty for NULL.
	Default string
	Options map[string]string
}
