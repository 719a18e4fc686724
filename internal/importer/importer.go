// Package importer works out foreign tables for what is in HBase already, and
// writes definitions as SQL. It changes nothing.
//
// A source only proposes definitions. IMPORT FOREIGN SCHEMA runs the very text
// that pghbase_import_ddl shows, so the two cannot differ. Start at [Propose].
package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table/mapped"
)

// source proposes a definition for each table of a remote schema that the request Wants.
type source func(context.Context, *Request) ([]Proposal, error)

// sources are by the name of their server.
var sources = map[string]source{"hbase": fromHBase, "phoenix": fromPhoenix}

// Request asks for the tables of a remote schema.
type Request struct {
	Store          store.Store
	Server, Remote string
	// Tables are the only ones wanted or, with Except, those that are not.
	Tables []string
	Except bool
	// Reserved reports whether SQL needs quotes around a name that is a word.
	Reserved func(word string) bool
}

// Wants reports whether to propose a table, which may be listed under any of its names.
func (r *Request) Wants(names ...string) bool {
	listed := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(r.Tables, name) })
	return r.Tables == nil || listed != r.Except
}

// Proposal is the definition for one remote table, or the reason why it has none.
type Proposal struct {
	// Remote is what the source calls the table.
	Remote string
	// Table needs a Name, Columns, a Key and Options. It is nil if the table is Skipped.
	Table   *catalog.Table
	Skipped string
	// Notes are sentences on choices that the user may want to know of.
	Notes []string
}

// Propose returns the proposals for a request, in order of name. One whose
// options would be refused comes back skipped.
func Propose(ctx context.Context, r *Request) ([]Proposal, error) {
	propose, known := sources[r.Server]
	if !known {
		err := pgerr.New(pgerr.UndefinedObject, "server %q does not exist", r.Server)
		if catalog.Kind(r.Server) == catalog.File {
			err = pgerr.Unsupported("importing from server %q", r.Server)
		}
		return nil, err.WithHint("Tables can be imported from: %s.", strings.Join(slices.Sorted(maps.Keys(sources)), ", "))
	}
	proposals, err := propose(ctx, r)
	if err != nil {
		return nil, err
	}
	for i := range proposals {
		if p := &proposals[i]; p.Table != nil {
			p.Table.Kind = catalog.Mapped
			if _, err := mapped.Open(p.Table, r.Store); err != nil {
				*p = Proposal{Remote: p.Remote, Skipped: err.Error()}
			}
		}
	}
	slices.SortFunc(proposals, func(a, b Proposal) int { return cmp.Compare(a.Remote, b.Remote) })
	return proposals, nil
}

// SQL is the statement that creates the table, after its notes as comments. With
// no schema, the table's name is not qualified. For a skipped table it is only a comment.
func (p *Proposal) SQL(schema string) string {
	if p.Table == nil {
		return comment(p.Remote + " is skipped: " + p.Skipped)
	}
	var text strings.Builder
	for _, note := range p.Notes {
		text.WriteString(comment(note) + "\n")
	}
	def := *p.Table
	def.Schema = schema
	return text.String() + DDL(&def, nil)
}

// lineEnds keeps a name that came from HBase from ending its comment.
var lineEnds = strings.NewReplacer("\n", " ", "\r", " ", "\x00", " ")

func comment(text string) string { return "-- " + lineEnds.Replace(strings.ToValidUTF8(text, "?")) }

func noSchema(r *Request, present []string) error {
	err := pgerr.New(pgerr.FDWSchemaNotFound, "schema %q is not present on foreign server %q", r.Remote, r.Server)
	if len(present) == 0 {
		return err
	}
	return err.WithHint("Its schemas are: %s.", strings.Join(present, ", "))
}
