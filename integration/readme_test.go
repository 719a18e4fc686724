package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheReadmesExampleBillsTwoMonths(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(string(readme), "```sql\n")
	script, _, _ = strings.Cut(script, "```")

	const customer = "240750e7-73c3-4d95-96d0-9026cd0dd868"
	calls := func(n int, day, method string) string {
		return strings.Repeat(day+" 23:59:59\t"+customer+"\tEU\tphotos\t"+method+"\ta.gif\n", n)
	}
	log := calls(200, "2013-10-31", "GET") + calls(50, "2013-10-01", "HEAD") + calls(10, "2013-10-02", "PUT") +
		calls(100, "2013-11-30", "POST") + calls(7, "2013-12-01", "GET")
	s := onHBase(t)
	folder := filepath.Join(s.Files, "logs")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "eu.tsv"), []byte(log), 0o644); err != nil {
		t.Fatal(err)
	}
	s.connect(t).want(strings.Replace(script, "table 'usage'", "table '"+s.data+":usage'", 1),
		customer+"|2013-10-01|1.50", customer+"|2013-11-01|4.50")
}
