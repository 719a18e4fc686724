package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table/mapped"
)

// fromPhoenix maps Phoenix's tables in place, as its catalog describes them.
func fromPhoenix(ctx context.Context, r *Request) (proposals []Proposal, _ error) {
	found, err := readPhoenixCatalog(ctx, r.Store, r.Remote)
	if err != nil {
		return nil, err
	}
	// SQL folds a name without quotes down, and Phoenix folds it up.
	schema := r.Remote
	if !slices.Contains(found.schemas, schema) {
		if schema = strings.ToUpper(schema); !slices.Contains(found.schemas, schema) {
			return nil, noSchema(r, found.schemas)
		}
	}
	tables := slices.DeleteFunc(found.tables, func(t *phoenixTable) bool {
		return cmp.Or(t.schema, defaultSchema) != schema || t.facts["TABLE_TYPE"] == "i"
	})
	choices := make([][]string, len(tables))
	for i, t := range tables {
		choices[i] = []string{t.name}
	}
	for i, name := range localNames(choices...) {
		if t := tables[i]; r.Wants(name, t.name) {
			t.indexed = t.indexed || found.viewIndexed[dotted(t.hbaseName())]
			p, err := t.propose(ctx, r.Store, name)
			if err != nil {
				return nil, err
			}
			proposals = append(proposals, p)
		}
	}
	return proposals, nil
}

func (t *phoenixTable) propose(ctx context.Context, s store.Store, name string) (p Proposal, err error) {
	p = Proposal{Remote: t.name, Skipped: t.unreadable()}
	if p.Skipped == "" {
		err = t.inspect(ctx, s, &p)
	}
	if p.Skipped != "" || err != nil {
		return p, err
	}
	p.Table = &catalog.Table{Name: name, Options: t.options()}
	left := t.addColumns(&p)
	if reason := t.unwritable(p.Table, left); reason != "" {
		p.Table.Options["updatable"], p.Notes = "false", append(p.Notes, "It is read-only, since "+reason+".")
	}
	return p, nil
}

func (t *phoenixTable) isView() bool { return t.facts["TABLE_TYPE"] == "v" }

func (t *phoenixTable) singleCell() bool { return t.number("IMMUTABLE_STORAGE_SCHEME") == 2 }

// unreadable says why the catalog rules the table out, if it does.
func (t *phoenixTable) unreadable() string {
	switch kind := t.facts["TABLE_TYPE"]; {
	case t.isView() && t.facts["VIEW_TYPE"] != "\x01":
		return "it is a view of another table of Phoenix's: import that one, and create the view here"
	case kind != "u" && kind != "s" && !t.isView():
		return fmt.Sprintf("it is not a table, but of Phoenix's type %q", kind)
	case t.flag("TRANSACTIONAL") || t.number("TRANSACTION_PROVIDER") != 0:
		return "it is transactional, and only Phoenix can tell which of its cells are committed"
	case t.number("IMMUTABLE_STORAGE_SCHEME") > 2 || t.number("ENCODING_SCHEME") > 4:
		return "it has a storage scheme that is not known here"
	case t.number("PHOENIX_TTL") > 0 || !slices.Contains([]string{"", "0", "2147483647", "FOREVER", "NONE"}, t.facts["TTL"]):
		return expiring
	}
	for _, c := range t.columns {
		if c.family != "" {
			continue
		}
		switch kind, known := phoenixTypes[c.number("DATA_TYPE")]; {
		case !known:
			return fmt.Sprintf("its key column %q is %s", c.name, c.foreignType())
		case !t.flag("ROW_KEY_ORDER_OPTIMIZABLE") && (kind.name == "binary" || c.descending() && kind.reordered):
			return fmt.Sprintf("its key column %q has the form of releases before 4.5, which Phoenix's own upgrade rewrites", c.name)
		}
	}
	return ""
}

const expiring = "it has a TTL, and Phoenix hides rows that have expired while HBase still returns them"

