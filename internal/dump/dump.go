// Package dump is the client that writes a whole database as a script for psql.
//
// The gateway supplies the statements, by the function pghbase_dump, which also holds
// the transaction to the definitions of its snapshot. This package adds the rows, and
// what keeps psql from misreading the script.
package dump

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
)

// settings override whatever the role or the client's variables say, in a dump and in a restore.
const settings = `SET client_encoding = 'UTF8';
SET client_min_messages = warning;
SET statement_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET TimeZone = 'UTC';
SET search_path = '';
`

// psql takes the end of its input for success, even inside a transaction, but not inside \if.
const (
	header = `-- A pghbase dump, of format 1. To restore it: psql -X -f FILE, as pghbase, on an empty database.
\set ON_ERROR_STOP on
\if true
\set ON_ERROR_ROLLBACK off
\set AUTOCOMMIT on
\set QUIET on
` + settings + `SET pghbase.restoring = on;
`
	trailer = `-- The dump is complete.
\endif
`
)

// Summary counts what a dump holds.
type Summary struct {
	Tables, Rows int64
	// Foreign counts the tables of which it holds only the definition.
	Foreign int64
}

type step struct{ Statement, Rows string }

// Write writes a dump. If it fails, psql refuses what was written.
func Write(ctx context.Context, server *pgx.ConnConfig, to io.Writer) (Summary, error) {
	out := bufio.NewWriterSize(to, 1<<16)
	// Even a dump that fails at once must not be an empty script, which would run.
	_, _ = out.WriteString(header) // a bufio.Writer keeps its first error
	summary, err := writeBody(ctx, server, out)
	if err == nil {
		_, _ = out.WriteString(trailer)
	}
	if unwritten := out.Flush(); unwritten != nil {
		err = unwritten
	}
	return summary, err
}

func writeBody(ctx context.Context, server *pgx.ConnConfig, out *bufio.Writer) (summary Summary, _ error) {
	conn, err := pgx.ConnectConfig(ctx, server)
	if err != nil {
		return summary, err
	}
	defer conn.Close(ctx)
	steps, err := begin(ctx, conn)
	if err != nil {
		return summary, err
	}
	for _, s := range steps {
		fmt.Fprintln(out, withoutVariables(s.Statement))
		if s.Rows == "" {
			continue
		}
		tag, err := conn.PgConn().CopyTo(ctx, out, "COPY ("+s.Rows+") TO STDOUT")
		if err != nil {
			return summary, fmt.Errorf("%s: %w", s.Rows, err)
		}
		fmt.Fprintln(out, `\.`)
		summary.Tables, summary.Rows = summary.Tables+1, summary.Rows+tag.RowsAffected()
	}
	if err := conn.QueryRow(ctx, "SELECT count(*) FROM pg_foreign_table").Scan(&summary.Foreign); err != nil {
		return summary, err
	}
	_, err = conn.Exec(ctx, "COMMIT")
	return summary, err
}

// begin takes the snapshot. The rows are read rather than their columnar copies, which would crowd others' out of the cache.
func begin(ctx context.Context, conn *pgx.Conn) ([]step, error) {
	if conn.PgConn().ParameterStatus("is_superuser") != "on" {
		return nil, errors.New("it takes a superuser, since it holds every table and every password's verifier")
	}
	for _, sql := range []string{settings + "SET pghbase.columnar = off", "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"} {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return nil, err
		}
	}
	rows, _ := conn.Query(ctx, "SELECT statement, rows FROM pghbase_dump()")
	return pgx.CollectRows(rows, pgx.RowToStructByPos[step])
}

// withoutVariables puts a space after each lone colon outside quotes. Otherwise psql would
// put one of its variables in the place of a slice's upper bound, as in a[1:"PORT"].
func withoutVariables(sql string) string {
	var text strings.Builder
	var quote byte
	for i := range len(sql) {
		text.WriteByte(sql[i])
		switch c := sql[i]; {
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && c == ':' && !strings.HasPrefix(sql[i:], "::") && !strings.HasSuffix(sql[:i], ":"):
			text.WriteByte(' ')
		}
	}
	return text.String()
}
