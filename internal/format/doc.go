// Package format reads and writes rows as text: the formats of COPY, and the
// files that file tables and the loader read.
//
// COPY (copy.go) keeps PostgreSQL 15's rules and errors exactly. Files (reader.go)
// are taken as people save them: what a file means is worked out where that is
// certain, and is otherwise an error that names the file, the line and the cause.
// Both cut their input with lines.go and fields.go, and allocate nothing per row.
package format

import "pghbase/internal/types"

// Column is a column of the rows being read or written.
type Column struct {
	Name string
	Type types.Type
}
