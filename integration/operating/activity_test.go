package operating

import (
	"fmt"
	"strings"
	"testing"

	"pghbase/internal/session"
	"pghbase/internal/testenv"
	"pghbase/internal/usage"
)

// watchAndSignal has roles look at each other's sessions and stop them, and returns what they were told.
func watchAndSignal(t *testing.T, address, prefix string) (told []string) {
	admin := connect(t, address)
	roles := func(sql string) string { return strings.ReplaceAll(sql, "@", prefix) }
	admin.want("", "%s", roles(`CREATE USER @ann PASSWORD 'p'; CREATE USER @bob PASSWORD 'p'; CREATE USER @heir PASSWORD 'p' IN ROLE @ann;
		CREATE USER @watcher PASSWORD 'p' IN ROLE pg_monitor; CREATE USER @keeper PASSWORD 'p' IN ROLE pg_signal_backend`))
	defer admin.want("", "%s", roles("DROP ROLE @ann, @bob, @heir, @watcher, @keeper"))
	login := func(name string) client { return connect(t, as(address, prefix+name)) }
	ann, bob, heir, watcher, keeper := login("ann"), login("bob"), login("heir"), login("watcher"), login("keeper")
	note := func(answer string) { told = append(told, answer) }
	const view = `SELECT usename ~ 'ann$', application_name, client_addr, client_port > 0, backend_start <= query_start, xact_start <= query_start,
		query_start <= state_change, state, wait_event = 'ClientRead' IS TRUE, query, backend_type FROM pg_stat_activity WHERE pid = %d`
	const state = "SELECT state, query FROM pg_stat_activity WHERE pid = %d"

	for _, sql := range []string{"SET application_name = report", "BEGIN; SELECT 1", "SELEC", "ROLLBACK"} {
		ann.ask("%s", sql)
		for _, viewer := range []client{admin, bob, heir, watcher, keeper} {
			viewer.await("f", "SELECT state = 'active' IS TRUE OR wait_event IS NULL AND state IS NOT NULL FROM pg_stat_activity WHERE pid = %d", ann.PID())
			note(viewer.ask(view, ann.PID()))
		}
	}
	for _, function := range []string{"pg_cancel_backend", "pg_terminate_backend"} {
		answer := ann.inBackground(sleep)
		admin.await("active "+sleep, state, ann.PID())
		note(admin.ask(view, ann.PID()))
		note(bob.ask("SELECT %s(%d)", function, ann.PID()))
		note(watcher.ask("SELECT %s(%d)", function, ann.PID()))
		note(keeper.ask("SELECT %s(%d)", function, admin.PID()))
		note(keeper.ask("SELECT %s(0), %[1]s(NULL)", function))
		note(heir.ask("SELECT %s(%d)", function, ann.PID()))
		note(answer())
	}
	bob.ask("BEGIN")
	note(keeper.ask("SELECT pg_terminate_backend(%d, -1)", bob.PID()))
	note(keeper.ask("SELECT pg_terminate_backend(%d, 60000)", bob.PID()))
	note(admin.ask(state, bob.PID()))
	note(keeper.ask("SELECT pg_cancel_backend(%d)", heir.PID()))
	note(heir.ask("SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(600)"))
	return told
}

func TestSessionsAreSeenAndStoppedAsInPostgres(t *testing.T) {
	t.Parallel()
	prefix := testenv.Namespace(t)
	want, got := watchAndSignal(t, testenv.PostgresDatabase(t), prefix), watchAndSignal(t, start(t, session.Config{}), prefix)
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("answer %d\n got %s\nwant %s", i, got[i], want[i])
		}
	}
}

func TestProgress(t *testing.T) {
	t.Parallel()
	address := start(t, session.Config{})
	admin, worker := connect(t, address), connect(t, address)
	admin.want("", "CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t SELECT n, repeat(md5(n::text), 4) FROM generate_series(1, 5000) n")
	// A sort that has spilled may have no rows left in memory, so each figure has a run of its own.
	for budget, figure := range map[string]string{"64MB": "memory_bytes", "256kB": "spill_bytes"} {
		answer := worker.inBackground("SET work_mem = '" + budget + "'; SELECT pg_sleep(600), v FROM (SELECT v FROM t ORDER BY v OFFSET 1) s")
		admin.await("5000 t", "SELECT rows_read, %s > 0 FROM pg_stat_activity WHERE pid = %d", figure, worker.PID())
		admin.want("t", "SELECT pg_cancel_backend(%d)", worker.PID())
		answer()
		admin.await("0 0", "SELECT memory_bytes, spill_bytes FROM pg_stat_activity WHERE pid = %d", worker.PID())
	}
}

