package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"pghbase/internal/testenv"
)

var binary string

// patience is how long a process may live.
var patience = 2 * time.Minute

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "pghbase-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "pghbase")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

func command(t testing.TB, env []string, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "PGHBASE_LISTEN=127.0.0.1:0"}, env...)
	cmd.Dir = t.TempDir()
	return cmd
}

// server is the binary, serving.
type server struct {
	t   testing.TB
	cmd *exec.Cmd
	// printed is its output up to the psql line.
	printed, psqlLine string
	// output has the rest, and the log.
	output *bufio.Scanner
}

func start(t testing.TB, env []string, args ...string) *server {
	t.Helper()
	s := &server{t: t, cmd: command(t, env, binary, args...)}
	output, _ := s.cmd.StdoutPipe()
	s.cmd.Stderr = s.cmd.Stdout
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if s.printed += lines.Text() + "\n"; strings.HasPrefix(lines.Text(), "  psql ") {
			s.psqlLine, s.output = lines.Text(), lines
			return s
		}
	}
	t.Fatalf("%v after:\n%s", s.cmd.Wait(), s.printed)
	return nil
}

func (s *server) stop(signal syscall.Signal) {
	s.t.Helper()
	_ = s.cmd.Process.Signal(signal)
	if err := s.cmd.Wait(); err != nil {
		s.t.Errorf("after %v: %v", signal, err)
	}
}

// psql pastes the printed line into a shell.
func (s *server) psql(script string, env ...string) *exec.Cmd {
	psql := command(s.t, env, "sh", "-c", "exec"+s.psqlLine+" --no-psqlrc --no-password --no-align --tuples-only")
	psql.Stdin = strings.NewReader(script)
	return psql
}

func (s *server) expect(script, want string, env ...string) {
	s.t.Helper()
	if got, err := s.psql(script, env...).CombinedOutput(); string(got) != want {
		s.t.Errorf("psql printed (%v)\n%s\nwant\n%s", err, got, want)
	}
}

func TestDemo(t *testing.T) {
	temporary := t.TempDir()
	s := start(t, []string{"TMPDIR=" + temporary}, "demo")
	for _, want := range []string{`UPSERT INTO demo.usage`, `2013-10-01 +\d+ +120000 +\d+\.\d\d\n`, `2013-11-01 +\d+ +120000 +\d+\.\d\d\n`} {
		if !regexp.MustCompile(want).MatchString(s.printed) {
			t.Errorf("no %s in:\n%s", want, s.printed)
		}
	}
	s.expect(`SELECT sum(gets + heads + puts + posts) FROM demo.usage;`, "240000\n")
	s.stop(syscall.SIGINT)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDemoRunsTwice(t *testing.T) {
	for name, store := range map[string][]string{
		"embedded": {"--data", t.TempDir()},
		"HBase":    {"--hbase", testenv.HBase(t), "--namespace", testenv.Namespace(t)},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 {
				files := t.TempDir()
				s := start(t, nil, append([]string{"demo", "--files", files}, store...)...)
				logs, err := os.ReadFile(filepath.Join(files, "pghbase-demo/logs/2013-11-EU.tsv"))
				if err != nil {
					t.Fatal(err)
				}
				s.expect(`SELECT sum(gets + heads + puts + posts) FROM demo.usage;
					SELECT count(*) FROM demo.logs WHERE region = 'EU' AND method = 'PUT' AND at >= '2013-11-01';`,
					fmt.Sprintf("240000\n%d\n", bytes.Count(logs, []byte("\tPUT\t"))))
				s.stop(syscall.SIGTERM)
			}
		})
	}
}

func TestServePrintsThePasswordOnce(t *testing.T) {
	env := []string{"PGHBASE_DATA=" + t.TempDir()}
	s := start(t, env, "serve")
	password := regexp.MustCompile(`password of user pghbase is (\S+)`).FindStringSubmatch(s.printed)
	if password == nil {
		t.Fatalf("no password in:\n%s", s.printed)
	}
	s.expect("CREATE SCHEMA kept;", "CREATE SCHEMA\n", "PGPASSWORD="+password[1])
	s.stop(syscall.SIGTERM)

	s = start(t, env, "serve")
	if strings.Contains(s.printed, password[1]) {
		t.Errorf("printed again:\n%s", s.printed)
	}
	s.expect("DROP SCHEMA kept;", "DROP SCHEMA\n", "PGPASSWORD="+password[1])
	s.stop(syscall.SIGINT)
}

func TestPsql(t *testing.T) {
	s := start(t, []string{"PGHBASE_PASSWORD=given"}, "serve")
	defer s.stop(syscall.SIGTERM)
	if strings.Contains(s.printed, "given") {
		t.Errorf("the password was printed:\n%s", s.printed)
	}
	s.expect(`CREATE FOREIGN TABLE t (k int PRIMARY KEY, v text) SERVER hbase OPTIONS (table 't', family 'f', create 'true');
\copy t from stdin csv
1,"é, a"
2,b
\.
\copy (SELECT * FROM t ORDER BY k) to stdout
SELECT 'é', missing FROM t;
\set ON_ERROR_ROLLBACK on
BEGIN; DELETE FROM t WHERE k = 1; SELECT 1 / 0; COMMIT;
SELECT k FROM t;
\echo :SERVER_VERSION_NUM
`, `CREATE FOREIGN TABLE
COPY 2
1	é, a
2	b
ERROR:  column "missing" does not exist
LINE 1: SELECT 'é', missing FROM t;
                    ^
BEGIN
DELETE 1
ERROR:  division by zero
COMMIT
2
150000
`, "PGPASSWORD=given")

	// COMMIT's warning shows that the message is being run.
	psql := s.psql(`COMMIT \; SELECT count(*) FROM generate_series(1, 9000000000000);`, "PGPASSWORD=given")
	pipe, _ := psql.StderrPipe()
	if err := psql.Start(); err != nil {
		t.Fatal(err)
	}
	messages := bufio.NewReader(pipe)
	_, _ = messages.ReadString('\n')
	_ = psql.Process.Signal(os.Interrupt)
	// psql waits for the server to end the query, which by itself would take hours.
	rest, _ := io.ReadAll(messages)
	if err := psql.Wait(); !psql.ProcessState.Exited() || !bytes.Contains(rest, []byte("Cancel request sent")) {
		t.Errorf("after Ctrl-C: %v, %s", err, rest)
	}
}

func TestBadStarts(t *testing.T) {
	// A port that takes connections and never answers.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	address := silent.Addr().String()
	for _, c := range []struct{ args, want string }{
		{"serve --hbase " + address, address},
		{"serve --listen " + address, "address already in use"},
		{"serve --hbase " + address + " --data d", "can't be used together"},
		{"serve --monitor " + address, "address already in use"},
		{"serve --memory 0", "must be above 0"},
		{"demo --files missing", "missing"},
		{"serve --hbase-conf .", "hbase-site.xml"},
	} {
		output, err := command(t, nil, binary, strings.Fields(c.args)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), c.want) {
			t.Errorf("%s: %v, after printing %s", c.args, err, output)
		}
	}
}
