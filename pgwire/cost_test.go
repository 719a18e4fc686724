package pgwire_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// roundTrip returns a function that sends messages and reads up to ReadyForQuery.
// It allocates nothing, so what is counted around it is the server's.
func roundTrip(t testing.TB, conn net.Conn, lines ...string) func() {
	sent, reply, ready := script(t, lines...), make([]byte, 64<<10), []byte("Z\x00\x00\x00\x05I")
	return func() {
		_, _ = conn.Write(sent)
		for end := 0; !bytes.HasSuffix(reply[:end], ready); {
			end = copy(reply, reply[max(0, end-len(ready)):end])
			n, err := conn.Read(reply[end:])
			if end += n; err != nil || bytes.Contains(reply[:end], []byte("SERROR")) {
				t.Fatalf("%v: %q", err, reply[:end])
			}
		}
	}
}

func TestRowsAreNotAllocated(t *testing.T) {
	conn := login(t, gatewaytest.Start(t, gateway.Config{}).URL())
	allocations := func(rows int) float64 {
		return testing.AllocsPerRun(3, roundTrip(t, conn, fmt.Sprintf("Q SELECT n, 'text' FROM generate_series(1, %d) n", rows)))
	}
	if few, many := allocations(10_000), allocations(110_000); many > few+500 {
		t.Errorf("%v allocations for 10,000 rows, but %v for 110,000", few, many)
	}
}

func heldBytes() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc + m.StackInuse)
}

func TestIdleConnectionsAreSmall(t *testing.T) {
	g := gatewaytest.Start(t, gateway.Config{})
	const connections = 50
	large := fmt.Sprintf("Q SELECT '%0200000d'", 0)
	roundTrip(t, login(t, g.URL()), large)()
	before := heldBytes()
	for range connections {
		roundTrip(t, login(t, g.URL()), large)()
	}
	each := (heldBytes() - before) / connections
	if t.Logf("an idle connection holds %d bytes", each); each > 64<<10 {
		t.Fail()
	}
}

// race runs two pieces of work by turns, so that both meet the same load, and returns their mean times in seconds.
func race(b *testing.B, first, second func()) (float64, float64) {
	var spent [2]time.Duration
	for b.Loop() {
		for i, work := range []func(){first, second} {
			start := time.Now()
			work()
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(0, "ns/op")
	return spent[0].Seconds() / float64(b.N), spent[1].Seconds() / float64(b.N)
}

// spawn builds the command and starts it, on an embedded store.
func spawn(b *testing.B, sslmode string) (url string, pid int) {
	dir := b.TempDir()
	if output, err := exec.Command("go", "build", "-o", dir, "pghbase/cmd/pghbase").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	command := exec.CommandContext(b.Context(), filepath.Join(dir, "pghbase"), "serve", "--listen", "127.0.0.1:0", "--data", filepath.Join(dir, "data"))
	command.Env, command.Stderr = []string{"PGHBASE_PASSWORD=secret", "PGHBASE_LOG_LEVEL=warn"}, os.Stderr
	if sslmode != "disable" {
		command.Args = append(command.Args, "--tls-always")
	}
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = command.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text()); address != "" {
			return "postgres://pghbase:secret@" + address + "/pghbase?sslmode=" + sslmode, command.Process.Pid
		}
	}
	b.Fatal("the gateway did not start")
	return "", 0
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds()
}

// cpuTicks is the time that a process on this machine has spent, in itself and in the kernel.
func cpuTicks(b *testing.B, pid int) float64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		b.Fatal(err)
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')'):]))
	user, _ := strconv.ParseFloat(fields[12], 64)
	kernel, _ := strconv.ParseFloat(fields[13], 64)
	return user + kernel
}

// BenchmarkPreparedSelect has each server in a process of its own.
func BenchmarkPreparedSelect(b *testing.B) {
	const trips = 500
	var times [2][]time.Duration
	selects := func(server int, conn net.Conn) func() {
		_ = conn.SetDeadline(time.Time{})
		roundTrip(b, conn, "P s|SELECT $1::int", "S")()
		once := roundTrip(b, conn, "B |s|7", "D P", "E", "S")
		return func() {
			for range trips {
				start := time.Now()
				once()
				times[server] = append(times[server], time.Since(start))
			}
		}
	}
	url, pid := spawn(b, "disable")
	backend := hijack(b, testenv.Postgres(b))
	ourSelects, theirSelects := selects(0, login(b, url)), selects(1, backend.Conn)
	ourTicks, theirTicks := cpuTicks(b, pid), cpuTicks(b, int(backend.PID))
	ours, theirs := race(b, ourSelects, theirSelects)
	b.ReportMetric((cpuTicks(b, pid)-ourTicks)/(cpuTicks(b, int(backend.PID))-theirTicks), "CPU-ratio")
	b.ReportMetric(ours/theirs, "mean-ratio")
	ours, theirs = median(times[0]), median(times[1])
	b.ReportMetric(ours/theirs, "median-ratio")
	b.ReportMetric(ours*1e6, "median-µs")
}

// BenchmarkIdleConnections reads the resident size of a gateway whose 1,000 clients have each run a query.
func BenchmarkIdleConnections(b *testing.B) {
	for _, mode := range []string{"disable", "require"} {
		b.Run("sslmode="+mode, func(b *testing.B) { idleConnections(b, mode) })
	}
}

func idleConnections(b *testing.B, sslmode string) {
	url, pid := spawn(b, sslmode)
	resident := func() (megabytes float64) {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, line, _ := strings.Cut(string(status), "VmRSS:")
		if _, unread := fmt.Sscan(line, &megabytes); err != nil || unread != nil {
			b.Fatal(err, unread)
		}
		return megabytes * 1024 / 1e6
	}
	run(b, url, createT+";"+fillT)
	before := resident()
	for range 1000 {
		roundTrip(b, hijack(b, url).Conn, "P s|SELECT v, count(*) FROM t WHERE k >= $1 GROUP BY v ORDER BY v", "B |s|2", "E", "S")()
	}
	b.ReportMetric(resident(), "MB-at-once")
	time.Sleep(12 * time.Second) // for the gateway to find that it is idle
	after := resident()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(after, "MB-resident")
	b.ReportMetric(after-before, "MB-for-connections")
}
