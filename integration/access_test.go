package integration

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	accessMethod = regexp.MustCompile(`Get|Index Lookup|(Range|Skip|Full|Index Only) Scan`)
	rowsRead     = regexp.MustCompile(`rows read=(\d+)`)
)

// wantAccess checks how a query of one table is served, that at most so many rows
// reach the gateway, and that its rows are the same with pushdown off. It returns them, sorted.
func (c *client) wantAccess(sql, method string, mostRead int) []string {
	c.t.Helper()
	plan := strings.Join(c.run("EXPLAIN ANALYZE "+sql), "\n")
	counted := rowsRead.FindStringSubmatch(plan)
	if counted == nil {
		c.t.Fatalf("%s counts no rows:\n%s", sql, plan)
	}
	if read, _ := strconv.Atoi(counted[1]); accessMethod.FindString(plan) != method || read > mostRead {
		c.t.Errorf("%s: want a %s that reads at most %d rows:\n%s", sql, method, mostRead, plan)
	}
	rows := slices.Sorted(slices.Values(c.run(sql)))
	c.run("SET pghbase.pushdown = off")
	defer c.run("RESET pghbase.pushdown")
	if off := slices.Sorted(slices.Values(c.run(sql))); !slices.Equal(rows, off) {
		c.t.Errorf("%s gives %d rows, and with pushdown off %d that differ", sql, len(rows), len(off))
	}
	return rows
}

// wantRows is wantAccess for a query that should give n rows, and read at most spare more.
func (c *client) wantRows(sql, method string, n, spare int) {
	c.t.Helper()
	if got := len(c.wantAccess(sql, method, n+spare)); got != n {
		c.t.Errorf("%s gives %d rows, want %d", sql, got, n)
	}
}
