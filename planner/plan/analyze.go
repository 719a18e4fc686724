package plan

import "pghbase/catalog"

// Analyze is ANALYZE, of some tables or of all.
type Analyze struct {
	All    bool
	Tables []Analyzed
	// Rights narrow all to the tables that the user owns.
	Rights *catalog.Rights
}

// Analyzed is a table to sample. With no ordinals, all its columns are.
type Analyzed struct {
	Table    *catalog.Table
	Ordinals []int
}
