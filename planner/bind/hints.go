package bind

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
)

// maxTypos is the most edits between a name and a column that is suggested for it.
const maxTypos = 3

// noColumn reports a column that does not exist, and the likeliest ones that do.
// One that differs only in case comes first, as HBase's often do.
func (b *binder) noColumn(ref *ast.ColumnRef, qualifier, name string) *expr.Expr {
	shown := `"` + name + `"`
	if qualifier != "" {
		shown = qualifier + "." + name
	}
	err := pgerr.New(pgerr.UndefinedColumn, "column %s does not exist", shown)
	least, nearest := maxTypos, []string(nil)
	for r := range b.visibleRelations {
		penalty := 0
		if qualifier != "" {
			penalty = levenshtein.ComputeDistance(qualifier, r.name)
		}
		for _, c := range r.columns {
			if c.name != name && penalty == 0 && strings.EqualFold(c.name, name) {
				return b.report(ref.Location, err.WithHint(`Perhaps you meant the column "%s", with its double quotes.`, c.name))
			}
			typos := levenshtein.ComputeDistance(name, c.name)
			if r.name == "" || typos > len(name)/2 || typos+penalty > least {
				continue
			}
			if typos+penalty < least {
				least, nearest = typos+penalty, nil
			}
			nearest = append(nearest, `the column "`+r.name+"."+c.name+`"`)
		}
	}
	if len(nearest) == 1 || len(nearest) == 2 {
		err = err.WithHint("Perhaps you meant to reference %s.", strings.Join(nearest, " or "))
	}
	return b.report(ref.Location, err)
}

// noTable reports a table that does not exist, and one of that name in another schema or letter case.
func (b *binder) noTable(v *ast.RangeVar) {
	err := pgerr.New(pgerr.UndefinedTable, "relation %q does not exist", strings.TrimPrefix(v.Schemaname+"."+v.Relname, "."))
	var alike []string
	if b.Rights != nil {
		for def := range b.Rights.Catalog.All() {
			if strings.EqualFold(def.Name, v.Relname) && !catalog.IsTemporary(def.Schema) && b.Rights.NeedSchema(def.Schema, catalog.Usage) == nil {
				alike = append(alike, function.QuoteIdentifier(def.Schema)+"."+function.QuoteIdentifier(def.Name))
			}
		}
	}
	if slices.Sort(alike); len(alike) == 1 || len(alike) == 2 {
		err = err.WithHint("Perhaps you meant %s.", strings.Join(alike, " or "))
	}
	b.report(v.Location, err)
}

// noRelation reports a qualifier that names nothing, perhaps because an alias hides it.
func (b *binder) noRelation(at int32, name string) {
	for r := range b.visibleRelations {
		if r.table != nil && r.table.Name == name && r.name != name {
			b.report(at, pgerr.New(pgerr.UndefinedTable, "invalid reference to FROM-clause entry for table %q", name).
				WithHint("Perhaps you meant to reference the table alias %q.", r.name))
		}
	}
	b.fail(at, pgerr.UndefinedTable, "missing FROM-clause entry for table %q", name)
}

// visibleRelations yields each relation in scope once, the innermost first.
func (b *binder) visibleRelations(yield func(*relation) bool) {
	var seen []*relation
	for s := b.scope; s != nil; s = s.parent {
		for _, r := range s.relations {
			if !slices.Contains(seen, r) && !yield(r) {
				return
			}
			seen = append(seen, r)
		}
	}
}
