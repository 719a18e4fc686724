package pgwire_test

import (
	"context"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/session"
	"pghbase/pgwire"
)

// fromAfar is a listener on loopback whose clients seem to be on another machine.
type fromAfar struct{ net.Listener }

type distantConn struct{ net.Conn }

func (l fromAfar) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return distantConn{conn}, err
}

func (distantConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)} }

func TestAClientOffLoopbackNeedsTLS(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		_, err := pgconn.Connect(ctx, "postgres://a:b@"+listener.Addr().String()+"?sslmode=disable")
		if gatewaytest.Code(err) != "28000" {
			t.Errorf("got %v, want 28000", err)
		}
	}()
	pgwire.Serve(ctx, fromAfar{listener}, pgwire.Config{Host: session.NewHost(nil, session.Config{})})
}
