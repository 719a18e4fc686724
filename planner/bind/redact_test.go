package bind

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT password, 'role' FROM users":                        "",
		"ALTER ROLE a SET work_mem = '8MB'":                         "",
		"CREATE TABLE t (role text DEFAULT 'x')":                    "",
		"CREATE USER a PASSWORD 's;''s' LOGIN; SELECT 'x'":          "CREATE USER a PASSWORD '***'; SELECT 'x'",
		"alter/**/role a password /* */ $x$s$x$; alter user b 's';": "alter/**/role a password /* */ '***'; alter user b '***';",
		"ALTER USER a PASSWORD E'\\'s'\n's'":                        "ALTER USER a PASSWORD '***'",
		"ALTER USER a PASSWORD U&'s'":                               "ALTER USER a PASSWORD '***'",
		"CREATE USER a IDENTIFIED BY s":                             "CREATE USER a IDENTIFIED '***'",
		"ALTER USER a SET PASSWORD = 's'":                           "ALTER USER a SET PASSWORD '***'",
		"CRAETE USER a PASSWORD 's'":                                "CRAETE USER a PASSWORD '***'",
		"SELECT 1; CREATE USER a PASSWORD 's":                       "SELECT 1; CREATE USER '***'",
	} {
		if want == "" {
			want = sql
		}
		if got := Redact(sql); got != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("SELECT 1", "it's;")
	f.Fuzz(func(t *testing.T, before, password string) {
		const marker = "hunter2"
		sql := before + ";ALTER ROLE a PASSWORD '" + strings.ReplaceAll(password, "'", "''") + marker + "'"
		shown := Redact(sql)
		parsed, err := Parse(sql)
		if err == nil && len(parsed) > 0 && parsed[len(parsed)-1].tree.GetAlterRoleStmt() != nil && !strings.Contains(before, marker) && strings.Contains(shown, marker) {
			t.Errorf("%q is shown as %q", sql, shown)
		}
	})
}
