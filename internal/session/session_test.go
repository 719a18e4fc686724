package session_test

// What PostgreSQL does too is tested against it, in pgwire/testdata. Here is the rest.

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

// expect runs sql, and checks its SQLSTATE: empty for success.
func expect(t *testing.T, conn *pgx.Conn, code, sql string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	expectCode(t, code, sql, err)
}

func expectCode(t *testing.T, code, what string, err error) {
	t.Helper()
	if gatewaytest.Code(err) != code {
		t.Fatalf("%.100s: got %v, want %q", what, err, code)
	}
}

func mapping(name, hbaseTable, columns string) string {
	return "CREATE FOREIGN TABLE " + name + " (k text PRIMARY KEY, " + columns + ") SERVER hbase OPTIONS (table '" + hbaseTable + "', family 'f', create 'true');"
}

func TestWhatWeWouldNotHonourIsRefused(t *testing.T) {
	conn := testenv.Connect(t, gatewaytest.Start(t, gateway.Config{}).URL())
	for _, sql := range []string{
		"SET DateStyle = 'SQL'", "SET DateStyle = ISO, DMY", "SET client_encoding = 'LATIN1'", "SET IntervalStyle = iso_8601",
		"SET extra_float_digits = 0", "SET standard_conforming_strings = off", "SET bytea_output = escape",
		"SET lc_time = 'de_DE'", "SET transform_null_equals = on",
		"BEGIN ISOLATION LEVEL SERIALIZABLE",
		"SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE",
	} {
		expect(t, conn, "0A000", sql)
	}
	expect(t, conn, "42704", "SET pghbase.pushdwon = off")
	expect(t, conn, "54000", "SET app.note = '"+strings.Repeat("x", 64<<10+1)+"'")
}

func TestShowAllHasTheDefaults(t *testing.T) {
	rows, _ := testenv.Connect(t, gatewaytest.Start(t, gateway.Config{}).URL()).Query(t.Context(), "SHOW ALL")
	var name, setting, description string
	shown := map[string]string{}
	if _, err := pgx.ForEachRow(rows, []any{&name, &setting, &description}, func() error { shown[name] = setting; return nil }); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"work_mem": "64MB", "pghbase.pushdown": "on", "TimeZone": "UTC", "session_authorization": "pghbase"} {
		if shown[name] != want {
			t.Errorf("%s is %q, want %q", name, shown[name], want)
		}
	}
}

func TestPreparedStatementsAreReplanned(t *testing.T) {
	url := gatewaytest.Start(t, gateway.Config{}).URL()
	conn, other := testenv.Connect(t, url), testenv.Connect(t, url)
	expect(t, other, "", "CREATE SCHEMA s;"+mapping("t", "a", "v text")+mapping("s.t", "b", "v text")+
		"INSERT INTO t VALUES ('1', 'in a'); INSERT INTO s.t VALUES ('1', 'in b')")
	const get = "SELECT v FROM t WHERE k = '1'"
	// pgx prepares each text once, and keeps the statement.
	answers := func(sql, want string) {
		t.Helper()
		rows, _ := conn.Query(t.Context(), sql)
		if got, err := pgx.CollectRows(rows, pgx.RowTo[string]); err != nil || !strings.Contains(strings.Join(got, "\n"), want) {
			t.Fatalf("%s: got %q, %v, want %q", sql, got, err, want)
		}
	}
	answers(get, "in a")
	expect(t, conn, "", "SET search_path = s")
	answers(get, "in b")
	expect(t, other, "", "DROP FOREIGN TABLE s.t;"+mapping("s.t", "a", "v text"))
	answers(get, "in a")

	answers("EXPLAIN "+get, "Get")
	expect(t, conn, "", "SET pghbase.pushdown = off")
	answers("EXPLAIN "+get, "Full Scan")

	expect(t, other, "", "DROP FOREIGN TABLE s.t;"+mapping("s.t", "a", "v bytea"))
	expectCode(t, "0A000", get, conn.QueryRow(t.Context(), get).Scan(nil))
}

func TestAnotherGatewaysTableIsFoundAtOnce(t *testing.T) {
	config := gateway.Config{Store: gatewaytest.MemoryStore(t), Namespace: "shared", Password: "secret"}
	first, second := testenv.Connect(t, gatewaytest.Start(t, config).URL()), testenv.Connect(t, gatewaytest.Start(t, config).URL())
	expect(t, second, "42P01", "SELECT * FROM t")
	expect(t, first, "", mapping("t", "t", "v text"))
	expect(t, second, "", "SELECT * FROM t")
}

