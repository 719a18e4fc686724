package pgwire_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/store"
	"pghbase/internal/store/hbase/hbasetest"
	"pghbase/internal/testenv"
)

// countingStore counts the requests for rows.
type countingStore struct {
	store.Store
	requests atomic.Int64
}

func (s *countingStore) Scan(ctx context.Context, scan store.Scan) store.Scanner {
	s.requests.Add(1)
	return s.Store.Scan(ctx, scan)
}

func (s *countingStore) Get(ctx context.Context, read store.Read, keys [][]byte) (*store.Block, error) {
	s.requests.Add(1)
	return s.Store.Get(ctx, read, keys)
}

func (s *countingStore) Write(ctx context.Context, table string, mutations []store.Mutation) ([]store.Outcome, error) {
	s.requests.Add(1)
	return s.Store.Write(ctx, table, mutations)
}

func (s *countingStore) Exchange(ctx context.Context, parts []store.Exchange) error {
	s.requests.Add(1)
	return s.Store.Exchange(ctx, parts)
}

func (s *countingStore) GetThenIncrement(ctx context.Context, read store.Read, row []byte, column store.Column, delta int64) (*store.Block, int64, error) {
	s.requests.Add(1)
	return s.Store.GetThenIncrement(ctx, read, row, column, delta)
}

// onHBase returns a client of a gateway that has an empty table of each kind.
func onHBase(t testing.TB) (*pgx.Conn, *countingStore) {
	s := hbasetest.Open(t)
	counted := &countingStore{Store: s}
	url := gatewaytest.Start(t, gateway.Config{Store: counted, ManualAnalyze: true}).URL()
	run(t, url, `CREATE TABLE owned (a int, k text, v text, PRIMARY KEY (a, k)); CREATE INDEX ON owned (v);
		CREATE FOREIGN TABLE mapped (a int, k text PRIMARY KEY, v text) SERVER hbase
		OPTIONS (table '`+testenv.Namespace(t)+`:t', family 'f', create 'true')`)
	return testenv.Connect(t, url), counted
}

// batchOf runs a statement with $1 an int and $2 a text, for n numbers from first on. Each run must count one row.
func batchOf(t testing.TB, sql string, first, n int) *pgx.Batch {
	batch := new(pgx.Batch)
	for i := first; i < first+n; i++ {
		batch.Queue(sql, i%7, fmt.Sprint("key", i)).Query(func(rows pgx.Rows) error {
			for rows.Next() {
				if got := string(rows.RawValues()[0]); got != fmt.Sprint("key", i) {
					t.Errorf("%s: run %d got %s", sql, i, got)
				}
			}
			if rows.Err() == nil && rows.CommandTag().RowsAffected() != 1 {
				t.Errorf("%s: run %d did %s", sql, i, rows.CommandTag())
			}
			return rows.Err()
		})
	}
	return batch
}

func TestABatchIsAFewRequests(t *testing.T) {
	conn, counted := onHBase(t)
	const statements, few = 1000, 40
	for _, table := range []string{"mapped", "owned"} {
		key := map[string]string{"mapped": "k", "owned": "a, k"}[table]
		for _, c := range []struct {
			first int
			sql   string
		}{
			{0, "INSERT INTO %s VALUES ($1, $2, $2)"},
			{statements, "INSERT INTO %s VALUES ($1, $2, $2) ON CONFLICT DO NOTHING RETURNING k"},
			{0, "UPSERT INTO %s VALUES ($1, $2, $2)"},
			{0, "INSERT INTO %s VALUES ($1, $2, $2) ON CONFLICT (" + key + ") DO UPDATE SET v = excluded.v"},
			{0, "SELECT v FROM %s WHERE a = $1 AND k = $2"},
			{0, "SELECT v FROM %s WHERE $1::bigint = a AND k = $2::varchar ORDER BY k"},
			{0, "SELECT k FROM %s WHERE a >= $1 AND " + map[string]string{"mapped": "k", "owned": "v"}[table] + " = $2 LIMIT 1"},
		} {
			sql, before := fmt.Sprintf(c.sql, table), counted.requests.Load()
			if err := conn.SendBatch(t.Context(), batchOf(t, sql, c.first, statements)).Close(); err != nil {
				t.Fatal(sql, err)
			}
			requests := counted.requests.Load() - before
			if t.Logf("%d requests for %s", requests, sql); requests > few {
				t.Fail()
			}
		}
	}
}

// pipelined has statements that are served together, some that are not, and many ways to fail.
var pipelined = []string{
	"INSERT INTO %s (k, u, v) VALUES ($1, $2, 'plain')",
	"INSERT INTO %s (k, u) VALUES ($1 + 1000, 1000 / ($2::int - 7)) RETURNING *",
	"INSERT INTO %s (k, u) VALUES ($1, $2) ON CONFLICT DO NOTHING",
	"INSERT INTO %s (k, u) VALUES ($1, $2) ON CONFLICT (k) DO NOTHING RETURNING n, 100 / (u - 9)",
	"INSERT INTO %s AS t (k, u) VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = t.v || '+', u = excluded.u RETURNING v, n",
	"UPSERT INTO %s (k, u, v) VALUES ($1, $2, 'upserted')",
	"SELECT * FROM %s WHERE k = $1 AND u <> $2",
	"SELECT count(*), $1::int FROM %s WHERE u = $2",
	"SELECT v FROM %s WHERE k = $1 AND 100 / (u - $2) <> 1",
	"DELETE FROM %s WHERE k IN ($1, $2)",
}

