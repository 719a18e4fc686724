package main

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

// startMonitored starts a gateway whose password is "given".
func startMonitored(t testing.TB, args ...string) *server {
	return start(t, []string{"PGHBASE_PASSWORD=given"}, append([]string{"serve", "--monitor", "127.0.0.1:0"}, args...)...)
}

func (s *server) url() string {
	return strings.Replace(strings.Split(s.psqlLine, "'")[1], "@", ":given@", 1)
}

// get returns the status and the body of a page of the monitor.
func (s *server) get(path string) (int, string) {
	s.t.Helper()
	response, err := http.Get(regexp.MustCompile(`http://[^/]+`).FindString(s.printed) + path)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func (s *server) metrics() map[string]float64 {
	_, page := s.get("/metrics")
	values := map[string]float64{}
	for _, match := range regexp.MustCompile(`(?m)^([^#].*) (\S+)$`).FindAllStringSubmatch(page, -1) {
		values[match[1]], _ = strconv.ParseFloat(match[2], 64)
	}
	return values
}

func (s *server) await(what string, test func() bool) {
	s.t.Helper()
	for began := time.Now(); !test(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			s.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func expectCode(t testing.TB, conn *pgx.Conn, code, sql string) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), sql); gatewaytest.Code(err) != code {
		t.Errorf("%s: got %v, want %q", sql, err, code)
	}
}

// lastWord returns the SQLSTATE with which the gateway ends a connection.
func lastWord(t *testing.T, conn *pgx.Conn) string {
	return gatewaytest.Code(conn.PgConn().WaitForNotification(t.Context()))
}

func TestSIGTERMDrains(t *testing.T) {
	data := t.TempDir()
	s := startMonitored(t, "--data", data, "--drain", "1h")
	idle, writer := testenv.Connect(t, s.url()), testenv.Connect(t, s.url())
	expectCode(t, idle, "", "CREATE TABLE t (k int PRIMARY KEY)")
	expectCode(t, writer, "", "BEGIN; INSERT INTO t VALUES (1)")
	if status, body := s.get("/readyz"); status != http.StatusOK {
		t.Errorf("not ready: %s", body)
	}

	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	if code := lastWord(t, idle); code != "57P01" {
		t.Errorf("an idle session: %s", code)
	}
	ready, _ := s.get("/readyz")
	alive, _ := s.get("/healthz")
	if _, err := pgconn.Connect(t.Context(), s.url()); gatewaytest.Code(err) != "57P03" || ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		t.Errorf("while draining: login %v, readiness %d, health %d", err, ready, alive)
	}
	expectCode(t, writer, "", "INSERT INTO t SELECT 2 FROM pg_sleep(0.5)")
	expectCode(t, writer, "", "COMMIT")
	if code, err := lastWord(t, writer), s.cmd.Wait(); code != "57P01" || err != nil {
		t.Errorf("after the commit: %s, and the gateway ended with %v", code, err)
	}

	s = startMonitored(t, "--data", data, "--drain", "100ms")
	s.expect("SELECT count(*) FROM t", "2\n", "PGPASSWORD=given")
	endless := testenv.Connect(t, s.url()).PgConn().Exec(t.Context(), "SELECT pg_sleep(3600)")
	s.await("the query", func() bool { return s.metrics()[`pghbase_sessions{state="active"}`] == 1 })
	s.stop(syscall.SIGTERM)
	if err := endless.Close(); gatewaytest.Code(err) != "57P01" {
		t.Errorf("a query that outlasts the drain: %v", err)
	}
}

func TestMetricsAndLog(t *testing.T) {
	s := startMonitored(t, "--log-format", "json", "--log-slow", "200ms", "--connections", "7", "--memory", "100", "--spill", "200", "--idle-in-transaction", "5m")
	_, _ = pgconn.Connect(t.Context(), strings.Replace(s.url(), "pghbase:", "no%0Abody:", 1))
	s.expect("SHOW idle_in_transaction_session_timeout", "5min\n", "PGPASSWORD=given")
	conn := testenv.Connect(t, s.url())
	expectCode(t, conn, "", "CREATE USER ann PASSWORD 'hunter2'")
	expectCode(t, conn, "57014", "SET statement_timeout = 300; SELECT pg_sleep(600)")
	expectCode(t, conn, "", "BEGIN; SELECT generate_series(1, 5)")
	metrics := s.metrics()
	for name, want := range map[string]float64{
		`pghbase_sessions{state="idle in transaction"}`: 1, "pghbase_sessions_limit": 7, "pghbase_memory_limit_bytes": 100 << 20, "pghbase_spill_limit_bytes": 200 << 20,
		"pghbase_logins_total": 2, "pghbase_logins_refused_total": 1, "pghbase_errors_total": 1, "pghbase_rows_total": 6,
		"pghbase_statement_duration_seconds_count": 6, `pghbase_statement_duration_seconds_bucket{le="100"}`: 6,
	} {
		if metrics[name] != want {
			t.Errorf("%s is %v, want %v", name, metrics[name], want)
		}
	}

	_ = s.cmd.Process.Signal(syscall.SIGINT)
	var log string
	for s.output.Scan() {
		var r struct{ Msg, User, SQLState, Statement string }
		if line := s.output.Bytes(); len(line) > 0 && json.Unmarshal(line, &r) != nil {
			t.Errorf("not JSON: %s", line)
		}
		log += strings.Join([]string{r.Msg, r.User, r.SQLState, r.Statement}, "|") + "\n"
	}
	for _, want := range []string{
		"login refused|no\nbody|28P01|\n", "login|pghbase||\n", "definition|pghbase|00000|CREATE USER ann PASSWORD '***'\n", "slow statement|pghbase|57014|SELECT pg_sleep(600)\n",
	} {
		if !strings.Contains(log, want) || strings.Contains(log, "hunter") {
			t.Errorf("no %q, or a password, in:\n%s", want, log)
		}
	}
	if err := s.cmd.Wait(); err != nil {
		t.Error(err)
	}
}
