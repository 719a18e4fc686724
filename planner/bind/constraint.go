package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// maxKeyColumns is PostgreSQL's limit on the columns of an index.
const maxKeyColumns = 32

// tableConstraint is a constraint with the columns that it was written on.
type tableConstraint struct {
	*ast.Constraint
	columns []string
}

var refusedConstraints = map[ast.ConstrType]string{
	ast.ConstrType_CONSTR_FOREIGN: "a foreign key", ast.ConstrType_CONSTR_GENERATED: "a generated column",
	ast.ConstrType_CONSTR_EXCLUSION: "an exclusion constraint", ast.ConstrType_CONSTR_ATTR_DEFERRABLE: "DEFERRABLE",
	ast.ConstrType_CONSTR_ATTR_DEFERRED: "INITIALLY DEFERRED",
}

func (b *binder) constrain(def *catalog.Table, c tableConstraint) {
	if name, refused := refusedConstraints[c.Contype]; refused {
		b.unsupported(c.Location, "%s", name)
	}
	b.refuse(c.Location, feature{"DEFERRABLE", c.Deferrable}, feature{"NOT VALID or NOT ENFORCED", c.SkipValidation},
		feature{"NULLS NOT DISTINCT", c.NullsNotDistinct}, feature{"WITHOUT OVERLAPS", c.WithoutOverlaps},
		feature{"a constraint's WITH or USING INDEX", c.Options != nil || c.Indexname != "" || c.Indexspace != ""})
	if c.Conname != "" && hasConstraint(def, c.Conname) {
		b.report(nowhere, duplicateConstraint(def, c.Conname, c.Contype != ast.ConstrType_CONSTR_CHECK))
	}
	switch {
	case b.failed():
	case c.Contype == ast.ConstrType_CONSTR_CHECK:
		b.addCheck(def, c.Constraint)
	case c.Contype == ast.ConstrType_CONSTR_PRIMARY:
		b.addPrimaryKey(def, c)
	case c.Contype == ast.ConstrType_CONSTR_UNIQUE:
		b.addUnique(def, c)
	default:
		b.unsupported(c.Location, "a constraint of kind %s", enumName(c.Contype.String()))
	}
}

// duplicateConstraint is the error for a name in use. The name of a key is a relation's too.
func duplicateConstraint(def *catalog.Table, name string, isKey bool) error {
	if isKey && checkNamed(def, name) < 0 {
		return pgerr.New(pgerr.DuplicateTable, "relation %q already exists", name)
	}
	if !isKey && def.ID == 0 {
		return pgerr.New(pgerr.DuplicateObject, "check constraint %q already exists", name)
	}
	return pgerr.New(pgerr.DuplicateObject, "constraint %q for relation %q already exists", name, def.Name)
}

func checkNamed(def *catalog.Table, name string) int {
	return slices.IndexFunc(def.Checks, func(c catalog.Check) bool { return c.Name == name })
}

func uniqueNamed(def *catalog.Table, name string) int {
	return slices.IndexFunc(def.Indexes, func(index *catalog.Index) bool { return index.Constraint && index.Name == name })
}

func hasConstraint(def *catalog.Table, name string) bool {
	return def.KeyName == name || checkNamed(def, name) >= 0 || uniqueNamed(def, name) >= 0
}

func (b *binder) addCheck(def *catalog.Table, c *ast.Constraint) {
	b.checkCondition(def, c.RawExpr)
	name := c.Conname
	if name == "" {
		columns := mentioned(c.RawExpr)
		if len(columns) > 1 {
			columns = nil
		}
		name = catalog.ChooseName(def.Name, columns, "check", func(name string) bool { return hasConstraint(def, name) })
	}
	def.Checks = append(def.Checks, catalog.Check{Name: name, SQL: b.sql(c.RawExpr)})
}

// checkCondition makes sure that a CHECK can be evaluated on a table's rows.
func (b *binder) checkCondition(def *catalog.Table, n *ast.Node) {
	condition := b.standalone("check constraints", n, b.rowOf(def))
	if _, ok := b.tryCoerce(location(n), condition, types.Bool.Type(), function.Assignment); !ok {
		b.fail(location(n), pgerr.DatatypeMismatch, "argument of CHECK must be type boolean, not type %s", condition.Type.OID.Type())
	}
}

