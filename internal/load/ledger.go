package load

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
)

const (
	ledgerName    = catalog.LoadsTable
	ledgerVersion = 1
	// followedTwin marks the rows that are about a followed path, and not a file.
	followedTwin = -1
)

// errOvertaken says that what an attempt went by has changed.
var errOvertaken = errors.New("the table or a file changed during the load, or another loader was quicker")

// entry is a row of the ledger: how much of one file is in one table.
type entry struct {
	trail
	// twin numbers the files that have the same first row.
	twin int32
	name string
	// stored is how the ledger has the entry, or nil if it does not yet.
	stored  *trail
	changed bool
}

// ledger is the table of entries in the target's schema, as one attempt uses it.
type ledger struct {
	conn *pgx.Conn
	name string
	of   identity
	// byHead has the entries that have been read or made, and changed those to write, in order.
	byHead  map[int64][]*entry
	changed []*entry
}

func openLedger(ctx context.Context, conn *pgx.Conn, t *target) (*ledger, error) {
	l := &ledger{conn: conn, name: pgx.Identifier{t.schema, ledgerName}.Sanitize(), of: t.identity, byHead: map[int64][]*entry{}}
	// CREATE IF NOT EXISTS would need the right to create.
	var exists bool
	if err := conn.QueryRow(ctx, "SELECT pg_catalog.to_regclass($1::text) IS NOT NULL", l.name).Scan(&exists); err != nil || exists {
		return l, err
	}
	_, err := conn.Exec(ctx, "CREATE TABLE "+l.name+` (relation bigint, storage bigint, head bigint, twin int,
		version int NOT NULL, name text NOT NULL, at timestamptz NOT NULL, lines bigint, sum bigint, marks bytea, open bigint, open_loaded boolean,
		PRIMARY KEY (relation, storage, head, twin))`)
	return l, l.explain(err)
}

func (l *ledger) explain(err error) error {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && sqlState(err) == pgerr.InsufficientPrivilege {
		e.Hint = fmt.Sprintf("%s records what has been loaded. The first load of a file, even an empty one, by a role that may create tables there makes it. "+
			"Other roles need: GRANT SELECT, INSERT, UPDATE ON %[1]s TO %s", l.name, quote(l.conn.Config().User))
	}
	return err
}

// entries returns those of the files with a first row.
func (l *ledger) entries(ctx context.Context, head int64) (entries []*entry, err error) {
	if entries, known := l.byHead[head]; known {
		return entries, nil
	}
	rows, _ := l.conn.Query(ctx, "SELECT version, twin, name, lines, sum, marks, open, open_loaded FROM "+l.name+
		" WHERE relation = $1 AND storage = $2 AND head = $3 AND twin >= 0 ORDER BY twin", l.of.relation, l.of.storage, head)
	entries, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (*entry, error) {
		var version, sum int64
		e := new(entry)
		if err := row.Scan(&version, &e.twin, &e.name, &e.rows, &sum, &e.marks, &e.open, &e.openLoaded); err != nil {
			return nil, err
		} else if version != ledgerVersion || len(e.marks) < 8 {
			return nil, fmt.Errorf("%s has a row of version %d, which this pghbase cannot read", l.name, version)
		}
		e.sum = uint64(sum)
		e.stored = new(e.trail)
		return e, nil
	})
	l.byHead[head] = entries
	return entries, l.explain(err)
}

// advance notes how far a file has been read.
func (l *ledger) advance(e *entry, to trail, name string) {
	if e.rows == 0 {
		l.byHead[to.head()] = append(l.byHead[to.head()], e)
	}
	if e.trail, e.name = to, name; !e.changed {
		e.changed, l.changed = true, append(l.changed, e)
	}
}

// write stores the changes, provided that nobody else has changed the same entries.
func (l *ledger) write(ctx context.Context) error {
	for _, e := range l.changed {
		values := []any{l.of.relation, l.of.storage, e.head(), e.twin, ledgerVersion, e.name, e.rows, int64(e.sum), e.marks, e.open, e.openLoaded}
		sql := "INSERT INTO " + l.name + ` (relation, storage, head, twin, version, name, lines, sum, marks, open, open_loaded, at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, now()) ON CONFLICT DO NOTHING`
		if e.stored != nil {
			values = append(values, e.stored.rows, int64(e.stored.sum))
			sql = "UPDATE " + l.name + ` SET version = $5, name = $6, lines = $7, sum = $8, marks = $9, open = $10, open_loaded = $11, at = now()
				WHERE relation = $1 AND storage = $2 AND head = $3 AND twin = $4 AND lines = $12 AND sum = $13`
		}
		if tag, err := l.conn.Exec(ctx, sql, values...); err != nil {
			return l.explain(err)
		} else if tag.RowsAffected() == 0 {
			return errOvertaken
		}
	}
	return nil
}

// followedSince returns when a path was first followed into the table, having made that at if it never was.
func (l *ledger) followedSince(ctx context.Context, path string, at time.Time) (since time.Time, err error) {
	key := []any{l.of.relation, int64(xxh3.HashString(path)), followedTwin}
	_, err = l.conn.Exec(ctx, "INSERT INTO "+l.name+` (relation, storage, head, twin, version, name, at)
		VALUES ($1, 0, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`, append(key, ledgerVersion, printable(path), at)...)
	if err == nil {
		err = l.conn.QueryRow(ctx, "SELECT at FROM "+l.name+" WHERE relation = $1 AND storage = 0 AND head = $2 AND twin = $3", key...).Scan(&since)
	}
	return since, l.explain(err)
}