func TestStatements(t *testing.T) {
	t.Parallel()
	address := start(t, session.Config{})
	admin := connect(t, address)
	admin.want("", "CREATE EXTENSION pg_stat_statements; CREATE EXTENSION IF NOT EXISTS pg_stat_statements; CREATE USER ann PASSWORD 'p'")
	admin.want("0A000 ...", "CREATE EXTENSION hstore")
	ann := connect(t, as(address, "ann"))
	ann.ask("SELECT 'a' AS one FROM generate_series(1, 2); select 'b''' as ONE /* again */ from generate_series(-1, 1)")
	ann.ask("SELECT 1 / 0 AS failed")
	ann.ask("PREPARE p AS SELECT $1::int + 7 AS two; EXECUTE p(1); EXECUTE p(2)")
	for range 3 {
		ann.ExecParams(t.Context(), "SELECT $1::int AS three", [][]byte{[]byte("1")}, nil, nil, nil).Read()
	}
	const ofAnn = "SELECT query, calls, rows FROM pg_stat_statements WHERE userid = 'ann'::regrole ORDER BY 1"
	ann.want("PREPARE p AS SELECT $1::int + $2 AS two 2 2\nSELECT $1 AS one FROM generate_series($2, $3) 2 5\nSELECT $1::int AS three 3 3", ofAnn)
	ann.want("<insufficient privilege> t", "SELECT DISTINCT query, queryid IS NULL FROM pg_stat_statements WHERE userid = 10")
	ann.want("42501 ...", "SELECT pg_stat_statements_reset()")

	admin.ask("SELECT pg_sleep(0.01); SELECT pg_sleep(0.03)")
	admin.want("2 t t t t", `SELECT calls, min_exec_time >= 10 AND max_exec_time >= 30, abs(total_exec_time - min_exec_time - max_exec_time) < 1e-6,
		abs(2 * mean_exec_time - total_exec_time) < 1e-6, abs(2 * stddev_exec_time - max_exec_time + min_exec_time) < 1e-6
		FROM pg_stat_statements WHERE query = 'SELECT pg_sleep($1)'`)
	admin.want("3", "SELECT count(*) FROM pg_stat_statements WHERE userid = 10 AND query ~ '^CREATE'")
	admin.want("", "SELECT pg_stat_statements_reset('ann'::regrole, 0, 0); "+ofAnn)
	admin.want("SELECT pg_stat_statements_reset()", "SELECT pg_stat_statements_reset(); SELECT query FROM pg_stat_statements")

	var many strings.Builder
	for i := range 2 * usage.MaxStatements {
		fmt.Fprintf(&many, "SELECT 1 AS c%d; SELECT 1 AS popular;", i)
	}
	admin.ask("%s", many.String())
	admin.want(fmt.Sprint(usage.MaxStatements, 2*usage.MaxStatements), "SELECT count(*), max(calls) FROM pg_stat_statements")
}

func TestNoPasswordIsShown(t *testing.T) {
	t.Parallel()
	address := start(t, session.Config{})
	admin, other := connect(t, address), connect(t, address)
	for _, sql := range []string{
		"CREATE USER ann PASSWORD 'hunter2'", "ALTER USER ann PASSWORD $x$hunter2$x$", "ALTER USER ann PASWORD 'hunter2'",
		"ALTER USER ann PASSWORD 'hunter2" + strings.Repeat("é", usage.MaxText) + "'", "ALTER USER ann PASSWORD 'hunter2\xff'",
	} {
		other.ask("%s", sql)
		admin.want("t f", "SELECT query ~ 'USER', query ~ 'hunter' FROM pg_stat_activity WHERE pid = %d", other.PID())
	}
	admin.want("2 0", "SELECT count(*), count(*) FILTER (WHERE query ~ 'hunter') FROM pg_stat_statements WHERE query ~ 'USER ann'")
}
