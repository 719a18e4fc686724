package pgwire_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

// With so little memory, most of the rows are on disk.
func TestRandomMovesMatchPostgres(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for i, rows := range []int{0, 1, 4, 3000, 3000} {
		lines = append(lines, "Q SET work_mem = 64; BEGIN",
			fmt.Sprintf("Q DECLARE c%d SCROLL CURSOR WITH HOLD FOR SELECT n, md5(n::text) FROM generate_series(1, %d) n", i, rows))
		for step := range 200 {
			if step == 20*i {
				lines = append(lines, "Q COMMIT")
			}
			verb, direction := []string{"FETCH", "MOVE"}[r.IntN(2)], []string{"FORWARD", "BACKWARD", "ABSOLUTE", "RELATIVE"}[r.IntN(4)]
			reach := 3
			if verb == "MOVE" || !strings.HasSuffix(direction, "WARD") {
				reach += r.IntN(2) * rows
			}
			lines = append(lines, fmt.Sprintf("Q %s %s %d c%d", verb, direction, r.IntN(2*reach+1)-reach, i))
		}
	}
	sent := script(t, lines...)
	want := converse(t, login(t, testenv.Postgres(t)), sent)
	compare(t, "PostgreSQL", want, converse(t, login(t, gatewaytest.Start(t, gateway.Config{}).URL()), sent))
}

func TestHeldRowsGoToDisk(t *testing.T) {
	url := gatewaytest.Start(t, gateway.Config{}).URL()
	run(t, url, "CREATE TABLE o (k int PRIMARY KEY)")
	conn := testenv.Connect(t, url)
	const rows, width = 40_000, 1000
	before := heldBytes()
	if _, err := conn.Exec(t.Context(), fmt.Sprintf("DECLARE c CURSOR WITH HOLD FOR SELECT n, rpad(n::text, %d) FROM generate_series(1, %d) n", width, rows)); err != nil {
		t.Fatal(err)
	}
	if held := heldBytes() - before; held > rows*width/8 {
		t.Errorf("a cursor over %d bytes holds %d", rows*width, held)
	}
	var n int
	if err := conn.QueryRow(t.Context(), fmt.Sprintf("FETCH ABSOLUTE %d c", rows)).Scan(&n, nil); err != nil || n != rows {
		t.Errorf("the last row is %d, %v", n, err)
	}

	got := converse(t, login(t, url), script(t, "Q SET work_mem = 64",
		"P |INSERT INTO o SELECT generate_series(1, 3000) RETURNING repeat('x', 100)", "B", "E |1", "E", "S"))
	if !slices.Contains(got, `CommandComplete "INSERT 0 2999\x00"`) {
		t.Errorf("the rest of RETURNING ended with\n%s", excerpt(got, len(got)-2, len(got)))
	}
}

func TestExplainShowsWhatItNames(t *testing.T) {
	url := gatewaytest.Start(t, gateway.Config{}).URL()
	run(t, url, "CREATE TABLE o (k int PRIMARY KEY)")
	for _, sql := range []string{
		"PREPARE q AS SELECT * FROM o WHERE k = $1; EXPLAIN ANALYZE EXECUTE q (6 * 7)",
		"EXPLAIN DECLARE c CURSOR FOR SELECT * FROM o WHERE k = 42",
	} {
		if got := strings.Join(converse(t, login(t, url), script(t, "Q "+sql)), "\n"); !strings.Contains(got, "Get") || !strings.Contains(got, "42") {
			t.Errorf("%s:\n%s", sql, got)
		}
	}
}

func TestIdleTimeoutsMatchPostgres(t *testing.T) {
	t.Parallel()
	ours := gatewaytest.Start(t, gateway.Config{}).URL()
	for _, sql := range []string{"SET idle_session_timeout = 50", "SET idle_in_transaction_session_timeout = 50; BEGIN"} {
		silence := func(url string) []string {
			conn := login(t, url)
			_, _ = conn.Write(script(t, "Q "+sql))
			return hear(t, conn)
		}
		compare(t, "PostgreSQL", silence(testenv.Postgres(t)), silence(ours))
	}
}
