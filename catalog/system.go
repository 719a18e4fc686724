package catalog

import (
	"slices"

	"pghbase/internal/pgerr"
)

// The schemas whose relations are computed, and which no snapshot holds.
const (
	PgCatalog         = "pg_catalog"
	InformationSchema = "information_schema"
	// OwnViews has what PostgreSQL has no view for.
	OwnViews = "pghbase"
)

// IsSystem reports whether a schema is one of those three.
func IsSystem(schema string) bool {
	return schema == PgCatalog || schema == InformationSchema || schema == OwnViews
}

// LookupOrder lists where a relation's name is looked for: among temporary tables,
// in pg_catalog unless the search path gives it a place, and along the path.
func LookupOrder(temporary string, path []string) []string {
	if slices.Contains(path, PgCatalog) {
		return append([]string{temporary}, path...)
	}
	return append([]string{temporary, PgCatalog}, path...)
}

// Unchangeable is the refusal to change a system relation.
func Unchangeable(name string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied: %q is a system catalog", name)
}
