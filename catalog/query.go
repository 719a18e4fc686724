package catalog

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// Query is what a view or a materialized view computes. The SQL never changes:
// Reads fixes what its names mean, whatever is renamed or added later.
type Query struct {
	SQL   string
	Reads []Read
	// Sequences lists the IDs of those that the SQL uses.
	Sequences []uint32 `json:",omitempty"`
	// Refreshes counts a materialized view's, so that two at once clash.
	Refreshes int `json:",omitempty"`
	// Unpopulated marks a materialized view made or refreshed WITH NO DATA.
	Unpopulated bool `json:",omitempty"`
}

// Read is a table as a query knew it.
type Read struct {
	ID           uint32
	Schema, Name string
	// Qualified says that the query names the schema.
	Qualified bool `json:",omitempty"`
	Columns   []ReadColumn
}

// ReadColumn is a column as a query knew it. One that is not Used may be dropped.
type ReadColumn struct {
	ID   int
	Name string
	Type types.Type
	Used bool `json:",omitempty"`
}

// Counter is the rule by which a sequence counts. Its state is in the sequence's Storage.
type Counter struct {
	Type                       types.OID
	Increment, Min, Max, Start int64
	Cycle                      bool `json:",omitempty"`
	// Cache is how many values a session takes at a time.
	Cache int64
	// First is the value that the present Storage began with.
	First int64
	// Table and Column are the IDs of the owner, with which the sequence is dropped, or 0.
	Table  uint32 `json:",omitempty"`
	Column int    `json:",omitempty"`
	// Identity says that the owner is an identity column, which cannot do without it.
	Identity bool `json:",omitempty"`
}

// Admits fails unless the value of an option, START or RESTART, is within the bounds.
func (c *Counter) Admits(option string, value int64) error {
	switch {
	case value < c.Min:
		return pgerr.New(pgerr.InvalidParameterValue, "%s value (%d) cannot be less than MINVALUE (%d)", option, value, c.Min)
	case value > c.Max:
		return pgerr.New(pgerr.InvalidParameterValue, "%s value (%d) cannot be greater than MAXVALUE (%d)", option, value, c.Max)
	}
	return nil
}
