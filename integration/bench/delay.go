package main

import (
	"context"
	"io"
	"net"
	"strconv"
	"time"
)

// delayHost is a second loopback address. A region server that listens on the first
// and gives this one as its name is reached by all its clients through whoever listens here.
const delayHost = "127.0.0.2"

// delayReplies returns the properties that put a region server behind a proxy, which
// holds back each reply for some time and runs until ctx ends.
func delayReplies(ctx context.Context, delay time.Duration) (map[string]string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", delayHost+":0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(ctx, client, "127.0.0.1:"+port, delay)
		}
	}()
	return map[string]string{"hbase.unsafe.regionserver.hostname": delayHost, "hbase.regionserver.port": port}, nil
}

func relay(ctx context.Context, client net.Conn, address string, delay time.Duration) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	// The chunks are delayed side by side, as on a long wire, so throughput stays as it is.
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, 256)
	go func() {
		defer close(chunks)
		buffer := make([]byte, 256<<10)
		for n, err := server.Read(buffer); err == nil; n, err = server.Read(buffer) {
			chunks <- chunk{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
		}
	}()
	for c := range chunks {
		time.Sleep(time.Until(c.due))
		_, _ = client.Write(c.data) // a client that has gone ends the other copy, and so this one
	}
}
