package index

import (
	"context"
	"fmt"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/table/mapped"
	"pghbase/internal/table/owned"
)

// Admit refuses an index that a mapped table's promises cannot keep right, and
// otherwise reports whether it has to hold all versions of its column.
func Admit(ctx context.Context, base *mapped.Table, def *catalog.Index, site owned.Site, bind owned.Binder) (allVersions bool, _ error) {
	name := base.Def().Name
	serverTimestamps, noDeletes := base.Promises()
	switch {
	case def.Unique:
		return false, pgerr.Unsupported("a unique index on a foreign table").WithDetail("Other programs write to %q without looking at its indexes.", name)
	case !serverTimestamps:
		return false, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot index foreign table %q without the option server_timestamps", name).
			WithDetail("An index finds new cells by their timestamps.").
			WithHint("If every writer lets HBase stamp its cells, as a plain Put does, map the table with server_timestamps 'true'.")
	}
	entries, err := owned.OpenIndex(base.Def(), def, site, bind)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(entries.Ordinals(), base.Implied) {
		return false, pgerr.Unsupported(`an index on a column with the option "missing"`).WithDetail("An index follows cells, and such a value has none.")
	}
	if slices.ContainsFunc(entries.Ordinals(), base.Stamped) {
		return false, pgerr.Unsupported(`an index on a column with the option "cell_timestamp"`).WithDetail("HBase's own time ranges serve conditions on it.")
	}
	expires, err := base.Expires(ctx)
	if err != nil || noDeletes && !expires {
		return false, err
	}
	if watched := entries.Ordinals(); !def.Columnar && len(entries.Columns) == 1 && len(watched) == 1 && !base.Wildcard(watched[0]) {
		return true, nil
	}
	refusal := pgerr.New(pgerr.ObjectNotInPrerequisiteState, "an index on foreign table %q can have only one key, of one cell, and no INCLUDE", name)
	if def.Columnar {
		refusal.Message = fmt.Sprintf("foreign table %q cannot have a columnar index", name)
	}
	if expires {
		return false, refusal.WithDetail("A column family of its HBase table has a TTL, and cells expire unseen; or the gateway lacks the permission C that shows whether it has.")
	}
	return false, refusal.WithDetail("A deleted cell uncovers an older one unseen.").
		WithHint("If no cell of the table is ever deleted, map it with no_deletes 'true'.")
}