// inspect has the proposal skipped if the HBase table rules it out.
func (t *phoenixTable) inspect(ctx context.Context, s store.Store, p *Proposal) error {
	switch stored, err := s.DescribeTable(ctx, t.hbaseName()); {
	case pgerr.Is(err, pgerr.FDWTableNotFound):
		p.Skipped = fmt.Sprintf("its HBase table %q does not exist", t.hbaseName())
	case pgerr.Is(err, pgerr.InsufficientPrivilege):
		p.Notes = append(p.Notes, "HBase does not let the gateway see whether it has a TTL. If it has, expired rows may show here.")
	case err != nil:
		return err
	case slices.ContainsFunc(stored.Families, func(f store.Family) bool { return f.TTL > 0 }) && !t.isView():
		p.Skipped = expiring
	}
	if p.Skipped != "" || !t.singleCell() {
		return nil
	}
	array := store.Column{Family: t.markerFamily(), Qualifier: arrayQualifier}
	first := store.Scan{Read: store.Read{Table: t.hbaseName(), Columns: []store.Column{array}}, Ranges: []store.Range{{}}, Want: 1}
	return eachRow(ctx, s, first, func(row store.Row) bool {
		for cell := (store.Cell{}); len(row) > 0; {
			row = row.Next(&cell)
			if n := len(cell.Value); string(cell.Qualifier) == arrayQualifier && n > 0 && cell.Value[n-1] != mapped.ArrayVersion {
				p.Skipped = "its single-cell storage is of an old version, which cannot tell NULL from some values"
			}
		}
		return false
	})
}

// markerFamily is where Phoenix puts the cell that every row has.
func (t *phoenixTable) markerFamily() string {
	for _, c := range t.columns {
		if c.family != "" {
			return c.family
		}
	}
	return cmp.Or(t.facts["DEFAULT_COLUMN_FAMILY"], "0")
}

func (t *phoenixTable) options() map[string]string {
	options := map[string]string{"table": t.hbaseName(), "encoding": "phoenix"}
	marker := store.Column{Family: t.markerFamily(), Qualifier: "_0"}
	if t.number("ENCODING_SCHEME") != 0 {
		marker.Qualifier = "\x00\x00\x00\x00"
	}
	if t.isView() {
		options["family"] = marker.Family
	} else {
		options["marker"] = mapped.CellName(marker)
	}
	if buckets := t.number("SALT_BUCKETS"); buckets > 0 {
		options["salt_buckets"], options["salt_hash"] = strconv.Itoa(buckets), "java"
	}
	return options
}

// unwritable says why Phoenix might misread what was written to a definition that leaves some columns out.
func (t *phoenixTable) unwritable(def *catalog.Table, left []phoenixColumn) string {
	someKey := func(test func(phoenixColumn) bool) bool {
		return slices.ContainsFunc(t.columns, func(c phoenixColumn) bool { return c.family == "" && test(c) })
	}
	needed := func(c phoenixColumn) bool {
		mapsFamily := func(have catalog.Column) bool { return strings.HasPrefix(have.Options["cell"], c.family+":") }
		return !c.nullable() || c.family != t.markerFamily() && !slices.ContainsFunc(def.Columns, mapsFamily)
	}
	switch {
	case t.indexed:
		return "Phoenix has an index on it, which a write from here would leave stale"
	case t.singleCell():
		return "it has single-cell storage"
	case t.isView():
		return "it is a view, which Phoenix does not write to either"
	case t.facts["TABLE_TYPE"] == "s":
		return "it is one of Phoenix's own"
	case t.transforming:
		return "Phoenix is copying it to another storage scheme"
	case someKey(func(c phoenixColumn) bool { return c.flag("IS_ROW_TIMESTAMP") }):
		return "Phoenix stamps its cells with its ROW_TIMESTAMP column, and searches by that"
	case someKey(phoenixColumn.hasDefault) && !def.Columns[def.Key[len(def.Key)-1]].NotNull:
		return "with a DEFAULT in its key, Phoenix has two ways to write a key that ends in NULL"
	case slices.ContainsFunc(left, needed):
		return "a row could not be inserted or deleted whole without the columns that are left out"
	}
	return ""
}