func TestFailedCommitIsReported(t *testing.T) {
	url := gatewaytest.Start(t, gateway.Config{}).URL()
	conn, other := testenv.Connect(t, url), testenv.Connect(t, url)
	expect(t, conn, "", mapping("t", "t", "v text"))

	expect(t, conn, "", "BEGIN; SET application_name = 'undone'; INSERT INTO t VALUES ('1', 'mine')")
	expect(t, other, "", "INSERT INTO t VALUES ('1', 'theirs')")
	expect(t, conn, "23505", "COMMIT")
	if pg := conn.PgConn(); pg.TxStatus() != 'I' || pg.ParameterStatus("application_name") != "" {
		t.Errorf("after the failure: status %c, application_name %q", pg.TxStatus(), pg.ParameterStatus("application_name"))
	}

	pipeline := conn.PgConn().StartPipeline(t.Context())
	pipeline.SendQueryParams("INSERT INTO t VALUES ('2', 'mine')", nil, nil, nil, nil)
	pipeline.SendFlushRequest()
	expectCode(t, "", "Flush", pipeline.Flush())
	result, err := pipeline.GetResults()
	expectCode(t, "", "Execute", err)
	expectCode(t, "", "Execute", result.(*pgconn.ResultReader).Read().Err)
	expect(t, other, "", "INSERT INTO t VALUES ('2', 'theirs')")
	expectCode(t, "", "sending Sync", pipeline.Sync())
	expectCode(t, "23505", "Sync", pipeline.Close())
}

func TestLoneUpdatesDoNotConflict(t *testing.T) {
	url := gatewaytest.Start(t, gateway.Config{}).URL()
	conn := testenv.Connect(t, url)
	expect(t, conn, "", mapping("t", "t", "n int")+"INSERT INTO t VALUES ('1', 0)")
	const each = 100
	modes := []pgx.QueryExecMode{pgx.QueryExecModeSimpleProtocol, pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec}
	failures := make(chan error)
	for _, mode := range modes {
		writer := testenv.Connect(t, url)
		go func() {
			var err error
			for i := 0; i < each && err == nil; i++ {
				_, err = writer.Exec(t.Context(), "UPDATE t SET n = n + 1 WHERE k = $1", mode, "1")
			}
			failures <- err
		}()
	}
	var failed error
	for range modes {
		failed = errors.Join(failed, <-failures)
	}
	var n int
	if err := errors.Join(failed, conn.QueryRow(t.Context(), "SELECT n FROM t").Scan(&n)); err != nil || n != each*len(modes) {
		t.Errorf("n is %d, %v", n, err)
	}
}

func TestCursorsAndPreparedStatementsNeedTheirTablesRights(t *testing.T) {
	conn := testenv.Connect(t, gatewaytest.Start(t, gateway.Config{}).URL())
	expect(t, conn, "", "CREATE TABLE open (k int); CREATE TABLE shut (k int); CREATE ROLE r; GRANT SELECT ON open TO r; PREPARE before AS TABLE shut")
	expect(t, conn, "", "SET ROLE r")
	expect(t, conn, "", "DECLARE c CURSOR FOR TABLE open; FETCH c; CLOSE c; PREPARE q AS TABLE open; EXECUTE q; SELECT pg_advisory_unlock_all()")
	expect(t, conn, "", "CREATE TEMP TABLE mine (k int); DISCARD TEMP")
	for _, sql := range []string{"DECLARE c CURSOR WITH HOLD FOR TABLE shut", "EXECUTE before", "EXPLAIN ANALYZE EXECUTE before", "CREATE TEMP TABLE x AS EXECUTE before"} {
		expect(t, conn, "42501", sql)
	}
}

func TestHintsFindWhatDiffersInCaseOrSchema(t *testing.T) {
	conn := testenv.Connect(t, gatewaytest.Start(t, gateway.Config{}).URL())
	expect(t, conn, "", `CREATE SCHEMA "BILLING"; CREATE TABLE "BILLING"."USAGE" ("MONTH" text); CREATE ROLE outsider`)
	for sql, want := range map[string]string{
		"TABLE billing.usage":                 `Perhaps you meant "BILLING"."USAGE".`,
		`SELECT month FROM "BILLING"."USAGE"`: `Perhaps you meant the column "MONTH", with its double quotes.`,
		"SET ROLE outsider; TABLE usage":      "",
	} {
		_, err := conn.Exec(t.Context(), sql)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Hint != want {
			t.Errorf("%s: got %#v, want the hint %q", sql, err, want)
		}
	}
}
