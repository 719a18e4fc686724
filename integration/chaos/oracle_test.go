package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pghbase/internal/pgerr"
)

// wrong is an answer that no order of events explains.
type wrong string

func (w wrong) Error() string { return string(w) }

func wrongf(format string, args ...any) error { return wrong(fmt.Sprintf(format, args...)) }

// codeOf is empty unless a gateway sent the error.
func codeOf(err error) pgerr.Code {
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgerr.Code(sent.Code)
	}
	return ""
}

// fate is what a client knows of a write.
type fate int

const (
	// open is a write that is under way, or whose outcome was not told. It may land at any time.
	open fate = iota
	acknowledged
	refused
)

func fateOf(err error) fate {
	switch code := codeOf(err); {
	case err == nil:
		return acknowledged
	case code == "" || code == pgerr.StatementCompletionUnknown:
		return open
	}
	return refused
}

// journal checks writes that are numbered, each of which must show once and
// whole if it was acknowledged, and never if it was refused.
type journal struct {
	// write makes the entry with a number.
	write func(ctx context.Context, conn *pgx.Conn, id int) error
	// query returns the number and a digest of each entry from $1 on, and digest is what that must be.
	query  string
	digest func(id int) string
	// trim, if not empty, deletes the entries below $1, so that about recent of them stay.
	trim   string
	recent int

	mu    sync.Mutex
	fates []fate
	// Entries below trimming may have gone. Those below trimmed have, if they were there.
	trimming, trimmed int
}

func (j *journal) add(ctx context.Context, conn *pgx.Conn) error {
	j.mu.Lock()
	id := len(j.fates)
	j.fates = append(j.fates, open)
	j.mu.Unlock()
	err := j.write(ctx, conn, id)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.fates[id] = fateOf(err)
	return err
}

// shorten needs the journal to have one writer, and to be called by it.
func (j *journal) shorten(ctx context.Context, conn *pgx.Conn) error {
	j.mu.Lock()
	below := max(len(j.fates)-j.recent, 0)
	j.trimming = below
	j.mu.Unlock()
	_, err := conn.Exec(ctx, j.trim, below)
	if j.mu.Lock(); err == nil {
		j.trimmed = below
	}
	j.mu.Unlock()
	return err
}

// extend adds an entry, and drops an old one.
func (j *journal) extend(ctx context.Context, conn *pgx.Conn) error {
	if err := j.add(ctx, conn); err != nil {
		return err
	}
	return j.shorten(ctx, conn)
}

func (j *journal) checkRecent(ctx context.Context, conn *pgx.Conn) error {
	j.mu.Lock()
	from := max(len(j.fates)-2*j.recent, 0)
	j.mu.Unlock()
	return j.check(ctx, conn, from)
}

func (j *journal) check(ctx context.Context, conn *pgx.Conn, from int) error {
	j.mu.Lock()
	before, trimmed := append([]fate(nil), j.fates[from:]...), j.trimmed
	j.mu.Unlock()
	seen := map[int]bool{}
	var id int
	var digest string
	rows, _ := conn.Query(ctx, j.query, from)
	if _, err := pgx.ForEachRow(rows, []any{&id, &digest}, func() error {
		if want := j.digest(id); digest != want || seen[id] {
			return wrongf("%s: entry %d is %q, not %q, or comes twice", j.query, id, digest, want)
		}
		seen[id] = true
		return nil
	}); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for i, f := range before {
		if id := from + i; f == acknowledged && id >= j.trimming && !seen[id] {
			return wrongf("%s: acknowledged entry %d is missing", j.query, id)
		}
	}
	for id := range seen {
		if id < from || id >= len(j.fates) || j.fates[id] == refused || id < trimmed && j.fates[id] == acknowledged {
			return wrongf("%s: entry %d was not asked for, not written, or deleted", j.query, id)
		}
	}
	return nil
}

// counter checks a row that several clients add 1 to.
type counter struct {
	table string

	mu sync.Mutex
	// The row holds at least least, and at most most.
	least, most int
}

func (c *counter) add(ctx context.Context, conn *pgx.Conn) error {
	c.mu.Lock()
	c.most++
	c.mu.Unlock()
	tag, err := conn.Exec(ctx, "UPDATE "+c.table+" SET n = n + 1 WHERE id = 'counter'")
	c.mu.Lock()
	defer c.mu.Unlock()
	switch fateOf(err) {
	case acknowledged:
		if c.least++; tag.RowsAffected() != 1 {
			return wrongf("%s: %v", c.table, tag)
		}
	case refused:
		c.most--
	}
	return err
}

func (c *counter) check(ctx context.Context, conn *pgx.Conn) error {
	c.mu.Lock()
	least := c.least
	c.mu.Unlock()
	var n int
	if err := conn.QueryRow(ctx, "SELECT coalesce((SELECT n FROM "+c.table+" WHERE id = 'counter'), -1)").Scan(&n); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if n < least || n > c.most {
		return wrongf("%s holds %d, not %d to %d", c.table, n, least, c.most)
	}
	return nil
}

// expect checks the rows of a query of one column of text, in order.
func expect(ctx context.Context, conn *pgx.Conn, want []string, query string, args ...any) error {
	rows, _ := conn.Query(ctx, query, args...)
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if g, w := strings.Join(got, "\n"), strings.Join(want, "\n"); err == nil && g != w {
		return wrongf("%s %v: got %d rows, %.200q; want %d, %.200q", query, args, len(got), g, len(want), w)
	}
	return err
}
