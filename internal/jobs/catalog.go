package jobs

import (
	"sync"

	"pghbase/catalog"
	"pghbase/internal/table"
	"pghbase/internal/table/files"
	"pghbase/internal/table/mapped"
)

// Catalog is one version of the catalog, as the planner needs it. A plan holds
// for as long as a transaction gives the same pointer.
type Catalog struct {
	*catalog.Snapshot
	config  Config
	sources sync.Map // *catalog.Table to table.Source
}

// Table opens a table, without I/O. It returns nil if there is no such table.
func (c *Catalog) Table(schema, name string) (table.Source, error) {
	def := c.Snapshot.Table(schema, name)
	if def == nil {
		return nil, nil
	}
	source, ok := c.sources.Load(def)
	if !ok {
		opened, err := c.config.open(def)
		if err != nil {
			return nil, err
		}
		source, _ = c.sources.LoadOrStore(def, opened)
	}
	return source.(table.Source), nil
}

func (c Config) open(def *catalog.Table) (table.Source, error) {
	if def.Kind == catalog.File {
		return files.Open(def, c.Files)
	}
	return mapped.Open(def, c.Store)
}
