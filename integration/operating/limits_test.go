package operating

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/session"
	"pghbase/internal/store"
)

const (
	held = "SELECT sum(memory_bytes), sum(spill_bytes) FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
	// sorted is so many rows of 1 kB.
	sorted = "SELECT n, repeat(md5(n::text), 32) v FROM generate_series(1, %d) n ORDER BY v"
)

func TestOneSessionGetsHalfTheMemory(t *testing.T) {
	t.Parallel()
	address := start(t, session.Config{Memory: 32 << 20})
	c := connect(t, address)
	// It spills, whatever it asks for.
	c.want("39999", "SET work_mem = '1TB'; SELECT count(v) FROM ("+sorted+" OFFSET 1) s", 40_000)
	for _, sql := range []string{
		"SELECT length(string_agg(md5(n::text), '')) FROM generate_series(1, 1000000) n",
		"SELECT " + strings.Repeat("repeat('x', 2000000), ", 20) + "1",
		"SELECT " + strings.Repeat("length(repeat('x', 2000 + n)) + ", 20) + "1 FROM generate_series(1, 1024) n",
		"SELECT n::text IN (" + strings.Repeat("repeat('x', 100000), ", 400) + "'') FROM generate_series(1, 2) n",
		"SELECT 1 IN (" + strings.Repeat("1,", 100_000) + "1)",
	} {
		c.want("53200 ...", "%s", sql)
	}
	// What each run of a subquery has built does not add up.
	c.want("40", "SELECT count((SELECT length(repeat(m::text, 1000000)) FROM generate_series(1, n) m WHERE m = 1)) FROM generate_series(1, 40) n")
	var got string
	for i := 0; got == "" && i < 10_000; i++ {
		got = c.ask("PREPARE p%d AS SELECT 1", i)
	}
	if !strings.HasPrefix(got, "53200") {
		t.Errorf("prepared statements without end: %s", got)
	}
	c.want("", "DEALLOCATE ALL")
	connect(t, address).want("0 0", held)
}

func TestSmallQueriesGoOnWhenMemoryIsFull(t *testing.T) {
	t.Parallel()
	address := start(t, session.Config{Memory: 32 << 20})
	const hoard = "PREPARE p AS SELECT repeat('x', 7000000)"
	first := connect(t, address)
	first.want("", hoard)
	for range 2 {
		connect(t, address).want("", hoard)
	}
	// With little left, a sort spills early.
	c := connect(t, address)
	c.want("19999", "SELECT count(v) FROM ("+sorted+" OFFSET 1) s", 20_000)
	connect(t, address).want("", hoard)
	c.want("53200 ...", hoard)
	c.want("99", "SELECT count(v) FROM ("+sorted+" OFFSET 1) s", 100)
	c.want("t", "SELECT pg_terminate_backend(%d, 60000)", first.PID())
	c.want("", hoard)
}

func TestSpillSpace(t *testing.T) {
	t.Parallel()
	address := start(t, session.Config{Spill: 10 << 20})
	const cursor = "SET work_mem = '1MB'; BEGIN; DECLARE c CURSOR FOR " + sorted + "; MOVE c"
	a, b, c := connect(t, address), connect(t, address), connect(t, address)
	a.want("53400 ...", cursor, 8000)
	a.want("", "ROLLBACK")
	a.want("", cursor, 4000)
	b.want("", cursor, 4000)
	c.want("53100 ...", cursor, 4000)
	for _, each := range []client{a, b, c} {
		each.want("", "ROLLBACK")
	}
	c.want("", cursor, 4000)
	c.want("0 0", held)
}

