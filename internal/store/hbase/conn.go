package hbase

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"pghbase/internal/kerberos"
	"pghbase/internal/store"
)

const (
	// tick is how often a waiting call looks at its context.
	tick = 50 * time.Millisecond
	// smallFrame fits any socket's empty buffer, so writing it cannot block.
	smallFrame = 8 << 10
	writeStep  = 512 << 10
	// highPriority calls have handlers of their own, and so pass a full queue.
	highPriority = 200
)

// method is a remote procedure.
type method struct {
	name string
	// once marks a call that cannot be repeated if its reply is lost.
	once bool
	// ping marks a call that a live server answers at once.
	ping bool
}

// conn is a socket that carries one call at a time. The caller writes and reads
// on its own goroutine, so no reply waits behind another or changes hands.
type conn struct {
	server *server
	socket net.Conn
	// stream is the socket with whatever secures it.
	stream     io.ReadWriter
	protection kerberos.Protection
	in         *bufio.Reader
	out        message
	reply      reply
	callID     uint32
	// idleSince is when the connection went back to the pool.
	idleSince time.Time

	// The call under way.
	ctx        context.Context
	method     method
	quietSince time.Time
	nextProbe  time.Duration
}

func newConn(sv *server, socket net.Conn) *conn {
	_ = socket.SetReadDeadline(time.Now().Add(tick)) // a broken socket fails the first call
	return &conn{server: sv, socket: socket}
}

func (c *conn) begin(ctx context.Context, m method) {
	c.ctx, c.method, c.quietSince = ctx, m, time.Time{}
}

// exchange sends a request and reads c.reply. After an error the connection is of no use.
func (c *conn) exchange(ctx context.Context, m method, r *request, cells *store.Block) error {
	c.begin(ctx, m)
	c.callID = (c.callID + 1) & (1<<31 - 1)
	err := c.send(r)
	if err == nil {
		err = c.reply.read(c.in, cells)
	}
	c.ctx = nil
	switch {
	case err != nil || c.reply.callID == c.callID:
		return err
	case c.reply.exception != nil: // about the connection, which the server now closes
		return c.reply.exception
	}
	return errMalformed
}

func (c *conn) send(r *request) error {
	out := &c.out
	*out = append(*out, 0, 0, 0, 0)
	start := len(*out)
	out.delimit(func() { // RequestHeader
		out.uint(1, uint64(c.callID))
		out.string(3, c.method.name)
		out.bool(4, true) // request_param
		if len(r.cells) > 0 {
			out.nest(5, func() { out.uint(1, uint64(len(r.cells))) }) // cell_block_meta.length
		}
		if c.method.ping {
			out.uint(6, highPriority)
		}
		// The server drops a call that has queued for this long, and sends a
		// scan's heartbeat after half of it.
		out.uint(7, uint64(c.server.config.CallTimeout.Milliseconds()))
	})
	*out = binary.AppendUvarint(*out, uint64(len(r.message)))
	size := len(*out) - start + len(r.message) + len(r.cells)
	binary.BigEndian.PutUint32((*out)[start-4:], uint32(size))
	defer func() { *out = (*out)[:0] }()
	if size > smallFrame {
		return c.writeLarge(*out, r.message, r.cells)
	}
	*out = append(append(*out, r.message...), r.cells...)
	_, err := c.stream.Write(*out)
	return err
}

// writeLarge fails if the server stops taking bytes, or the caller stops caring.
func (c *conn) writeLarge(parts ...[]byte) error {
	for _, part := range parts {
		for step := range slices.Chunk(part, writeStep) {
			if err := c.server.stopped(c.ctx); err != nil {
				return err
			}
			if err := c.socket.SetWriteDeadline(time.Now().Add(c.server.config.ConnectTimeout)); err != nil {
				return err
			}
			if _, err := c.stream.Write(step); err != nil {
				return err
			}
		}
	}
	return c.socket.SetWriteDeadline(time.Time{})
}

// Read reads the socket for as long as the call under way should wait. The read
// deadline is moved only when it passes, so most calls touch no timer or clock.
func (c *conn) Read(p []byte) (int, error) {
	var verdict error
	for {
		n, err := c.socket.Read(p)
		if n > 0 {
			c.quietSince = time.Time{}
			return n, nil
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, err
		}
		if verdict != nil {
			return 0, verdict
		}
		if err := c.server.stopped(c.ctx); err != nil {
			return 0, err
		}
		// The socket gets one more look, as the reply may have come meanwhile.
		verdict = c.judgeSilence()
		if err := c.socket.SetReadDeadline(time.Now().Add(tick)); err != nil {
			return 0, err
		}
	}
}

// judgeSilence tells a slow server from a dead one by trying a new connection.
func (c *conn) judgeSilence() error {
	config := c.server.config
	if c.quietSince.IsZero() {
		c.quietSince, c.nextProbe = time.Now(), config.ConnectTimeout/5
	}
	quiet, limit := time.Since(c.quietSince), config.CallTimeout
	if c.method.ping {
		limit = config.ConnectTimeout
	}
	if quiet >= limit {
		return silence(limit)
	}
	if c.method.ping || quiet < c.nextProbe {
		return nil
	}
	c.nextProbe = quiet + config.ConnectTimeout
	// A refusal of our credentials says nothing against a call that is under way.
	if err := c.server.connect(c.ctx); faultOf(err).remedy != giveUp {
		return err
	}
	return nil
}

// silence is the error of having waited that long.
type silence time.Duration

func (s silence) Error() string { return fmt.Sprintf("no answer in %v", time.Duration(s)) }

// abandon closes the connection, and takes back any bytes of a request that the
// network has not yet carried, which could otherwise arrive minutes later.
func (c *conn) abandon() {
	if tcp, ok := c.socket.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // fails only if the socket has gone
	}
	c.close()
}

func (c *conn) close() { _ = c.socket.Close() } // nothing is buffered
