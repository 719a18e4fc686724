package access

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
)

func TestLogins(t *testing.T) {
	g := gatewaytest.Start(t, gateway.Config{})
	admin := connect(t, g.URL())
	admin.run(`CREATE USER ann PASSWORD 'pä''ß'; CREATE ROLE crew PASSWORD 'p'; CREATE USER bare;
		CREATE USER late PASSWORD 'p' VALID UNTIL '2020-01-01'; CREATE USER one PASSWORD 'p' CONNECTION LIMIT 1`)
	for _, c := range []struct{ user, password, code string }{
		{"ann", "pä'ß", ""}, {"ann", "other", "28P01"}, {"crew", "p", "28000"}, {"crew", "other", "28P01"}, {"bare", "p", "28P01"},
		{"late", "p", "28P01"}, {"pg_read_all_data", "p", "28P01"}, {"one", "p", ""}, {"one", "p", "53300"},
	} {
		wantLogin(t, urlOf(g, c.user, c.password), c.code)
	}

	admin.run("ALTER USER late VALID UNTIL 'infinity'; ALTER USER late RENAME TO early")
	early := urlOf(g, "early", "p")
	connect(t, early).denied("SET SESSION AUTHORIZATION pghbase", "SET ROLE pghbase")
	wantLogin(t, early+"?role=pghbase", "42501")
	wantLogin(t, early+"?session_authorization=pghbase", "42501")
	admin.run("REVOKE CONNECT ON DATABASE pghbase FROM PUBLIC")
	wantLogin(t, early, "42501")

	admin.fails("ALTER ROLE pghbase NOSUPERUSER", "0A000")
	admin.fails("CREATE USER x PASSWORD 'md5"+strings.Repeat("0", 32)+"'", "0A000")
	admin.fails("CREATE USER x CREATEDB", "0A000")
}

func TestARoleHasItsOwnSettings(t *testing.T) {
	g := gatewaytest.Start(t, gateway.Config{})
	admin, url := connect(t, g.URL()), urlOf(g, "dash", "p")
	admin.run(`CREATE USER dash PASSWORD 'p'; CREATE ROLE crew ROLE dash;
		ALTER ROLE dash SET statement_timeout = 200; ALTER ROLE dash SET search_path = a, "B"; ALTER ROLE dash SET role = crew`)
	dash := connect(t, url)
	dash.fails("SELECT pg_sleep(60)", "57014")
	dash.want("SET statement_timeout = 0; RESET ALL; SHOW statement_timeout", "200ms")
	dash.want("SELECT current_user, current_setting('search_path')", `crew a, "B"`)
	connect(t, url+"?statement_timeout=5s").want("SHOW statement_timeout", "5s")

	admin.run("ALTER ROLE dash RESET statement_timeout; DROP ROLE crew")
	connect(t, url).want("SELECT current_user, current_setting('statement_timeout')", "dash 0")
}

func psql(t *testing.T, url, input string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), "psql", append([]string{"-XAt", url}, args...)...)
	// Without a terminal, psql asks for passwords on its standard input.
	command.Stdin, command.SysProcAttr = strings.NewReader(input), &syscall.SysProcAttr{Setsid: true}
	command.Env = append(os.Environ(), "HOME="+t.TempDir())
	out, err := command.CombinedOutput()
	return string(bytes.TrimSpace(out)), err
}

func TestPsqlChangesAPassword(t *testing.T) {
	g := gatewaytest.Start(t, gateway.Config{})
	connect(t, g.URL()).run("CREATE USER ann PASSWORD 'old'")
	if out, err := psql(t, urlOf(g, "ann", "old"), "new\nnew\n", "-c", `\password`); err != nil {
		t.Fatal(out)
	}
	wantLogin(t, urlOf(g, "ann", "old"), "28P01")
	wantLogin(t, urlOf(g, "ann", "new"), "")
}

func TestPasswordsAreNotShown(t *testing.T) {
	g := gatewaytest.Start(t, gateway.Config{})
	admin := connect(t, g.URL())
	admin.run("CREATE USER ann PASSWORD 'p' IN ROLE pg_read_all_data")
	connect(t, urlOf(g, "ann", "p")).denied("TABLE pg_authid", "TABLE pg_shadow")
	if _, err := admin.Prepare(t.Context(), "s", "ALTER USER ann PASSWORD 'hunter2'", nil); err != nil {
		t.Fatal(err)
	}
	admin.want("SELECT statement FROM pg_prepared_statements", "ALTER USER ann PASSWORD '***'")
}

func TestErrorsKeepPasswordsToThemselves(t *testing.T) {
	admin := connect(t, gatewaytest.Start(t, gateway.Config{}).URL())
	for _, sql := range []string{
		"CREATE USER a PASSWORD 'hunter2", "CREATE USER a PASSWORD hunter2", `ALTER USER a PASSWORD "hunter2"`,
		"CREATE USER a 'hunter2'", "CREATE USER a PASSWORD 'it' 'hunter2'", "ALTER USER a PASSWORD 'it'hunter2''", "CREATE USER a PASSWORD 'it' hunter2",
	} {
		if said := admin.fails(sql, "42601"); strings.Contains(said, "hunter2") {
			t.Errorf("%s: %s", sql, said)
		}
	}
}
