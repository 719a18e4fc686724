package clients

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

func TestPgx(t *testing.T) {
	t.Parallel()
	check(t, usePgx, "rows: [[a 443] [b 80]] <nil>", "write: 42501")
}

func usePgx(t *testing.T, mode string, server *url.URL) string {
	var out strings.Builder
	ctx, conn := t.Context(), testenv.Connect(t, server.String())
	say := func(topic string, value any, err error) {
		if err != nil {
			topic += " FAILED"
		}
		fmt.Fprintf(&out, "%s: %v %v\n", topic, value, err)
	}
	query := func(topic, sql string, args ...any) {
		rows, _ := conn.Query(ctx, sql, args...) // the rows have the error too
		all, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
		say(topic, all, err)
	}
	refusal := func(topic string, err error) { fmt.Fprintf(&out, "%s: %s\n", topic, gatewaytest.Code(err)) }
	if mode == "browse" {
		query("rows", "SELECT * FROM logs WHERE port > $1", 0)
		_, err := conn.Exec(ctx, "DELETE FROM logs")
		refusal("write", err)
		return out.String()
	}

	moment := time.Date(2013, 10, 31, 1, 2, 3, 4000, time.UTC)
	for i, how := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		query(how.String(), "SELECT * FROM shop.kinds WHERE k <= $1 ORDER BY k", how, 2)
		query(how.String(), "INSERT INTO shop.kinds (k, t, raw, tz, ip, ints, f8) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *",
			how, 10+i, `it's \`, []byte{0, 39}, moment, netip.MustParsePrefix("10.0.0.0/8"), []int32{1, 2}, -0.1)
	}

	copied, err := conn.CopyFrom(ctx, pgx.Identifier{"shop", "Calls"}, []string{"customer", "at", "bytes"},
		pgx.CopyFromSlice(3000, func(i int) ([]any, error) { return []any{i % 7, moment.Add(time.Duration(i) * time.Second), i}, nil }))
	say("copy", copied, err)

	for _, names := range [][]string{{"Cy", "Di"}, {"Ed", "Cy", "Flo"}} {
		batch := &pgx.Batch{}
		for _, name := range names {
			batch.Queue("INSERT INTO shop.customers (name) VALUES ($1)", name)
		}
		refusal("batch", conn.SendBatch(ctx, batch).Close())
	}
	say("transaction", nil, pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		refusal("savepoint", pgx.BeginFunc(ctx, tx, func(inner pgx.Tx) error {
			_, err := inner.Exec(ctx, "UPDATE shop.customers SET credit = $1", -1)
			return err
		}))
		_, err := tx.Exec(ctx, "DELETE FROM shop.customers WHERE name = ANY ($1)", []string{"Di", "Zed"})
		return err
	}))
	query("left", `SELECT name, credit::text, (SELECT sum(bytes)::int8 FROM shop."Calls" WHERE customer = id) FROM shop.customers ORDER BY id`)
	return out.String()
}
