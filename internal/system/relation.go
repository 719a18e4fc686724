// Package system is pg_catalog, information_schema and the schema pghbase: relations
// whose rows are computed from a snapshot of the catalog and the session, and the
// functions that describe objects. The planner sees them as tables like any other.
//
// A relation is one call of Register and a function one of Define, from the init
// function of any package that has the facts. Read relation.go first.
package system

import (
	"cmp"
	"fmt"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/table"
	"pghbase/internal/types"
)

// Relation declares a system relation.
type Relation struct {
	// Schema is pg_catalog if empty.
	Schema, Name string
	// OID is PostgreSQL's, or from 15000 for a relation that it lacks.
	OID uint32
	// Columns is a list such as "oid oid, relnatts relchecks int2, relacl aclitem[]".
	// Names before one type share it. A column with a value, as in "relpages int4 = 0"
	// or "relacl aclitem[] = null", has that in every row, and Rows gives it none.
	Columns string
	// Rows is nil for a relation that is always empty.
	Rows    func(c *Context, add Add) error
	Depends Dependence
	// Private keeps the relation from all but superusers.
	Private bool
}

// Add adds a row. A value is nil, a types.Datum, a string (the text of any type), a
// number, a bool (YES or NO in a varchar), a byte of "char", a time.Time (null if
// zero), or a slice of such (null if nil).
type Add func(values ...any)

// Dependence says what a relation's rows depend on, and so for how long they are kept.
type Dependence uint8

// The dependences.
const (
	// OnMoment has the rows computed for each scan.
	OnMoment Dependence = iota
	// OnCatalog lets all sessions share the rows until the catalog changes.
	OnCatalog
	// OnViewer is OnCatalog for each user, search path, time zone and set of temporary tables.
	OnViewer
)

// firstView is where the OIDs of PostgreSQL's views start. Below it are its tables.
const firstView = 10000

// source is a declared relation, as a table.Source.
type source struct {
	Relation
	def *catalog.Table
	// fixed has, by ordinal, the value of each column that has just one.
	fixed []*types.Datum
}

var (
	sourcesByName = map[[2]string]*source{}
	sourcesByOID  = map[uint32]*source{}
)

// Register adds relations. It is for init functions only, and panics at a faulty declaration.
func Register(relations ...Relation) {
	for _, r := range relations {
		r.Schema = cmp.Or(r.Schema, catalog.PgCatalog)
		name := [2]string{r.Schema, r.Name}
		if r.OID == 0 || sourcesByOID[r.OID] != nil || sourcesByName[name] != nil || !catalog.IsSystem(r.Schema) {
			panic(fmt.Sprintf("system relation %s needs a system schema, and a name and an OID of its own", name))
		}
		s := &source{Relation: r, def: &catalog.Table{ID: r.OID, Schema: r.Schema, Name: r.Name, Kind: catalog.System}}
		if s.def.Access = catalog.ReadableByAll(); r.Private {
			s.def.ACL = s.def.ACL.Without(catalog.Grant{Grantee: catalog.Public, Grantor: catalog.FirstRole, Privileges: catalog.Select})
		}
		s.def.Columns, s.fixed = parseColumns(r.Columns)
		s.def.LastColumn, s.def.Statistics = len(s.def.Columns), s.typicalStatistics()
		sourcesByName[name], sourcesByOID[r.OID] = s, s
	}
}

// Lookup returns a system relation, or nil.
func Lookup(schema, name string) table.Source {
	return asSource(sourcesByName[[2]string{schema, name}])
}

// LookupID is Lookup by OID.
func LookupID(id uint32) table.Source { return asSource(sourcesByOID[id]) }

func asSource(s *source) table.Source {
	if s == nil {
		return nil
	}
	return s
}

func parseColumns(list string) (columns []catalog.Column, fixed []*types.Datum) {
	for item := range strings.SplitSeq(strings.TrimSuffix(list, ", "), ",") {
		item, text, isFixed := strings.Cut(item, "=")
		words := strings.Fields(item)
		t := typeNamed(words[len(words)-1])
		var value *types.Datum
		if text = strings.TrimSpace(text); text == "null" {
			value = &types.Null
		} else if isFixed {
			value = new(datum(t, strings.Trim(text, "'")))
		}
		for _, name := range words[:len(words)-1] {
			columns, fixed = append(columns, catalog.Column{ID: len(columns) + 1, Name: name, Type: t}), append(fixed, value)
		}
	}
	return columns, fixed
}

// typeNamed reads an internal name, with [] after it for an array.
func typeNamed(name string) types.Type {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		name = "_" + element
	}
	t, err := types.Lookup(name, nil)
	if err != nil {
		panic(err)
	}
	return t
}

// typicalStatistics tells the planner that an OID or a name picks few rows, so that
// it joins along them. Plans outlive nothing but their catalog, so sizes need not be exact.
func (s *source) typicalStatistics() *catalog.Statistics {
	const rows, schemas = 1000, 10
	if s.Rows == nil {
		return &catalog.Statistics{Rows: 1}
	}
	statistics := &catalog.Statistics{Rows: rows, Columns: map[int]*catalog.Distribution{}}
	for _, c := range s.def.Columns {
		switch {
		case strings.Contains(c.Name, "namespace") || strings.Contains(c.Name, "schema") || strings.HasSuffix(c.Name, "_catalog"):
			statistics.Columns[c.ID] = &catalog.Distribution{Type: c.Type.OID, Distinct: schemas}
		case c.Type.OID == types.ObjectID || c.Type.OID == types.Name:
			statistics.Columns[c.ID] = &catalog.Distribution{Type: c.Type.OID, Distinct: rows}
		}
	}
	return statistics
}