func TestSizesOfStatementsAndSessions(t *testing.T) {
	t.Parallel()
	c := connect(t, start(t, session.Config{}))
	c.want("54000 query has 4000002 tokens, and the limit is 4000000", "SELECT 1%s", strings.Repeat(",1", 2_000_000))
	if _, err := c.Prepare(t.Context(), "", "SELECT $65536", nil); gatewaytest.Code(err) != "42P02" {
		t.Errorf("one parameter too many: %v", err)
	}
	var cursors strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&cursors, "DECLARE c%d CURSOR FOR SELECT 1;", i)
	}
	c.want("", "BEGIN; %s", cursors.String())
	c.want("54000 a session cannot have more than 10000 cursors and portals", "DECLARE last CURSOR FOR SELECT 1")
}

func TestConnections(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gateway.Config{Sessions: session.Config{Connections: 4}})
	connect(t, g.URL()).want("4", "CREATE USER ann PASSWORD 'p'; SHOW max_connections")
	connect(t, as(g.URL(), "ann"))
	if _, err := pgconn.Connect(t.Context(), as(g.URL(), "ann")); gatewaytest.Code(err) != "53300" {
		t.Errorf("a place that is kept for superusers: %v", err)
	}
	connect(t, g.URL())

	// Of 70 sockets beside those three, one is too many.
	heard := make(chan string, 70)
	for range cap(heard) {
		socket, err := net.Dial("tcp", g.Addr.String())
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		go func() {
			said, _ := io.ReadAll(socket)
			heard <- string(said)
		}()
	}
	if said := <-heard; !strings.Contains(said, "C53300") {
		t.Errorf("got %q", said)
	}
}

func TestAnIdleTransactionLosesItsRows(t *testing.T) {
	t.Parallel()
	connect(t, start(t, session.Config{})).want("1h", "SHOW idle_in_transaction_session_timeout")
	address := start(t, session.Config{IdleInTransaction: 100 * time.Millisecond})
	idler, patient, other := connect(t, address), connect(t, address), connect(t, address)
	other.want("", "CREATE TABLE t (k int PRIMARY KEY)")
	patient.want("", "SET idle_in_transaction_session_timeout = 0; BEGIN")
	idler.want("", "BEGIN; INSERT INTO t VALUES (1)")
	other.want("", "INSERT INTO t VALUES (1)")
	patient.want("1", "TABLE t")
}

// buggyStore is a real store whose scans and writes of the table t panic when it is told to.
type buggyStore struct {
	store.Store
	broken atomic.Bool
}

func (s *buggyStore) trip(table string) {
	if s.broken.Load() && table == "t" {
		panic("a bug")
	}
}

func (s *buggyStore) Scan(ctx context.Context, scan store.Scan) store.Scanner {
	s.trip(scan.Table)
	return s.Store.Scan(ctx, scan)
}

func (s *buggyStore) Write(ctx context.Context, table string, mutations []store.Mutation) ([]store.Outcome, error) {
	s.trip(table)
	return s.Store.Write(ctx, table, mutations)
}

func TestAPanicInAWorkerEndsOneStatement(t *testing.T) {
	t.Parallel()
	s := &buggyStore{Store: gatewaytest.MemoryStore(t)}
	c := connect(t, gatewaytest.Start(t, gateway.Config{Store: s}).URL())
	c.want("", "CREATE FOREIGN TABLE t (k int PRIMARY KEY, v int) SERVER hbase OPTIONS (table 't', family 'f', create 'true', salt_buckets '64', salt_hash 'crc32', server_timestamps 'true')")
	c.want("", "INSERT INTO t VALUES (0, 0)")
	s.broken.Store(true)
	for _, sql := range []string{
		"SELECT sum(v) FROM t", "SELECT * FROM t ORDER BY k", "SELECT * FROM t WHERE k > 5", "ANALYZE t", "CREATE INDEX ON t (v)",
		"UPSERT INTO t SELECT n, n FROM generate_series(1, 20000) n",
	} {
		if got := c.ask("%s", sql); !strings.Contains(got, "a bug") {
			t.Errorf("%s: %s", sql, got)
		}
	}
	s.broken.Store(false)
	c.want("0 0", "TABLE t")
}
