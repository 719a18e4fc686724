package chaos

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy carries the gateways' connections to one server.
type proxy struct {
	address, target string
	// toDrop is how many more replies are to be lost, each with its connection.
	toDrop atomic.Int64
	// stall, while it is locked, holds back bytes in both directions.
	stall sync.RWMutex
}

func startProxy(t *testing.T, target string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	p := &proxy{address: listener.Addr().String(), target: target}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client)
		}
	}()
	return p
}

func (p *proxy) serve(client net.Conn) {
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		client.Close()
		return
	}
	go p.carry(client, server, func() bool { return false })
	p.carry(server, client, func() bool { return p.toDrop.Load() > 0 && p.toDrop.Add(-1) >= 0 })
}

// carry delivers a stalled request even if its sender has gone, as a network may.
func (p *proxy) carry(from, to net.Conn, drop func() bool) {
	defer from.Close()
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || drop() {
			return
		}
		p.stall.RLock()
		_, err = to.Write(buffer[:n])
		p.stall.RUnlock()
		if err != nil {
			return
		}
	}
}
