package tpch

import (
	"strings"
	"testing"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/store/hbase/hbasetest"
	"pghbase/internal/testenv"
)

func TestAnswersArePostgreSQLs(t *testing.T) {
	t.Chdir("../..")
	data, err := Generate(t.Context(), t.TempDir(), 0.02)
	if err != nil {
		t.Fatal(err)
	}
	cluster := hbasetest.Open(t)
	ours, err := OpenGateway(t.Context(), gatewaytest.Start(t, gateway.Config{Store: cluster}).URL(), data)
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	theirs, err := OpenPostgres(t.Context(), testenv.PostgresDatabase(t), data)
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	var table strings.Builder
	if err := Compare(t.Context(), &table, ours, theirs, nil); err != nil {
		t.Fatal(err)
	}
	t.Log("\n" + table.String())

	if err := theirs.run(t.Context(), "UPDATE lineitem SET l_tax = 0 WHERE l_orderkey = 1"); err != nil {
		t.Fatal(err)
	}
	if err := Compare(t.Context(), &table, ours, theirs, []int{1}); err == nil {
		t.Error("a different answer went unnoticed")
	}
}
