package jobs

import (
	"context"

	"pghbase/catalog"
	"pghbase/internal/importer"
	"pghbase/internal/pgerr"
	"pghbase/internal/system"
	"pghbase/internal/txn"
)

func init() {
	system.Define(system.Function{
		Signatures: "pghbase_dump() record", Columns: "statement rows text", Rows: dumpRows,
		Doc:     "The statements of a dump, each COPY with the query for its rows.",
		Example: "SELECT statement FROM pghbase_dump() LIMIT 0",
	})
}

func dumpRows(c *system.Context, _ system.Arguments, add system.Add) error {
	d, env := c.Env.Definitions.(*Definitions), *c.Env
	// With no search path, every name is printed with its schema.
	if readOnly, _ := env.Session.Setting("transaction_read_only"); readOnly != "on" || !d.Txn.Owned.Repeatable || len(env.Session.SearchPath()) > 0 {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "pghbase_dump needs a read-only REPEATABLE READ transaction, and an empty search_path").
			WithHint("Run the command pghbase dump.")
	}
	then, err := d.Txn.keepToSnapshot(env.Ctx, env.Indexes.(*Indexes).Statement)
	if err != nil {
		return err
	}
	seen := then.SeenBy(env.Session, d.Session).(*system.Context)
	env.Objects, seen.Env = seen, &env
	steps, err := importer.Script(then.Snapshot, dumped{seen, d.Txn.db.ledger})
	for _, step := range steps {
		add(step.SQL, step.Rows)
	}
	return err
}

// keepToSnapshot gives a REPEATABLE READ transaction, from now on, the catalog of its snapshot. It then finds every table
// as it was, whatever is altered, truncated or dropped: its pin keeps their storage.
func (t *Txn) keepToSnapshot(ctx context.Context, running *txn.Statement) (*Catalog, error) {
	snapshot, err := t.db.catalog.At(ctx, running)
	if err != nil {
		return nil, err
	}
	then := &Catalog{Snapshot: snapshot, config: t.db.config, shared: t.db.catalog}
	t.kept.Store(then)
	return then, nil
}

// dumped implements importer.Database.
type dumped struct {
	*system.Context
	ledger *ledger
}

func (d dumped) Position(def *catalog.Table) (value int64, called bool, _ error) {
	p, err := d.ledger.position(d.Env.Ctx, def)
	if err != nil {
		return 0, false, err
	}
	return p.value, p.called, nil
}
