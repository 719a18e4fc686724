package secure

import (
	"bytes"
	"context"
	endian "encoding/binary"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"pghbase/internal/store/hbase"
)

// tap sits on a store's own sockets to HBase, sees what passes, and may spoil a reply.
type tap struct {
	mu   sync.Mutex
	seen []byte
	// spoil, once set, changes the next frame from a server, length included.
	spoil atomic.Pointer[func(frame []byte) []byte]
}

func tapped(config hbase.Config) (hbase.Config, *tap) {
	t := new(tap)
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		socket, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil || address+"/hbase" == config.Quorum || address == config.Quorum {
			return socket, err
		}
		return &tappedSocket{Conn: socket, tap: t}, nil
	}
	return config, t
}

func (t *tap) saw(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes.Contains(t.seen, []byte(text))
}

func (t *tap) note(data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen = append(t.seen, data...)
}

type tappedSocket struct {
	net.Conn
	tap     *tap
	spoiled []byte
}

func (s *tappedSocket) Write(p []byte) (int, error) {
	s.tap.note(p)
	return s.Conn.Write(p)
}

func (s *tappedSocket) Read(p []byte) (int, error) {
	if spoil := s.tap.spoil.Swap(nil); spoil != nil {
		frame, err := s.readFrame()
		if err != nil {
			return 0, err
		}
		s.spoiled = (*spoil)(frame)
	}
	if len(s.spoiled) > 0 {
		n := copy(p, s.spoiled)
		s.spoiled = s.spoiled[n:]
		return n, nil
	}
	n, err := s.Conn.Read(p)
	s.tap.note(p[:n])
	return n, err
}

// readFrame reads one TLS record or one Kerberos token.
func (s *tappedSocket) readFrame() ([]byte, error) {
	const applicationData = 23
	head := make([]byte, 5)
	if err := s.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(s.Conn, head); err != nil {
		return nil, err
	}
	left := int(endian.BigEndian.Uint32(head)) - 1
	if head[0] == applicationData {
		left = int(endian.BigEndian.Uint16(head[3:]))
	}
	frame := append(head, make([]byte, left)...)
	_, err := io.ReadFull(s.Conn, frame[len(head):])
	return frame, err
}

func flipLastBit(frame []byte) []byte {
	frame[len(frame)-1] ^= 1
	return frame
}
