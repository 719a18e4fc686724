package sqltext

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var normalised = map[string]string{
	"SELECT 1, 2.5e-3, .5, -4, a-1, (b)-2 FROM t1":                    "SELECT $1, $2, $3, $4, a-$5, (b)-$6 FROM t1",
	`SELECT 'a''b', E'\'', '\', x'1F', U&'é', $$'$$, $q$ $$ $q$ AS e`: "SELECT $1, $2, $3, $4, $5, $6, $7 AS e",
	"SELECT E'a'\n'\\'b' || $2, \"it's 1\", a$1":                      `SELECT $3 || $2, "it's 1", a$1`,
	"SELECT /* 'a /* b */ 1 */ 2 -- it's\n, 3":                        "SELECT /* 'a /* b */ 1 */ $1 -- it's\n, $2",
	"SELECT a, f(b, 1) GROUP BY 1, f(b, 1) ORDER BY 2, 1 LIMIT 5":     "SELECT a, f(b, $1) GROUP BY 1, f(b, $2) ORDER BY 2, 1 LIMIT $3",
	"SELECT rank() OVER (ORDER BY a), f(a, 1), 2":                     "SELECT rank() OVER (ORDER BY a), f(a, $1), $2",
}

func TestConstantsBecomeParameters(t *testing.T) {
	for sql, want := range normalised {
		if got := ShapeOf(sql).Text(sql, 1000); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestWhatSharesAShape(t *testing.T) {
	seen := map[int64]string{}
	for _, alike := range [][]string{
		{"SELECT a FROM t WHERE k = 1", "select A\nfrom T /* x */ where k=-20", "SELECT a FROM t WHERE k = 'one'"},
		{`SELECT "a" FROM t`}, {`SELECT "A" FROM t`}, {"SELECT a b"}, {"SELECT ab"}, {"SELECT $1"}, {"SELECT $2"},
		{"TABLE t ORDER BY 1 LIMIT 1", "TABLE t ORDER BY 1 LIMIT 2"}, {"TABLE t ORDER BY 2 LIMIT 1"},
	} {
		id := ShapeOf(alike[0]).ID
		if seen[id] != "" {
			t.Errorf("%s has the shape of %s", alike[0], seen[id])
		}
		seen[id] = alike[0]
		for _, sql := range alike {
			if ShapeOf(sql).ID != id {
				t.Errorf("%s has not the shape of %s", sql, alike[0])
			}
		}
	}
}

func FuzzShape(f *testing.F) {
	for sql := range normalised {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if got := ShapeOf(sql).Text(sql, 40); len(got) > 40 || !utf8.ValidString(got) || Tokens(sql) > len(sql) {
			t.Errorf("%q became %q, and has %d tokens", sql, got, Tokens(sql))
		}
		quoted := "SELECT '" + strings.ReplaceAll(sql, "'", "''") + "' AS a"
		if got := ShapeOf(quoted).Text(quoted, 40); got != "SELECT $1 AS a" {
			t.Errorf("%q became %q", quoted, got)
		}
	})
}
