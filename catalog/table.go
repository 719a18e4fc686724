package catalog

import (
	"cmp"
	"maps"
	"slices"

	"pghbase/internal/types"
)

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
	// System relations are computed, and are in no snapshot.
	System Kind = "system"
)

// Table is the definition of a table. It does not change once it is in a catalog.
type Table struct {
	ID           uint32
	Schema, Name string
	Kind         Kind
	Access
	Columns []Column
	// Key lists the primary key's columns, by ordinal. Those are NotNull, unless a
	// mapped table says otherwise. An owned table without one has a hidden key.
	Key []int
	// KeyName is the name of the primary key's constraint.
	KeyName string `json:",omitempty"`
	// KeyID is the OID of the index that tools expect behind that constraint.
	KeyID uint32 `json:",omitempty"`
	// Comment is what COMMENT ON set. The other two are those of the key's constraint and of its index.
	Comment, KeyComment, KeyIndexComment string `json:",omitempty"`
	Options                              map[string]string

	// Storage numbers the place of an owned table's rows. TRUNCATE takes a new one.
	Storage uint64   `json:",omitempty"`
	Checks  []Check  `json:",omitempty"`
	Indexes []*Index `json:",omitempty"`
	// Copy numbers the place of an owned table's columnar copy, or is 0 if it has none.
	Copy uint64 `json:",omitempty"`
	// Statistics is nil until the table has been analysed.
	Statistics *Statistics `json:",omitempty"`
	// LastColumn is the highest ID that a column has ever had.
	LastColumn int     `json:",omitempty"`
	Claims     []Claim `json:",omitempty"`

	Query   *Query   `json:",omitempty"`
	Counter *Counter `json:",omitempty"`
}

// Clone returns a copy to edit. Only its Statistics, and the lists inside a
// column, an index or the query, are still shared.
func (t *Table) Clone() *Table {
	c := *t
	c.Columns, c.Key, c.Options = slices.Clone(t.Columns), slices.Clone(t.Key), maps.Clone(t.Options)
	c.Checks, c.Indexes, c.Claims = slices.Clone(t.Checks), slices.Clone(t.Indexes), slices.Clone(t.Claims)
	for i, index := range c.Indexes {
		c.Indexes[i] = new(*index)
	}
	if t.Query != nil {
		c.Query = new(*t.Query)
	}
	if t.Counter != nil {
		c.Counter = new(*t.Counter)
	}
	return &c
}

// Object is what SQL calls the table's kind, such as "materialized view".
func (t *Table) Object() string {
	switch {
	case t.Foreign():
		return "foreign table"
	case t.Kind == System:
	case t.Kind != Owned:
		return string(t.Kind)
	case t.Query != nil:
		return "materialized view"
	}
	return "table"
}

// Foreign reports whether the table's rows belong to someone else.
func (t *Table) Foreign() bool { return t.Kind == Mapped || t.Kind == File }

// Ordinal returns the place of the column with an ID, or -1.
func (t *Table) Ordinal(id int) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// Named returns the place of the column with a name, or -1.
func (t *Table) Named(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// Storages lists the storage that the table, its copy and its indexes need. Storage
// that no table lists is removed.
func (t *Table) Storages() []uint64 {
	all := []uint64{t.Storage}
	if t.Copy != 0 {
		all = append(all, t.Copy)
	}
	for _, index := range t.Indexes {
		if all = append(all, index.Storage); index.Memo != 0 {
			all = append(all, index.Memo)
		}
	}
	return all
}

// KeyConstraint is KeyName, or the name that a primary key has by default.
func (t *Table) KeyConstraint() string { return cmp.Or(t.KeyName, t.Name+"_pkey") }

// Column is a column of a table.
type Column struct {
	// ID is what stored rows call the column. It is from 1, and never reused in a table.
	ID      int `json:",omitempty"`
	Name    string
	Type    types.Type
	NotNull bool
	// Default is a SQL expression, or empty for NULL.
	Default string
	// DefaultID is the OID of the default.
	DefaultID uint32 `json:",omitempty"`
	Comment   string `json:",omitempty"`
	// Sequences lists the IDs of those that Default uses.
	Sequences []uint32 `json:",omitempty"`
	Identity  Identity `json:",omitempty"`
	// Missing is the column's value in rows stored before it was added; nil is NULL.
	Missing *types.Datum `json:",omitempty"`
	Options map[string]string
}

// Check is a CHECK constraint.
type Check struct {
	ID      uint32
	Name    string
	Comment string `json:",omitempty"`
	// SQL is a condition over the table's columns.
	SQL string
}

// Identity says when a column takes its sequence's next value. It is empty for other columns.
type Identity string

// The kinds of identity column, by PostgreSQL's letters.
const (
	Always    Identity = "a"
	ByDefault Identity = "d"
)

// Claim is a condition that rows must pass while a transaction, not yet committed,
// adds a constraint to their table. It keeps true what that transaction checked.
type Claim struct {
	ID uint32
	// Gateway runs the transaction.
	Gateway uint64
	SQL     string
}
