package plan

import "pghbase/catalog"

// CreateIndex is CREATE INDEX. The index has no ID, state or storage yet, and may have no name.
type CreateIndex struct {
	Table *catalog.Table
	Index *catalog.Index
	// Columns is what a default name is made of.
	Columns                   []string
	IfNotExists, Concurrently bool
}

// DropIndex is DROP INDEX.
type DropIndex struct {
	Names                  []Name
	IfExists, Concurrently bool
}

// Reindex is REINDEX INDEX or REINDEX TABLE.
type Reindex struct {
	Name                     Name
	WholeTable, Concurrently bool
}
