package jobs

import (
	"context"
	"slices"

	"pghbase/catalog"
	"pghbase/exec"
	"pghbase/index"
	"pghbase/internal/pgerr"
	"pghbase/internal/table/mapped"
	"pghbase/internal/table/owned"
	"pghbase/planner/plan"
)

// prepareAlter returns a command with what takes I/O or evaluation to find out, since
// that must hold however often it is replayed.
func (t *Txn) prepareAlter(planned *plan.AlterTable, c *exec.Context) (*plan.AlterTable, error) {
	if planned.Old == nil || planned.Old.Kind != catalog.Mapped || len(planned.Table.Indexes) == 0 || readsTheSame(planned.Old, planned.Table) {
		return withMissingValues(planned, c.Env)
	}
	a := *planned
	a.Table = a.Table.Clone()
	config := t.config()
	was, err := mapped.Open(a.Old, config.Store)
	if err != nil {
		return nil, err
	}
	is, err := mapped.Open(a.Table, config.Store)
	if err != nil {
		return nil, err
	}
	if err := config.mayExplore(c.Env, string(catalog.Mapped), is.Namespace()); err != nil {
		return nil, err
	}
	for _, i := range a.Table.Indexes {
		if err := renewIndex(c.Env.Ctx, was, is, i, config.site()); err != nil {
			cause := pgerr.From(err)
			return nil, pgerr.New(cause.Code, "index %q would no longer be right: %w", i.Name, err).WithDetail("%s", cause.Detail).WithHint("Drop the index first.")
		}
	}
	return &a, nil
}

// renewIndex makes a new index of one that a change of its mapping would leave wrong.
// That is out of use from the commit until it has been built.
func renewIndex(ctx context.Context, was, is *mapped.Table, i *catalog.Index, site owned.Site) error {
	meaning := func(t *mapped.Table) (string, error) {
		entries, err := owned.OpenIndex(t.Def(), t.Def().Index(i.ID), site, binderOf(t.Def()))
		if err != nil {
			return "", err
		}
		return t.Meaning(entries.Ordinals()), nil
	}
	before, err := meaning(was)
	if err != nil {
		return err
	}
	after, err := meaning(is)
	if err != nil || before == after && samePromises(was, is) {
		return err
	}
	allVersions, err := index.Admit(ctx, is, i, site, binderOf(is.Def()))
	switch {
	case err != nil || before == after && allVersions == i.AllVersions:
		return err
	case i.State != catalog.Readable || slices.ContainsFunc(is.Def().Indexes, func(twin *catalog.Index) bool { return twin.Replaces == i.ID }):
		return stillBuilding(i)
	}
	i.ID, i.Storage, i.Memo, i.AllVersions = 0, 0, 0, allVersions
	return nil
}

func samePromises(a, b *mapped.Table) bool {
	timestampsA, noDeletesA := a.Promises()
	timestampsB, noDeletesB := b.Promises()
	return timestampsA == timestampsB && noDeletesA == noDeletesB
}

// mayRetype refuses to change the type of a column that a view reads.
func (d *definition) mayRetype(def *catalog.Table, column catalog.Column) error {
	for _, u := range d.newDemolition().usesOf[def.ID] {
		if u.user.Query != nil && slices.Contains(u.columns, column.ID) {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
				WithDetail("rule _RETURN on %s depends on column %q", d.describe(u.user), column.Name)
		}
	}
	return nil
}
