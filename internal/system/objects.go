package system

import (
	"cmp"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/function"
)

// The OIDs of objects that every database has. Those that PostgreSQL has too are its own.
const (
	pgCatalogOID         = 11
	informationSchemaOID = 13207
	ownViewsOID          = 14000
)

// twinOffset is what the OID of a key's constraint has beyond that of its index, and a
// view's rule beyond the view's. They must differ, as some tools join catalogs by OID alone.
const twinOffset = 1 << 30

// Class is a row of pg_class: a relation, or an index of one.
type Class struct {
	OID  uint32
	Name string
	// Table is the relation, or the one that is indexed.
	Table *catalog.Table
	// Index is nil unless this is one. That of a primary key has the ID of the key.
	Index *catalog.Index
}

func (k *Class) primary() bool { return k.Index != nil && k.OID == k.Table.KeyID }

// objects is all that a snapshot has, with the system's own, for finding by OID and by name.
type objects struct {
	// classes is in the order of OIDs, and tables has those that are not indexes.
	classes     []*Class
	tables      []*catalog.Table
	classByOID  map[uint32]*Class
	classByName map[[2]string]*Class
	constraints map[uint32]*constraint
	// sequences has those that a column owns, by that column.
	sequences   map[described]*catalog.Table
	schemaOIDs  map[string]uint32
	schemaNames map[uint32]string
	roleNames   map[uint32]string
}

func listObjects(snapshot *catalog.Snapshot) *objects {
	o := &objects{
		classByOID: map[uint32]*Class{}, classByName: map[[2]string]*Class{}, schemaNames: map[uint32]string{},
		constraints: map[uint32]*constraint{}, sequences: map[described]*catalog.Table{},
		schemaOIDs: map[string]uint32{catalog.PgCatalog: pgCatalogOID, catalog.InformationSchema: informationSchemaOID, catalog.OwnViews: ownViewsOID},
	}
	for name, schema := range snapshot.Schemas {
		o.schemaOIDs[name] = schema.ID
	}
	for name, oid := range o.schemaOIDs {
		o.schemaNames[oid] = name
	}
	o.roleNames = map[uint32]string{}
	for name, role := range snapshot.Roles {
		o.roleNames[role.ID] = name
	}
	o.tables = slices.Collect(snapshot.All())
	for _, s := range sourcesByOID {
		o.tables = append(o.tables, s.def)
	}
	slices.SortFunc(o.tables, func(a, b *catalog.Table) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range o.tables {
		o.add(&Class{OID: t.ID, Name: t.Name, Table: t})
	}
	for _, t := range o.tables {
		for _, index := range indexesOf(t) {
			o.add(&Class{index.ID, index.Name, t, index})
		}
		for _, k := range constraintsOf(t) {
			o.constraints[k.oid] = k
		}
		if isSequence(t) {
			o.sequences[described{t.Counter.Table, pgClass, t.Counter.Column}] = t
		}
	}
	slices.SortFunc(o.classes, func(a, b *Class) int { return cmp.Compare(a.OID, b.OID) })
	return o
}

// add lets the first holder keep a name: the key of a mapped table does not reserve its own.
func (o *objects) add(k *Class) {
	o.classes, o.classByOID[k.OID] = append(o.classes, k), k
	if name := [2]string{k.Table.Schema, k.Name}; o.classByName[name] == nil {
		o.classByName[name] = k
	}
}

// indexesOf lists a table's indexes. Its primary key is the first, as tools expect, though the rows are their own index.
func indexesOf(t *catalog.Table) (indexes []*catalog.Index) {
	if len(t.Key) > 0 {
		key := &catalog.Index{
			ID: t.KeyID, Name: t.KeyConstraint(), Unique: true, Constraint: true, State: catalog.Readable,
			Comment: t.KeyIndexComment, ConstraintComment: t.KeyComment,
		}
		for _, ordinal := range t.Key {
			key.Keys = append(key.Keys, catalog.IndexKey{SQL: function.QuoteIdentifier(t.Columns[ordinal].Name)})
		}
		indexes = append(indexes, key)
	}
	for _, index := range t.Indexes {
		if !index.Dropped() {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// Class returns the relation or index with an OID, or nil.
func (c *Catalog) Class(oid uint32) *Class { return c.objects().classByOID[oid] }

// Relations lists all tables, views and sequences, the system's too, in the order of their OIDs.
func (c *Catalog) Relations() []*catalog.Table { return c.objects().tables }

// SchemaOID returns 0 if there is no such schema.
func (c *Catalog) SchemaOID(name string) uint32 { return c.objects().schemaOIDs[name] }

// SchemaName returns "" if there is no such schema.
func (c *Catalog) SchemaName(oid uint32) string { return c.objects().schemaNames[oid] }
