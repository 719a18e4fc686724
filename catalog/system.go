package catalog

import (
	"slices"
	"strings"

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

// HomeOf returns the schema of a built-in function, type or operator.
func HomeOf(name string) string {
	if strings.HasPrefix(name, "_pg_") {
		return InformationSchema
	}
	return PgCatalog
}

// lacking has how the names start of PostgreSQL's system relations that may be missing here.
var lacking = strings.Fields(`
	pg_backend_memory_contexts pg_config pg_file_settings pg_hba_file_rules pg_ident_file_mappings pg_locks pg_replication_
	pg_shdepend pg_shmem_allocations pg_stat_ pg_statio_ pg_statistic pg_stats_ext pg_subscription pg_ts_`)

var lackingStandard = strings.Fields(`
	collation_character_set_applicability data_type_privileges role_routine_grants role_udt_grants routine_privileges udt_privileges`)

// Lacks reports whether a relation that was not found is likely one of PostgreSQL's. The schema may be empty.
func Lacks(schema, name string) bool {
	return schema == InformationSchema && (strings.HasPrefix(name, "sql_") || slices.Contains(lackingStandard, name)) ||
		(schema == "" || schema == PgCatalog) && slices.ContainsFunc(lacking, func(start string) bool { return strings.HasPrefix(name, start) })
}