// keyColumns finds the columns of a primary key or a unique constraint.
func (b *binder) keyColumns(def *catalog.Table, c tableConstraint, kind string) (ordinals []int) {
	if len(c.columns)+len(c.Including) > maxKeyColumns {
		b.fail(nowhere, pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxKeyColumns)
		return nil
	}
	for i, name := range slices.Concat(c.columns, words(c.Including)) {
		switch ordinal := def.Named(name); {
		case ordinal < 0:
			b.fail(c.Location, pgerr.UndefinedColumn, "column %q named in key does not exist", name)
		case i >= len(c.columns):
		case slices.Contains(ordinals, ordinal):
			b.fail(c.Location, pgerr.DuplicateColumn, "column %q appears twice in %s constraint", name, kind)
		case def.Kind == catalog.Owned && !def.Columns[ordinal].Type.Ordered():
			b.report(nowhere, pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, def.Columns[ordinal].Type).
				WithHint("You must specify an operator class for the index or define a default operator class for the data type."))
		default:
			ordinals = append(ordinals, ordinal)
		}
	}
	return ordinals
}

func (b *binder) addPrimaryKey(def *catalog.Table, c tableConstraint) {
	if def.Key != nil {
		b.fail(c.Location, pgerr.InvalidTableDefinition, "multiple primary keys for table %q are not allowed", def.Name)
	}
	b.refuse(c.Location, feature{"a primary key's INCLUDE", c.Including != nil}, feature{"adding a primary key to an existing table", def.ID != 0})
	def.Key, def.KeyName = b.keyColumns(def, c, "primary key"), c.Conname
	for _, i := range def.Key {
		def.Columns[i].NotNull = true
	}
}

func (b *binder) addUnique(def *catalog.Table, c tableConstraint) {
	if def.Foreign() {
		b.fail(c.Location, pgerr.FeatureNotSupported, "unique constraints are not supported on foreign tables")
	}
	def.Indexes = append(def.Indexes, &catalog.Index{
		Name: c.Conname, Keys: plainKeys(def, b.keyColumns(def, c, "unique")), Include: words(c.Including), Unique: true, Constraint: true,
	})
}

func plainKeys(def *catalog.Table, ordinals []int) (keys []catalog.IndexKey) {
	for _, i := range ordinals {
		keys = append(keys, catalog.IndexKey{SQL: function.QuoteIdentifier(def.Columns[i].Name)})
	}
	return keys
}

// dropRepeatedKeys keeps one of a new table's keys that are alike, under the first name that any was given.
func dropRepeatedKeys(def *catalog.Table) {
	primary := &catalog.Index{Name: def.KeyName, Keys: plainKeys(def, def.Key)}
	kept := []*catalog.Index{primary}
	for _, index := range def.Indexes {
		i := slices.IndexFunc(kept, func(other *catalog.Index) bool {
			return slices.Equal(other.Keys, index.Keys) && slices.Equal(other.Include, index.Include)
		})
		if i < 0 {
			kept = append(kept, index)
		} else {
			kept[i].Name = cmp.Or(kept[i].Name, index.Name)
		}
	}
	def.KeyName, def.Indexes = primary.Name, kept[1:]
}

// enforceChecks gives a statement the conditions that its new rows must pass.
func (b *binder) enforceChecks(t *target) {
	all := slices.SortedFunc(slices.Values(t.def.Checks), func(a, b catalog.Check) int { return cmp.Compare(a.Name, b.Name) })
	for _, claim := range t.def.Claims {
		all = append(all, catalog.Check{SQL: claim.SQL})
	}
	if len(all) == 0 || !slices.ContainsFunc(t.node.Actions, func(a *plan.Action) bool { return a.Values != nil }) {
		return
	}
	updates := t.node.Token != nil || t.node.Conflict != nil
	for _, check := range all {
		violated, err := RowExpr(t.def, "("+check.SQL+") IS FALSE", b.Env)
		if err != nil {
			b.report(nowhere, err)
		}
		t.node.Checks = append(t.node.Checks, plan.Check{Name: check.Name, Violated: violated})
		violated.Walk(func(e *expr.Expr) {
			if e.Op == expr.Column && updates {
				t.node.Checked = append(t.node.Checked, t.node.Old[e.Column-1].Expr())
			}
		})
	}
	if c := t.node.Conflict; c != nil {
		c.Blind = false
	}
}
