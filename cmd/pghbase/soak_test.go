package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

var (
	soakTime    = flag.Duration("soak", 10*time.Minute, "how long BenchmarkSoak lasts")
	soakClients = flag.Int("clients", 200, "how many clients it has")
)

const (
	soakKeys    = 5000
	soakSamples = 30
)

// soakWork has # for a random key, which is in the text unless there is $1. Nothing makes the data grow.
var soakWork = []struct {
	weight    int
	sql, code string
}{
	{30, "SELECT * FROM owned WHERE k = $1", ""},
	{15, "SELECT v AS c# FROM mapped WHERE k = #", ""},
	{10, "SELECT * FROM owned WHERE k >= $1 ORDER BY k LIMIT 20", ""},
	{10, "SELECT count(*) FROM owned WHERE n = $1", ""},
	{10, "UPDATE owned SET n = (n + 1) % 1000 WHERE k = $1", ""},
	{10, "UPSERT INTO mapped VALUES (#, md5(random()::text))", ""},
	{3, "BEGIN; UPDATE owned SET v = '' WHERE k = #; ROLLBACK", ""},
	{3, "SELECT count(*) FROM owned JOIN mapped USING (k) WHERE k BETWEEN # AND # + 100", ""},
	{3, "SELECT 1 / (k - k) FROM owned WHERE k = #", "22012"},
	{2, "BEGIN; DECLARE c CURSOR FOR TABLE owned; FETCH 5 c; COMMIT", ""},
	{1, "SET LOCAL work_mem = 64; SELECT count(*) FROM (SELECT DISTINCT v FROM mapped) s", ""},
	{1, "SET LOCAL statement_timeout = 20; SELECT pg_sleep(600) FROM owned", "57014"},
	{1, "SELECT count(*) FROM pg_stat_activity", ""},
}

// soakSession does some hundreds of things, and then hangs up in the midst of a transaction.
func soakSession(ctx context.Context, url string, end time.Time, random *rand.Rand) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for left := random.IntN(500); left > 0 && time.Now().Before(end); {
		work, key := soakWork[random.IntN(len(soakWork))], 1+random.IntN(soakKeys)
		if random.IntN(soakWork[0].weight) >= work.weight {
			continue
		}
		var args []any
		if left--; strings.Contains(work.sql, "$1") {
			args = []any{key}
		}
		if _, err := conn.Exec(ctx, strings.ReplaceAll(work.sql, "#", strconv.Itoa(key)), args...); gatewaytest.Code(err) != work.code {
			return fmt.Errorf("%s: got %q, want %q", work.sql, fmt.Sprint(err), work.code)
		}
	}
	_, err = conn.Exec(ctx, "BEGIN; DECLARE c CURSOR FOR TABLE mapped; FETCH c")
	return err
}

// BenchmarkSoak fails unless a busy gateway on HBase stays the same size. It is what `make soak` runs.
func BenchmarkSoak(b *testing.B) {
	patience += *soakTime + 10*time.Minute
	namespace := testenv.Namespace(b)
	s := startMonitored(b, "--hbase", testenv.HBase(b), "--namespace", namespace, "--log-level", "error")
	defer s.stop(syscall.SIGTERM)
	expectCode(b, testenv.Connect(b, s.url()), "", fmt.Sprintf(`CREATE TABLE owned (k int PRIMARY KEY, n int, v text); CREATE INDEX ON owned (n);
		CREATE FOREIGN TABLE mapped (k int PRIMARY KEY, v text) SERVER hbase OPTIONS (table '%s_data:t', family 'f', create 'true');
		INSERT INTO owned SELECT k, k %% 1000, md5(k::text) FROM generate_series(1, %d) k; INSERT INTO mapped SELECT k, v FROM owned`, namespace, soakKeys))
	before, began := s.metrics(), time.Now()
	clients, ctx := errgroup.WithContext(b.Context())
	for i := range *soakClients {
		clients.Go(func() (err error) {
			for random, end := rand.New(rand.NewPCG(1, uint64(i))), began.Add(*soakTime); err == nil && time.Now().Before(end); {
				err = soakSession(ctx, s.url(), end, random)
			}
			return err
		})
	}
	var samples []map[string]float64
	fmt.Println("    time  statements  resident MB  heap MB  goroutines  files")
	for i := 1; i <= soakSamples && ctx.Err() == nil; i++ {
		time.Sleep(time.Until(began.Add(*soakTime * time.Duration(i) / (soakSamples + 1))))
		m := s.metrics()
		samples = append(samples, m)
		fmt.Printf("%8v %11.0f %12.0f %8.0f %11.0f %6.0f\n", time.Since(began).Round(time.Second), m["pghbase_statement_duration_seconds_count"],
			m["process_resident_memory_bytes"]/1e6, m["go_memstats_heap_alloc_bytes"]/1e6, m["go_goroutines"], m["process_open_fds"])
	}
	if err := clients.Wait(); err != nil {
		b.Fatal(err)
	}
	// The first third is for caches and pools to fill.
	for name, slack := range map[string]float64{"process_resident_memory_bytes": 8e6, "go_goroutines": 10, "process_open_fds": 10} {
		middle, last := medianOf(name, samples[soakSamples/3:2*soakSamples/3]), medianOf(name, samples[2*soakSamples/3:])
		if last > 1.1*middle+slack {
			b.Errorf("%s grew from %.0f to %.0f", name, middle, last)
		}
	}
	s.await("memory, temporary files and goroutines to be given back", func() bool {
		m := s.metrics()
		return m["pghbase_memory_bytes"] == 0 && m["pghbase_spill_bytes"] == 0 && m["go_goroutines"] <= before["go_goroutines"]+5
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(s.metrics()["pghbase_statement_duration_seconds_count"]/soakTime.Seconds(), "statements/s")
}

func medianOf(name string, samples []map[string]float64) float64 {
	var values []float64
	for _, m := range samples {
		values = append(values, m[name])
	}
	slices.Sort(values)
	return values[len(values)/2]
}
