// Package backup tests dumps by restoring them with psql.
package backup

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"pghbase/internal/dump"
	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/store/hbase/hbasetest"
	"pghbase/internal/testenv"
)

// site is a gateway, with a superuser's connection.
type site struct {
	*testing.T
	config gateway.Config
	url    string
	conn   *pgx.Conn
}

func start(t *testing.T, config gateway.Config) *site {
	t.Helper()
	config.Password, config.ManualAnalyze = "test", true
	url := gatewaytest.Start(t, config).URL()
	return &site{t, config, url, testenv.Connect(t, url)}
}

func onEmbedded(t *testing.T, files string) *site { return start(t, gateway.Config{Files: files}) }

func onHBase(t *testing.T, files string) *site {
	s := hbasetest.Open(t)
	return start(t, gateway.Config{Store: s, Namespace: testenv.Namespace(t), Files: files})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(text)
}

// run returns the rows of some statements, each with bars between its values.
func (s *site) run(sql string) (rows []string) {
	s.Helper()
	results, err := s.conn.PgConn().Exec(context.Background(), sql).ReadAll()
	if err != nil {
		s.Fatalf("%s: %v", sql, err)
	}
	for _, result := range results {
		for _, values := range result.Rows {
			for i := range values {
				if values[i] == nil {
					values[i] = []byte("∅")
				}
			}
			rows = append(rows, string(bytes.Join(values, []byte("|"))))
		}
	}
	return rows
}

func (s *site) want(sql string, rows ...string) {
	s.Helper()
	if got := s.run(sql); !slices.Equal(got, rows) {
		s.Errorf("%s:\n got %q\nwant %q", sql, got, rows)
	}
}

func (s *site) dumpTo(w io.Writer) error {
	_, err := dump.Write(s.Context(), s.conn.Config(), w)
	return err
}

func (s *site) dump() string {
	s.Helper()
	var script strings.Builder
	must(s.T, s.dumpTo(&script))
	return script.String()
}

// psql runs a script with settings that a dump must not be swayed by.
func (s *site) psql(script string) (complaints string, err error) {
	var stderr strings.Builder
	psql := exec.CommandContext(s.Context(), "psql", "-X", "-v", "t=1", "-v", "Odd=1", "-f", "-", s.url)
	psql.Env = []string{"PATH=" + os.Getenv("PATH"), "PGTZ=Asia/Tokyo", "PGOPTIONS=-c default_transaction_read_only=off"}
	psql.Stdin, psql.Stderr, psql.Dir = strings.NewReader(script), &stderr, s.TempDir()
	err = psql.Run()
	if made, _ := os.ReadDir(psql.Dir); len(made) > 0 {
		s.Errorf("psql took text for a command, and made %v", made)
	}
	return stderr.String(), err
}

func (s *site) restore(script string) {
	s.Helper()
	if complaints, err := s.psql(script); err != nil || complaints != "" {
		s.Fatalf("psql (%v): %s", err, complaints)
	}
}

// everything describes the database by its system catalogs, and lists the rows of all that has any.
func (s *site) everything() (facts []string) {
	s.Helper()
	for question := range strings.SplitSeq(strings.TrimSpace(read(s.T, "questions.sql")), ";\n") {
		answer := s.run(question)
		if len(answer) == 0 {
			s.Errorf("nothing to compare in %s", question)
		}
		facts = append(facts, answer...)
	}
	for _, name := range s.run("SELECT oid::regclass FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm', 'v') AND relispopulated AND relpersistence = 'p'") {
		for _, row := range s.run("SELECT * FROM " + name) {
			facts = append(facts, name+": "+row)
		}
	}
	return facts
}

// same compares two lists in any order.
func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	surplus := map[string]int{}
	for _, fact := range got {
		surplus[fact]++
	}
	for _, fact := range want {
		surplus[fact]--
	}
	for fact, n := range surplus {
		if n != 0 {
			t.Errorf("%s: %+d of %.600q", what, n, fact)
		}
	}
}

// interrupted calls a function before its first write, which is when a dump's buffer first fills.
type interrupted struct {
	strings.Builder
	by func()
}

func (w *interrupted) Write(b []byte) (int, error) {
	if w.Len() == 0 {
		w.by()
	}
	return w.Builder.Write(b)
}
