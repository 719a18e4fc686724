package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// Phoenix keeps its definitions in a table of its own kind. The key is the tenant,
// schema, table, column and family, with zero bytes between. A table's first row has
// neither of the last two, and a link to another table has that one's name as its family.

// catalogNames are the names of that table with namespace mapping and without.
var catalogNames = []string{"SYSTEM:CATALOG", "SYSTEM.CATALOG"}

// The kinds of link.
const (
	linkIndex     = "\x01"
	linkPhysical  = "\x02"
	linkTransform = "\x07"
)

// facts is the cells of a row of the catalog, by qualifier.
type facts map[string]string

// number reads a TINYINT, INTEGER or BIGINT. A missing one is 0.
func (f facts) number(name string) (n int) {
	for i, b := range []byte(f[name]) {
		if n = n<<8 | int(b); i == 0 {
			n -= 0x80
		}
	}
	return n
}

func (f facts) flag(name string) bool { return f[name] != "" && f[name] != "\x00" }

// phoenixTable is a table, view or index that belongs to no tenant.
type phoenixTable struct {
	facts
	schema, name string
	// columns are in order. Those of the key have no family.
	columns               []phoenixColumn
	indexed, transforming bool
}

type phoenixColumn struct {
	facts
	name, family string
}

// phoenixCatalog is what an import needs of the catalog.
type phoenixCatalog struct {
	// schemas lists all, and tables has those of some.
	schemas []string
	tables  []*phoenixTable
	// viewIndexed has the dotted names of the HBase tables with a view that has an index.
	viewIndexed map[string]bool

	// These are of the table whose rows are being read: its key, its TABLE_TYPE, and itself if it is wanted.
	owner, kind string
	kept        *phoenixTable
}

// readPhoenixCatalog keeps the tables of the schemas whose names differ at most in case from one.
func readPhoenixCatalog(ctx context.Context, s store.Store, schema string) (*phoenixCatalog, error) {
	for _, name := range catalogNames {
		c := &phoenixCatalog{viewIndexed: map[string]bool{}}
		err := eachRow(ctx, s, store.Scan{Read: store.Read{Table: name, Families: []string{"0"}}, Ranges: []store.Range{{}}},
			func(row store.Row) bool {
				c.add(row, schema)
				return true
			})
		if !pgerr.Is(err, pgerr.FDWTableNotFound) {
			return c, err
		}
	}
	return nil, pgerr.New(pgerr.FDWTableNotFound, "this HBase has no catalog of Phoenix's").
		WithDetail("Neither of the tables %s exists.", strings.Join(catalogNames, " and "))
}

// eachRow visits the rows of a scan for as long as visit returns true.
func eachRow(ctx context.Context, s store.Store, scan store.Scan, visit func(store.Row) bool) error {
	scanner := s.Scan(ctx, scan)
	defer scanner.Close()
	for more := true; more; {
		block, err := scanner.Next()
		if block == nil {
			return err
		}
		for i := 0; more && i < block.Len(); i++ {
			more = visit(block.Row(i))
		}
		block.Release()
	}
	return nil
}

// defaultSchema is what an import calls the schema that has no name.
const defaultSchema = "default"

func (c *phoenixCatalog) add(row store.Row, wanted string) {
	var key [5]string
	copy(key[:], strings.SplitN(string(row.Key()), "\x00", len(key)))
	tenant, schema, table, column, family := key[0], key[1], key[2], key[3], key[4]
	cells := facts{}
	for cell := (store.Cell{}); len(row) > 0; {
		row = row.Next(&cell)
		cells[string(cell.Qualifier)] = string(cell.Value)
	}
	owner := strings.Join(key[:3], "\x00")
	switch link := cells["LINK_TYPE"]; {
	case column == "" && family == "":
		c.owner, c.kind, c.kept = owner, cells["TABLE_TYPE"], nil
		if tenant == "" {
			c.begin(&phoenixTable{facts: cells, schema: schema, name: table}, wanted)
		}
	case owner != c.owner:
	case link == linkPhysical && c.kind == "i":
		c.viewIndexed[dotted(strings.Replace(family, "_IDX_", "", 1))] = true
	case c.kept == nil:
	case link != "":
		c.kept.indexed = c.kept.indexed || link == linkIndex
		c.kept.transforming = c.kept.transforming || link == linkTransform
	case column != "" && cells["DATA_TYPE"] != "":
		at, _ := slices.BinarySearchFunc(c.kept.columns, cells.number("ORDINAL_POSITION"), func(have phoenixColumn, position int) int {
			return cmp.Compare(have.number("ORDINAL_POSITION"), position)
		})
		c.kept.columns = slices.Insert(c.kept.columns, at, phoenixColumn{cells, column, family})
	}
}

// begin takes note of a first row. That of a schema names no table.
func (c *phoenixCatalog) begin(t *phoenixTable, wanted string) {
	name := cmp.Or(t.schema, defaultSchema)
	if len(c.schemas) == 0 || c.schemas[len(c.schemas)-1] != name {
		c.schemas = append(c.schemas, name)
	}
	if t.name != "" && strings.EqualFold(name, wanted) {
		c.kept, c.tables = t, append(c.tables, t)
	}
}

func dotted(hbaseName string) string { return strings.Replace(hbaseName, ":", ".", 1) }

// hbaseName is the name of the HBase table that has the rows.
func (t *phoenixTable) hbaseName() string {
	name := cmp.Or(t.facts["PHYSICAL_TABLE_NAME"], t.name)
	switch {
	case t.schema == "":
		return name
	case t.flag("IS_NAMESPACE_MAPPED"):
		return t.schema + ":" + name
	}
	return t.schema + "." + name
}
