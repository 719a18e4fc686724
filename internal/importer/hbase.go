package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table/mapped"
	"pghbase/internal/types"
)

// fromHBase maps the tables of a namespace by what a sample of each holds.
func fromHBase(ctx context.Context, r *Request) (proposals []Proposal, _ error) {
	all, err := r.Store.ListTables(ctx)
	if err != nil {
		return nil, err
	}
	var tables []string
	var choices [][]string
	for _, table := range all {
		if namespace, name := store.SplitName(table); namespace == r.Remote {
			tables, choices = append(tables, table), append(choices, []string{r.plain(name)})
		}
	}
	if tables == nil && r.Remote != store.DefaultNamespace {
		return nil, pgerr.From(noSchema(r, nil)).WithHint("Namespaces are case-sensitive. The view pghbase.hbase_tables lists those that have tables.")
	}
	for i, name := range localNames(choices...) {
		_, remote := store.SplitName(tables[i])
		if !r.Wants(name, remote) {
			continue
		}
		p := Proposal{Remote: remote}
		switch s, err := takeSample(ctx, r.Store, tables[i]); {
		case store.Hidden(err):
			p.Skipped = err.Error()
		case err != nil:
			return nil, err
		case s.families == nil:
			p.Skipped = "it has no rows, and HBase does not show its families to the gateway"
		default:
			p.Table = &catalog.Table{Name: name, Options: map[string]string{"table": tables[i]}}
			s.propose(r, &p)
		}
		proposals = append(proposals, p)
	}
	return proposals, nil
}

// draft is a column that has no name yet.
type draft struct {
	catalog.Column
	// names are its choices, and note is what to say after the one that it gets.
	names []string
	note  string
}

func (s *sample) propose(r *Request, p *Proposal) {
	drafts := []draft{s.keyColumn()}
	for _, f := range s.families {
		drafts = append(drafts, s.columnsOf(r, f)...)
	}
	choices := make([][]string, len(drafts))
	for i, d := range drafts {
		choices[i] = d.names
	}
	if s.rows == 0 {
		p.Notes = append(p.Notes, "It has no rows to learn from. Import it again once it has some.")
	}
	if len(s.families) == 1 {
		p.Table.Options["family"] = s.families[0].name
	}
	for i, name := range localNames(choices...) {
		d := drafts[i]
		if d.Name = name; d.Options["cell"] == p.Table.Options["family"]+":"+name {
			delete(d.Options, "cell")
		}
		if p.Table.Columns = append(p.Table.Columns, d.Column); d.note != "" {
			p.Notes = append(p.Notes, fmt.Sprintf("Column %s is %s: %s.", name, d.Type, d.note))
		}
	}
	p.Table.Key = []int{0}
}

// keyColumn takes the key whole. Where its parts end, and whether it is salted, the bytes cannot prove.
func (s *sample) keyColumn() draft {
	d := draft{Column: catalog.Column{Type: types.Text.Type(), NotNull: true}, names: []string{"rowkey"}}
	if s.binaryKeys {
		d.Type, d.note = types.Bytea.Type(), "some keys are not text. If you know their parts, declare a column for each"
	}
	return d
}

// columnsOf gives each of a family's named qualifiers a column, and the others a jsonb.
func (s *sample) columnsOf(r *Request, f *family) (drafts []draft) {
	named := f.named(s.rows, min(maxFamilyColumns, maxColumns/len(s.families)))
	sparse := false
	for _, qualifier := range named {
		cell := store.Column{Family: f.name, Qualifier: qualifier}
		values := f.cells[qualifier]
		d := values.guess(s.binaryCells())
		d.names, d.Options["cell"] = []string{r.plain(qualifier), r.plain(f.name + "_" + qualifier)}, mapped.CellName(cell)
		drafts, sparse = append(drafts, d), sparse || 2*values.cells < s.rows
	}
	rest := f.rest(named)
	switch {
	case len(named) < len(f.cells) || f.untracked:
		rest.note = fmt.Sprintf("family %q has qualifiers that are too many, too rare or too odd to be names", f.name) + rest.note
	case len(named) == 0:
		rest.note = fmt.Sprintf("the sample has no cell of family %q", f.name)
	case sparse && !s.whole:
		rest.note = fmt.Sprintf("rows differ in their cells of family %q, so the sample may have missed some", f.name)
	default:
		return drafts
	}
	if rest.names = []string{r.plain(f.name), r.plain(f.name + "_cells")}; named != nil {
		rest.names, rest.Options["unmapped"] = []string{"rest", r.plain(f.name + "_rest")}, "true"
	}
	return append(drafts, rest)
}

const (
	// maxColumns leaves room below PostgreSQL's limit.
	maxColumns, maxFamilyColumns = 1200, 200
	// Up to fewQualifiers can all be columns, however rare.
	fewQualifiers = 20
)

// named returns, in order, at most so many qualifiers that are names rather than data.
// Where most were seen only once, more rows would bring more, and only the usual ones count.
func (f *family) named(rows, most int) []string {
	all, once := slices.Sorted(maps.Keys(f.cells)), 0
	for _, values := range f.cells {
		if values.cells == 1 {
			once++
		}
	}
	if f.untracked || len(all) > most || once > fewQualifiers && 2*once > len(all) {
		all = slices.DeleteFunc(all, func(qualifier string) bool { return 2*f.cells[qualifier].cells < rows })
	}
	all = slices.DeleteFunc(all, func(qualifier string) bool {
		first, _ := utf8.DecodeRuneInString(qualifier)
		return !isText([]byte(qualifier)) || unicode.IsDigit(first)
	})
	if len(all) == 0 || len(all) > most {
		return nil
	}
	return all
}

// rest is the jsonb for the cells that are not named. Its note is the end of a sentence.
func (f *family) rest(named []string) draft {
	d := draft{Column: catalog.Column{Type: types.JSONB.Type(), Options: map[string]string{"cell": f.name + ":*"}}}
	others := f.overflow
	for qualifier, values := range f.cells {
		if _, found := slices.BinarySearch(named, qualifier); !found {
			others.merge(values)
		}
	}
	if f.binaryQualifiers {
		d.Options["key_type"], d.note = "bytea", "; its keys are in hexadecimal, since some qualifiers are not text"
	}
	if others.binary == 0 {
		return d
	}
	guess := others.guess(true)
	if d.Options["value_type"], d.note = guess.Type.String(), d.note+"; its values are "+guess.Type.String()+": "+guess.note; guess.Options["encoding"] != "" {
		d.Options["encoding"] = guess.Options["encoding"]
	}
	return d
}
