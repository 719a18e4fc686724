package phoenix

import (
	"strings"
	"testing"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

func withoutPhoenix(t *testing.T) site {
	return site{T: t, conn: testenv.Connect(t, gatewaytest.Start(t, gateway.Config{Password: "test"}).URL())}
}

// TestDDLMakesTheSameTableAgain drops each table, and runs what pghbase_table_ddl had said of it.
func TestDDLMakesTheSameTableAgain(t *testing.T) {
	s := withoutPhoenix(t)
	s.run("CREATE SEQUENCE tickets; CREATE TABLE base (n int)")
	for _, c := range []struct{ object, definition, says string }{
		{"FOREIGN TABLE", `("order" text OPTIONS (encoding 'phoenix') NULL, n int OPTIONS (encoding 'ordered'), v text OPTIONS (cell 'f:it''s\', null '-') NOT NULL,
			PRIMARY KEY ("order", n)) SERVER hbase OPTIONS (table 't', family 'f', create 'true')`, `OPTIONS (cell 'f:it''s\', null '-') NOT NULL`},
		{"TABLE", `(id serial CONSTRAINT pk PRIMARY KEY, n bigint GENERATED ALWAYS AS IDENTITY (START 5), ticket int DEFAULT nextval('tickets') + 1,
			price numeric(6, 2) CHECK (price > 0), tags text[], UNIQUE (ticket, price)) WITH (salt_buckets = 4)`, "nextval('public.tickets') + 1"},
		{"VIEW", "(m) AS SELECT n + 1 FROM base", "(m) AS SELECT"},
		{"MATERIALIZED VIEW", "AS SELECT n FROM base", "FROM base"},
		{"SEQUENCE", "AS integer INCREMENT -2 CYCLE", "INCREMENT -2"},
	} {
		const show = `SELECT pghbase_table_ddl('"My Table"')`
		ddl := s.run("CREATE " + c.object + ` "My Table" ` + c.definition + "; " + show)
		s.wantPhrases(ddl, c.says)
		drop := "DROP " + c.object + ` "My Table"; `
		s.want(drop+strings.Join(ddl, "")+show, ddl...)
		s.run(drop + "SELECT")
	}
	s.run("CREATE VIEW v AS SELECT n FROM base; ALTER TABLE base RENAME TO moved")
	s.wantPhrases(s.run("SELECT pghbase_table_ddl('v')"), "FROM moved")
	s.wantError("SELECT pghbase_table_ddl('absent')", "42P01")
}

func TestImportRefusesWhatItCannotDo(t *testing.T) {
	s := withoutPhoenix(t)
	for sql, code := range map[string]string{
		"IMPORT FOREIGN SCHEMA a FROM SERVER phoenix INTO public":                 "HV00R",
		"IMPORT FOREIGN SCHEMA a FROM SERVER phoenix INTO absent":                 "3F000",
		"IMPORT FOREIGN SCHEMA a FROM SERVER phoenix INTO public OPTIONS (x 'y')": "HV00D",
		"IMPORT FOREIGN SCHEMA a FROM SERVER absent INTO public":                  "42704",
		"IMPORT FOREIGN SCHEMA a FROM SERVER files INTO public":                   "0A000",
		"SELECT * FROM pghbase_import_ddl('phoenix', 'a')":                        "HV00R",

		"CREATE FOREIGN TABLE t (k text NULL PRIMARY KEY) SERVER hbase OPTIONS (family 'f', create 'true')": "HV024",
	} {
		s.wantError(sql, code)
	}
}
