package pgwire

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"pghbase/internal/pgerr"
	"pghbase/internal/session"
)

// conn is one client. It is the session.Client of its session.
type conn struct {
	ctx    context.Context
	server *server
	socket *socket
	in     *pgproto3.Backend
	out    output

	// id and key are what a cancel request must quote.
	id        int32
	key       [4]byte
	canceller session.Canceller
	session   *session.Session

	// ahead is the messages that were read before their turn, and unreadable what came after them.
	ahead      []pgproto3.FrontendMessage
	aheadRoom  [1]pgproto3.FrontendMessage
	unreadable error
	// idle ends the connection of a client that has been silent for too long.
	idle *time.Timer
	// sql is the text that the position of an error or notice counts in.
	sql string
	// skipping is set from an error in the extended protocol to the next Sync.
	skipping bool
	// broken is why no more messages can be read.
	broken error
}

func newConn(ctx context.Context, s *server, sock *socket) *conn {
	return &conn{ctx: ctx, server: s, socket: sock, in: pgproto3.NewBackend(sock, nil), out: output{w: sock.conn}}
}

func (c *conn) serve() {
	err := protect(c.converse)
	if c.session != nil {
		_ = protect(func() error { c.session.Close(); return nil })
	}
	c.server.unregister(c)
	switch {
	case errors.Is(context.Cause(c.ctx), context.Canceled):
		c.sendError("FATAL", errShutdown)
	case c.ctx.Err() != nil:
		c.sendError("FATAL", context.Cause(c.ctx))
	case err != nil && !errors.Is(err, errClientGone):
		c.sendError("FATAL", err)
		c.socket.linger()
	}
}

// converse returns the error that ends the connection, if the client did not end it.
func (c *conn) converse() error {
	if err := c.startUp(); err != nil || c.session == nil {
		return err
	}
	for c.broken == nil && c.out.err == nil && c.ctx.Err() == nil {
		message, err := c.receive()
		if c.idle != nil {
			c.idle.Stop()
			c.idle = nil
		}
		if _, goodbye := message.(*pgproto3.Terminate); goodbye || err != nil {
			return err
		}
		c.canceller.Forget()
		c.handle(message)
	}
	return c.broken
}

func readError(err error) error {
	if _, lost := errors.AsType[net.Error](err); lost || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errClientGone
	}
	if large, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return pgerr.New(pgerr.ProgramLimitExceeded, "message of %d bytes exceeds the limit of %d bytes",
			large.ActualBodyLen, large.MaxExpectedBodyLen)
	}
	return pgerr.New(pgerr.ProtocolViolation, "invalid frontend message: %w", err)
}

func (c *conn) handle(message pgproto3.FrontendMessage) {
	// After these the client waits for ReadyForQuery.
	var awaited bool
	switch message.(type) {
	case *pgproto3.Sync:
		awaited, c.skipping = true, false
	case *pgproto3.Query, *pgproto3.FunctionCall:
		awaited = true
	}
	if c.skipping {
		return
	}
	err := protect(func() error { return c.dispatch(message) })
	if err != nil && errors.Is(c.broken, errOutOfStep) {
		c.sendError("ERROR", err)
	}
	if c.broken != nil || c.ctx.Err() != nil {
		return
	}
	if err != nil {
		c.session.Fail()
		c.sendError("ERROR", err)
		c.skipping = !awaited
	}
	c.sql = ""
	if awaited {
		c.ready()
	}
}

func (c *conn) dispatch(message pgproto3.FrontendMessage) error {
	switch m := message.(type) {
	case *pgproto3.Query:
		// The decoder reuses m, and would keep a large text for as long as the client idles.
		c.sql, m.String = m.String, ""
		return c.session.Query(c.sql)
	case *pgproto3.Parse:
		return c.parse(m)
	case *pgproto3.Bind:
		return c.bind(m)
	case *pgproto3.Describe:
		return c.describe(m)
	case *pgproto3.Execute:
		return c.execute(m)
	case *pgproto3.Close:
		return c.close(m)
	case *pgproto3.Sync:
		return c.session.Sync()
	case *pgproto3.Flush:
		c.out.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		// The rest of a COPY that has failed.
	case *pgproto3.FunctionCall:
		return pgerr.Unsupported("the fast-path function call")
	default:
		c.broken = pgerr.New(pgerr.ProtocolViolation, "unexpected password message")
	}
	return nil
}

func (c *conn) ready() {
	for name, value := range c.session.ChangedSettings {
		c.out.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	ready := pgproto3.ReadyForQuery{TxStatus: c.session.Status()}
	c.out.encoded(ready.Encode(c.out.begin()))
	c.out.flush()
	if limit, err := c.session.IdleLimit(); limit > 0 {
		c.idle = time.AfterFunc(limit, func() { c.socket.gone(err) })
	}
}

// protect turns a panic into an error, so that a bug ends one statement and not the server.
func protect(f func() error) (err error) {
	defer pgerr.Catch(&err)
	return f()
}
