package load

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
)

// attempt is one transaction that loads what is new in some sources.
type attempt struct {
	*loader
	sources []*source
	// merging leaves out the rows that a mapped table has already.
	merging bool

	target *target
	ledger *ledger
	passes []*pass
	// These are made known once the attempt has committed.
	tally tally
	notes []string
}

func (a *attempt) run(ctx context.Context, prepare func(context.Context, *attempt) error) error {
	if err := a.rejects.reset(); err != nil {
		return err
	}
	// Under a snapshot, a change to the table or the ledger would go unseen.
	committed := pgx.TxOptions{IsoLevel: pgx.ReadCommitted}
	err := pgx.BeginTxFunc(ctx, a.conn, committed, func(pgx.Tx) error { return a.fill(ctx, prepare) })
	if err == nil && a.target.mapped && a.ledger != nil {
		// A gateway commits its own tables before it sends the rows of a mapped one.
		// In one transaction, a crash between the two would lose those rows.
		err = pgx.BeginTxFunc(ctx, a.conn, committed, func(pgx.Tx) error { return a.ledger.write(ctx) })
	}
	if err != nil {
		return err
	}
	for _, p := range a.passes {
		p.source.cursor, p.source.more = p.cursor(), p.more
	}
	for _, note := range a.notes {
		a.tell(note)
	}
	a.rejects.tell(a.Notes)
	a.total = tally{a.total.loaded + a.tally.loaded, a.total.before + a.tally.before, a.total.rejected + a.tally.rejected}
	return nil
}

// fill does everything between BEGIN and COMMIT.
func (a *attempt) fill(ctx context.Context, prepare func(context.Context, *attempt) error) (err error) {
	if err := a.openTarget(ctx); err != nil {
		return err
	}
	if a.Follow || slices.ContainsFunc(a.sources, func(s *source) bool { return s.pipe == nil }) {
		if a.ledger, err = openLedger(ctx, a.conn, a.target); err != nil {
			return err
		}
	}
	if prepare != nil {
		if err := prepare(ctx, a); err != nil {
			return err
		}
	}
	reader, meter := a.target.file.Reader(nil), a.newMeter()
	for _, s := range a.sources {
		p := &pass{attempt: a, source: s, reader: reader, meter: meter}
		if err := p.run(ctx); err != nil {
			return err
		}
		a.passes, meter.done = append(a.passes, p), meter.done+max(s.read, s.info.Size())
	}
	if a.ledger != nil && !a.target.mapped {
		if err := a.ledger.write(ctx); err != nil {
			return err
		}
	}
	// From its first write on, the transaction fails by itself if the table is dropped or truncated.
	if now, err := a.lookUp(ctx); errors.Is(err, pgx.ErrNoRows) || err == nil && now.identity != a.target.identity {
		return errOvertaken
	} else if err != nil {
		return err
	}
	return a.rejects.flush()
}

// meter adds up the bytes of the sources that are done with.
type meter struct{ done, total int64 }

func (a *attempt) newMeter() *meter {
	m := new(meter)
	for _, s := range a.sources {
		if s.read = 0; s.pipe != nil || m.total < 0 {
			m.total = -1
		} else {
			m.total += s.info.Size()
		}
	}
	return m
}
