package pgwire_test

import (
	"bytes"
	"fmt"
	"net"
	"runtime"
	"testing"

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

func TestIdleConnectionsAreSmall(t *testing.T) {
	g := gatewaytest.Start(t, gateway.Config{})
	held := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc + m.StackInuse)
	}
	const connections = 50
	large := fmt.Sprintf("Q SELECT '%0200000d'", 0)
	roundTrip(t, login(t, g.URL()), large)()
	before := held()
	for range connections {
		roundTrip(t, login(t, g.URL()), large)()
	}
	each := (held() - before) / connections
	if t.Logf("an idle connection holds %d bytes", each); each > 64<<10 {
		t.Fail()
	}
}

func BenchmarkPreparedSelect(b *testing.B) {
	for name, url := range map[string]string{"pghbase": gatewaytest.Start(b, gateway.Config{}).URL(), "PostgreSQL": testenv.Postgres(b)} {
		b.Run(name, func(b *testing.B) {
			conn := login(b, url)
			roundTrip(b, conn, "P s|SELECT $1::int", "S")()
			once := roundTrip(b, conn, "B |s|7", "E", "S")
			b.ReportAllocs()
			for b.Loop() {
				once()
			}
		})
	}
}
