package pgwire_test

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/store"
	"pghbase/internal/testenv"
)

// stallingStore is a real store whose gets of one key wait, and of another panic.
type stallingStore struct {
	store.Store
	waiting, cancelled, resume chan struct{}
}

const (
	stall = "SELECT v FROM s WHERE k = 'stall'"
	crash = "SELECT v FROM s WHERE k = 'crash'"
)

func (s *stallingStore) Get(ctx context.Context, read store.Read, keys [][]byte) (*store.Block, error) {
	switch string(keys[0]) {
	case "stall":
		s.waiting <- struct{}{}
		select {
		case <-s.resume:
		case <-ctx.Done():
			s.cancelled <- struct{}{}
			return nil, ctx.Err()
		}
	case "crash":
		panic("a bug\x00\xff")
	}
	return s.Store.Get(ctx, read, keys)
}

func startStalling(t *testing.T) (*gateway.Gateway, *stallingStore) {
	t.Parallel()
	event := func() chan struct{} { return make(chan struct{}, 2) }
	s := &stallingStore{gatewaytest.MemoryStore(t), event(), event(), event()}
	g := gatewaytest.Start(t, gateway.Config{Store: s})
	run(t, g.URL(), createT+";"+fillT+
		`; CREATE FOREIGN TABLE s (k text PRIMARY KEY, v text) SERVER hbase OPTIONS (table 's', family 'f', create 'true')`)
	return g, s
}

func await(t *testing.T, event <-chan struct{}) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(patience):
		t.Fatal("waited in vain")
	}
}

func TestCancelRequest(t *testing.T) {
	g, s := startStalling(t)
	conn := testenv.Connect(t, g.URL()).PgConn()
	cancel := func(key []byte) {
		request := binary.BigEndian.AppendUint32([]byte{0, 0, 0, 16, 4, 210, 22, 46}, conn.PID())
		socket := dial(t, g)
		_, _ = socket.Write(append(request, key...))
		hear(t, socket)
	}
	wrongKey := slices.Clone(conn.SecretKey())
	wrongKey[0]++

	cancel(conn.SecretKey()) // while idle
	query := conn.Exec(t.Context(), stall)
	await(t, s.waiting)
	cancel(wrongKey)
	s.resume <- struct{}{}
	if err := query.Close(); err != nil {
		t.Fatalf("cancelled before it began, or by the wrong key: %v", err)
	}

	query = conn.Exec(t.Context(), stall)
	await(t, s.waiting)
	cancel(conn.SecretKey())
	if err := query.Close(); gatewaytest.Code(err) != "57014" || !strings.Contains(err.Error(), "user request") {
		t.Errorf("got %v", err)
	}
	if err := conn.Exec(t.Context(), "SELECT * FROM t").Close(); err != nil {
		t.Errorf("the next statement: %v", err)
	}
}

func TestCancelStopsAScriptOfShortStatements(t *testing.T) {
	g, _ := startStalling(t)
	conn := testenv.Connect(t, g.URL()).PgConn()
	// The replies are more than the sockets hold, so the script cannot end before they are read.
	results := conn.Exec(t.Context(), "SET app.x = '"+strings.Repeat("x", 60_000)+"';"+strings.Repeat("SHOW app.x;", 2000))
	results.NextResult()
	if err := conn.CancelRequest(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := results.Close(); gatewaytest.Code(err) != "57014" {
		t.Errorf("got %v", err)
	}
}

func TestTimeoutSparesOtherPortals(t *testing.T) {
	g, _ := startStalling(t)
	got := converse(t, login(t, g.URL()), script(t,
		"Q BEGIN", "P |SELECT k FROM t", "B a", "E a|1", "S",
		"Q SAVEPOINT p; SET statement_timeout = 50", "Q "+stall, "Q ROLLBACK TO p", "E a", "S"))
	if !slices.Contains(got, "ERROR 57014 at 0: canceling statement due to statement timeout") || got[len(got)-2] != `CommandComplete "SELECT 2\x00"` {
		t.Errorf("got %q", got)
	}
}

func TestClientThatLeavesCancelsItsQuery(t *testing.T) {
	g, s := startStalling(t)
	conn := login(t, g.URL())
	_, _ = conn.Write(script(t, "Q INSERT INTO t VALUES (4, 'four'); "+stall))
	await(t, s.waiting)
	_, _ = conn.Write([]byte("X\x00\x00\x00\x04"))
	_ = conn.Close()
	await(t, s.cancelled)
	run(t, g.URL(), "INSERT INTO t VALUES (4, 'the key is still free')")
}

func TestMessagesSentDuringALongQueryAreKept(t *testing.T) {
	g, s := startStalling(t)
	conn := login(t, g.URL())
	_, _ = conn.Write(script(t, "Q "+stall))
	await(t, s.waiting)
	// Long enough for the server to be reading ahead, and more than it will read.
	time.AfterFunc(time.Second, func() { close(s.resume) })
	got := converse(t, conn, script(t, "Q SELECT 'kept'"+strings.Repeat(" ", 300<<10)))
	if !slices.Contains(got, `DataRow "\x00\x01\x00\x00\x00\x04kept"`) {
		t.Errorf("got %q", got)
	}
}

func TestPanicEndsOneStatement(t *testing.T) {
	g, _ := startStalling(t)
	conn := testenv.Connect(t, g.URL())
	if _, err := conn.Exec(t.Context(), "DELETE FROM t WHERE k = 1; "+crash); gatewaytest.Code(err) != "XX000" || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v", err)
	}
	var n int
	if err := conn.QueryRow(t.Context(), "SELECT count(*) FROM t").Scan(&n); err != nil || n != 3 {
		t.Errorf("afterwards: %d rows, %v", n, err)
	}
}

func TestShutdownTellsClients(t *testing.T) {
	g, s := startStalling(t)
	idle, busy := login(t, g.URL()), login(t, g.URL())
	_, _ = busy.Write(script(t, "Q "+stall))
	await(t, s.waiting)
	g.Close()
	for _, got := range [][]string{hear(t, idle), hear(t, busy)} {
		if len(got) == 0 || got[len(got)-1] != "FATAL 57P01 at 0: terminating connection due to administrator command" {
			t.Errorf("got %q", got)
		}
	}
}