// A Flush after each Execute keeps the server from reading ahead, and changes no reply.
func TestAPipelineAnswersAsOneByOne(t *testing.T) {
	const tables = `CREATE SEQUENCE s;
		CREATE TABLE owned (k int PRIMARY KEY, u int UNIQUE CHECK (u <> 13), v text, n bigint DEFAULT nextval('s'));
		CREATE FOREIGN TABLE mapped (k int OPTIONS (encoding 'bytes') PRIMARY KEY, u int NOT NULL, v text, n bigint DEFAULT nextval('s'))
		SERVER hbase OPTIONS (table 't', family 'f', create 'true')`
	for seed := range uint64(6) {
		var answers [2][]string
		for i, after := range []string{"", "H"} {
			url := gatewaytest.Start(t, gateway.Config{ManualAnalyze: true}).URL()
			run(t, url, tables)
			answers[i] = converse(t, login(t, url), script(t, randomPipelines(rand.New(rand.NewPCG(seed, 0)), after)...))
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { compare(t, "one by one, it", answers[1], answers[0]) })
		if !slices.ContainsFunc(answers[0], func(line string) bool { return strings.HasPrefix(line, "ERROR 23505") }) {
			t.Errorf("seed %d met no duplicate", seed)
		}
	}
}

func randomPipelines(r *rand.Rand, after string) (lines []string) {
	for i, sql := range pipelined {
		for j, table := range []string{"owned", "mapped"} {
			lines = append(lines, fmt.Sprintf("P s%d|"+sql+"|23,23", 2*i+j, table))
		}
	}
	for round := range 60 {
		// A pipeline that fails may have drawn more numbers.
		lines = append(lines, "S", fmt.Sprintf("Q SELECT setval('s', %d)", 1000*round+1), "Q BEGIN")
		statement, values, mixed := 0, []int{20, 200, 2000}[r.IntN(3)], r.IntN(3) == 0
		for n := range 1 + r.IntN(40) {
			if n == 0 || mixed && r.IntN(3) == 0 {
				statement = r.IntN(2 * len(pipelined))
			}
			u := fmt.Sprint(r.IntN(values))
			if r.IntN(100) == 0 {
				u = []string{"NULL", "x"}[r.IntN(2)]
			}
			lines = append(lines, fmt.Sprintf("B |s%d|%d,%s", statement, r.IntN(values), u), fmt.Sprint("E |", r.IntN(2)), after)
		}
		lines = append(lines, "S", "Q COMMIT")
	}
	lines = append(lines, "Q SELECT * FROM owned ORDER BY k; SELECT * FROM mapped ORDER BY k")
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func TestAPipelineWaitsAndTimesOutAtTheRightRow(t *testing.T) {
	url := gatewaytest.Start(t, gateway.Config{}).URL()
	run(t, url, "CREATE TABLE o (k int PRIMARY KEY)")
	if _, err := testenv.Connect(t, url).Exec(t.Context(), "BEGIN; INSERT INTO o VALUES (3)"); err != nil {
		t.Fatal(err)
	}
	for setting, code := range map[string]string{"lock_timeout": "55P03", "statement_timeout": "57014"} {
		lines := []string{"Q SET " + setting + " = 500", "P |INSERT INTO o VALUES ($1)"}
		for k := 1; k < 6; k++ {
			lines = append(lines, fmt.Sprint("B ||", k), "E")
		}
		got := strings.Join(converse(t, login(t, url), script(t, append(lines, "S")...)), "\n")
		if strings.Count(got, "INSERT 0 1") != 2 || !strings.Contains(got, "ERROR "+code) {
			t.Errorf("with %s:\n%s", setting, got)
		}
	}
}

// BenchmarkBatch reports how many times faster 1,000 statements are as one batch than one by one.
func BenchmarkBatch(b *testing.B) {
	conn, counted := onHBase(b)
	const statements = 1000
	for _, table := range []string{"mapped", "owned"} {
		next := 0
		for _, kind := range [][2]string{{"insert", "INSERT INTO %s VALUES ($1, $2, $2)"}, {"lookup", "SELECT v FROM %s WHERE a = $1 AND k = $2"}} {
			b.Run(table+"/"+kind[0], func(b *testing.B) {
				send := func(size int) func() {
					return func() {
						for range statements / size {
							first := next
							if next += size; kind[0] == "lookup" {
								first %= statements
							}
							if err := conn.SendBatch(b.Context(), batchOf(b, fmt.Sprintf(kind[1], table), first, size)).Close(); err != nil {
								b.Fatal(err)
							}
						}
					}
				}
				var requests int64
				singly, together := race(b, send(1), func() {
					before := counted.requests.Load()
					send(statements)()
					requests += counted.requests.Load() - before
				})
				b.ReportMetric(together*1e3, "ms/batch")
				b.ReportMetric(singly/together, "times-faster")
				b.ReportMetric(float64(requests)/float64(b.N), "requests/batch")
			})
		}
	}
}
