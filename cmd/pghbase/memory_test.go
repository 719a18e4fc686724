package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// peakMemory is the most that the server has had resident, in MB.
func (s *server) peakMemory() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	if err != nil {
		s.t.Fatal(err)
	}
	kB, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	return kB >> 10
}

// The rows come from a file, so that the process holds no store's cache. GOMEMLIMIT
// keeps garbage out of the measure, and cannot hide memory that is in use.
func TestTenTimesTheBudget(t *testing.T) {
	const budget, rows, rowBytes = 16, 800_000, 210
	const password = "PGPASSWORD=test"
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "rows.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	out := bufio.NewWriter(file)
	for i := range rows {
		n := i * 7919 % rows
		fmt.Fprintf(out, "%d\t%07d%s\n", n, n, strings.Repeat("x", rowBytes-7))
	}
	if err := out.Flush(); err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	s := start(t, []string{"GOMAXPROCS=2", "GOMEMLIMIT=48MiB", "PGHBASE_PASSWORD=test", "TMPDIR=" + t.TempDir()}, "serve", "--files", dir, "--manual-analyze")
	defer s.stop(syscall.SIGTERM)
	s.expect(`CREATE FOREIGN TABLE t (n int, s text) SERVER files OPTIONS (path 'rows.tsv', format 'tsv', header 'false');
		SELECT count(s) FROM t;`, "CREATE FOREIGN TABLE\n800000\n", password)
	scanning, set := s.peakMemory(), fmt.Sprintf("SET work_mem = '%dMB';", budget)
	for _, c := range [][2]string{
		{"SELECT count(*), sum(n) FROM (SELECT s, max(n) n FROM t GROUP BY s) g;", "800000|319999600000"},
		{"SELECT count(*) FROM (SELECT n, row_number() OVER (ORDER BY s) FROM t) w WHERE row_number = n + 1;", "800000"},
		{"SELECT count(*), sum(a.n - b.n) FROM t a JOIN t b USING (s);", "800000|0"},
	} {
		s.expect(set+c[0], "SET\n"+c[1]+"\n", password)
		grown := s.peakMemory() - scanning
		if t.Logf("%d MB above a scan's %d MB after %s", grown, scanning, c[0]); grown > 4*budget {
			t.Errorf("that is far beyond %d MB", budget)
		}
	}
	s.expect(set+"\\set VERBOSITY sqlstate\nSELECT length(string_agg(s, '')) FROM t;\nSELECT count(*) FROM t;", "SET\nERROR:  53200\n800000\n", password)
}
