package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/planner/plan"
)

// A statement that its user may not run gets no plan, and no plan outlives its
// catalog or its role. Whatever is not provided for here is denied:
//
//   - a kind of command that allowCommand does not list is for superusers;
//   - so is a function with effects, or one of our own, that openFunctions does not list;
//   - table finds a table for its owner only, and scan needs SELECT.

// access is what a binder knows of privileges.
type access struct {
	// denied is the first refusal. As in PostgreSQL, any other error comes before it.
	denied error
	veil   plan.Veil
}

func (b *binder) deny(err error) {
	if b.denied == nil {
		b.denied = err
	}
}

// allowCommand lists the commands that make their own checks, or need none.
func (b *binder) allowCommand(command any, tag string) {
	switch command.(type) {
	case *plan.Set, *plan.Show, *plan.Transaction, *plan.Deallocate, *plan.Discard, *plan.Prepare, *plan.Execute, *plan.Fetch, *plan.Close:
		// They concern the session alone. A prepared statement is checked when it is planned.
	case *plan.Query, *plan.Declare, *plan.Explain, *plan.Analyze, *plan.Vacuum, *plan.Truncate, *plan.Refresh, *plan.CreateIndex:
		// Their tables have been checked here.
	case *plan.CreateSchema, *plan.CreateTable, *plan.AlterTable, *plan.Rename, *plan.Drop, *plan.DropIndex, *plan.Reindex, *plan.ImportSchema, *plan.Comment,
		*plan.DefineRole, *plan.RenameRole, *plan.DropRole, *plan.RoleSetting, *plan.GrantRole,
		*plan.Grant, *plan.DefaultPrivileges, *plan.ChangeOwner, *plan.ReassignOwned, *plan.DropOwned:
		// Package jobs checks them against the catalog that they change.
	default:
		if !b.Rights.Superuser() {
			b.deny(pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to run %s", tag))
		}
	}
}

// openFunctions are harmless, or check their arguments when they are called.
var openFunctions = []string{
	"clock_timestamp", "timeofday", "random", "gen_random_uuid", "pg_sleep", "pg_advisory_unlock_all", "set_config",
	"nextval", "currval", "lastval", "setval", "pghbase_indexes", "pghbase_compare_index", "pghbase_audit_index",
	"pg_cancel_backend", "pg_terminate_backend", "pghbase_table_ddl", "pghbase_import_ddl",
}

// allowCall checks a function. Those named for HBase read whatever the server hbase can.
func (b *binder) allowCall(f *function.Func) {
	switch {
	case b.unread || slices.Contains(openFunctions, f.Name):
	case strings.HasPrefix(f.Name, "hbase_"):
		b.deny(b.reader().NeedServer(string(catalog.Mapped)))
	case (f.Volatility == function.Volatile || strings.HasPrefix(f.Name, "pghbase_")) && !b.reader().Superuser():
		b.deny(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for function %s", f.Name))
	}
}

// reader has the rights of the owner of the view being expanded, or else the user's.
func (b *binder) reader() *catalog.Rights {
	if b.Rights == nil || len(b.open) == 0 {
		return b.Rights
	}
	return b.Rights.Catalog.Rights(b.open[len(b.open)-1].Owner)
}

// allowReading checks a table or view whose rows the statement reads.
func (b *binder) allowReading(def *catalog.Table) {
	if b.unread {
		return
	}
	b.deny(b.reader().Need(def.Guarded(), catalog.Select))
	if def.Foreign() && !b.Rights.Has(def.Guarded(), catalog.Select) {
		b.veil |= plan.DecodesUnreadable
	}
}

// table finds a table for its owner, or reports why not and returns nil.
func (b *binder) table(v *ast.RangeVar) table.Source {
	t := b.userTable(v)
	if t == nil {
		return nil
	}
	if err := b.Rights.NeedOwner(t.Def().Guarded()); err != nil {
		b.report(nowhere, err)
		return nil
	}
	return t
}

// maintains reports whether the user may vacuum or analyze a table, and warns if not.
func (b *binder) maintains(def *catalog.Table, verb string) bool {
	owns := b.Rights.Inherits(def.Owner)
	if !owns {
		b.notices = append(b.notices, pgerr.Warning(pgerr.New(pgerr.GeneralWarning,
			"skipping %q --- only table or database owner can %s it", def.Name, verb)))
	}
	return owns
}

var actionPrivileges = map[plan.ActionKind]catalog.Privilege{plan.Insert: catalog.Insert, plan.Update: catalog.Update, plan.Delete: catalog.Delete}

// allowChange checks a bound change. It needs SELECT too if it looks at the table's
// values, or changes nothing. Returned has those of RETURNING.
func (b *binder) allowChange(m *plan.Modify, returned []*expr.Expr) {
	g := m.Table.Def().Guarded()
	held, _ := b.Rights.Privileges(g)
	var needed catalog.Privilege
	for _, action := range m.Actions {
		needed |= actionPrivileges[action.Kind]
	}
	if c := m.Conflict; c != nil {
		if needed |= actionPrivileges[c.Kind]; c.Arbiters != nil && !c.Upsert {
			needed |= catalog.Select
		}
	}
	if held&catalog.Select == 0 {
		if b.veil |= plan.WritesUnreadable; g.Table.Foreign() {
			b.veil |= plan.DecodesUnreadable
		}
		if needed == 0 || readsTarget(m, returned) {
			needed |= catalog.Select
		}
	}
	if missing := needed &^ held; missing != 0 {
		b.deny(b.Rights.Need(g, missing))
	}
}

// readsTarget leaves out the table's own checks. A subquery has what it reads as arguments.
func readsTarget(m *plan.Modify, returned []*expr.Expr) bool {
	own := *m
	own.Checked = nil
	used := plan.ColumnSet{}
	for _, e := range returned {
		used.AddUsed(e)
	}
	plan.Walk(&own, func(n plan.Node) {
		for _, e := range n.Exprs() {
			used.AddUsed(*e)
		}
	})
	return slices.ContainsFunc(slices.Concat(m.Old, m.New), func(c plan.Column) bool { return used.Has(c.ID) })
}
