package jobs

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/planner/bind"
)

// claimID is the key under which a claim is held.
type claimID uint32

// claim makes sure that, until the transaction ends, no other commits a row of a
// table that fails a condition. Statements begun afterwards see all rows that might.
func (t *Txn) claim(env *function.Env, def *catalog.Table, condition string) error {
	if t.private(def) {
		return nil
	}
	id, err := t.db.ledger.newID(env.Ctx)
	if err != nil {
		return err
	}
	t.hold(claimID(id))
	err = t.db.catalog.Update(env.Ctx, func(d *catalog.Draft) error {
		now := d.ByID(def.ID)
		if now == nil || t.claimedByOthers(now) {
			return concurrentChange(def)
		}
		claim := catalog.Claim{ID: id, Gateway: t.db.gateway.ID(), SQL: condition}
		if !meansTheSame(condition, def, now, env) {
			claim.SQL = "false"
		}
		now = now.Clone()
		now.Claims = append(now.Claims, claim)
		d.PutTable(now)
		return nil
	})
	if err != nil {
		return err
	}
	return t.Owned.Barrier(env.Ctx)
}

// private reports whether no other transaction can write to a table.
func (t *Txn) private(def *catalog.Table) bool {
	return def.Kind == catalog.Owned && (t.holds(def.Storage) || catalog.IsTemporary(def.Schema))
}

func (t *Txn) claimedByOthers(def *catalog.Table) bool {
	return slices.ContainsFunc(def.Claims, func(c catalog.Claim) bool { return !t.holds(claimID(c.ID)) })
}

// meansTheSame reports whether a condition on a transaction's own form of a table fits the committed one.
func meansTheSame(condition string, own, committed *catalog.Table, env *function.Env) bool {
	_, err := bind.RowExpr(committed, condition, env)
	return err == nil && !slices.ContainsFunc(own.Columns, func(c catalog.Column) bool {
		i := committed.Named(c.Name)
		return i >= 0 && committed.Columns[i].ID != c.ID
	})
}

func dropClaim(id claimID) catalog.Change {
	return func(d *catalog.Draft) error {
		for def := range d.All() {
			if i := slices.IndexFunc(def.Claims, func(c catalog.Claim) bool { return c.ID == uint32(id) }); i >= 0 {
				def = def.Clone()
				def.Claims = slices.Delete(def.Claims, i, i+1)
				d.PutTable(def)
				break
			}
		}
		return nil
	}
}
