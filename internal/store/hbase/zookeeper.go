package hbase

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"pghbase/internal/pgerr"
)

// The znodes that name a server.
const (
	metaZnode   = "meta-region-server"
	masterZnode = "master"
)

// lookUp returns the address in a znode. It asks every member at once, so that
// a dead one costs nothing; lookups are rare, and no session is kept.
func (s *Store) lookUp(ctx context.Context, name string) (string, error) {
	if s.life.Err() != nil {
		return "", errClosed
	}
	type result struct {
		data []byte
		err  error
	}
	began, znode := time.Now(), path.Join(s.quorum.znode, name)
	asking, cancel := context.WithTimeout(ctx, s.config.ConnectTimeout)
	defer cancel()
	results := make(chan result, len(s.quorum.members))
	for _, member := range s.quorum.members {
		go func() {
			data, err := s.readZnode(asking, member, znode)
			results <- result{data, err}
		}()
	}
	who := "ZooKeeper at " + strings.Join(s.quorum.members, ",")
	var r result
	for range s.quorum.members {
		if r = <-results; r.err == nil || errors.Is(r.err, zk.ErrNoNode) {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(r.err, zk.ErrNoNode):
		return "", &fault{remedy: reconnect, error: pgerr.New(pgerr.UnableToConnect, "%s has no znode %s", who, znode).
			WithHint("Check that HBase is running, and that its zookeeper.znode.parent is %s.", s.quorum.znode)}
	case r.err != nil && asking.Err() != nil:
		return "", unreachable(who, silence(s.config.ConnectTimeout), began)
	case r.err != nil:
		return "", unreachable(who, r.err, began)
	}
	address, ok := parseZnode(r.data)
	if !ok {
		return "", &fault{remedy: reconnect, error: pgerr.New(pgerr.UnableToConnect, "znode %s of %s names no server", znode, who)}
	}
	return address, nil
}

// readZnode dials for the library, which would hide the reason for a failure and try for ever.
func (s *Store) readZnode(ctx context.Context, member, znode string) ([]byte, error) {
	const maxZnodeBytes = 1 << 20
	socket, err := s.config.Dial(ctx, "tcp", member)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = socket.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	session, _, err := zk.Connect([]string{socket.RemoteAddr().String()}, 2*s.config.ConnectTimeout,
		zk.WithDialer(func(string, string, time.Duration) (net.Conn, error) { return socket, nil }),
		zk.WithLogger(log.New(io.Discard, "", 0)), zk.WithMaxBufferSize(maxZnodeBytes))
	if err != nil {
		return nil, err
	}
	defer session.Close()
	data, _, err := session.Get(znode)
	if errors.Is(err, zk.ErrNoServer) {
		err = fmt.Errorf("%s did not start a session", member)
	}
	return data, err
}

// parseZnode reads 0xFF, a length, the writer's name, "PBUF", and a message
// whose first field is a ServerName.
func parseZnode(data []byte) (address string, ok bool) {
	const prefix = 5
	if len(data) < prefix || data[0] != 0xFF {
		return "", false
	}
	start := prefix + int(binary.BigEndian.Uint32(data[1:]))
	data, ok = bytes.CutPrefix(data[min(start, len(data)):], []byte("PBUF"))
	f := fields{rest: data}
	if !ok || !f.find(1) {
		return "", false
	}
	host, port := fields{rest: f.bytes}, fields{rest: f.bytes}
	if !host.find(1) || !port.find(2) {
		return "", false
	}
	return net.JoinHostPort(string(host.bytes), strconv.FormatUint(port.uint, 10)), true
}
