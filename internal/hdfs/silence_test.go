package hdfs

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"pghbase/internal/folder"
	"pghbase/internal/pgerr"
)

// connections counts those that wait at a listener which has accepted none.
func connections(t *testing.T, listener *net.TCPListener) (n int) {
	for ; ; n++ {
		_ = listener.SetDeadline(time.Now().Add(200 * time.Millisecond)) // Accept reports a closed listener.
		conn, err := listener.Accept()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return n
		} else if err != nil {
			t.Fatal(err)
		}
		_ = conn.Close()
	}
}

func TestEachSilentNameNodeIsWaitedForOnce(t *testing.T) {
	var nodes [2]*net.TCPListener
	for i := range nodes {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		nodes[i] = listener
	}
	f, err := New(Config{Address: nodes[0].Addr().String() + "," + nodes[1].Addr().String(), User: "reader"})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	f.options.NamenodeReadTimeout = 200 * time.Millisecond
	if _, err := folder.List(f, "logs/*.log"); !pgerr.Is(err, pgerr.IOError) {
		t.Errorf("got %v, want an I/O error", err)
	}
	for i, node := range nodes {
		if n := connections(t, node); n != 1 {
			t.Errorf("name node %d got %d connections, want 1", i, n)
		}
	}
}
