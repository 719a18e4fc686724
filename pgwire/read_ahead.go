package pgwire

import (
	"bytes"

	"github.com/jackc/pgx/v5/pgproto3"

	"pghbase/internal/session"
)

// Limits on the messages that are read before their turn.
const (
	maxAheadBytes    = 4 << 20
	maxAheadMessages = 8 << 10
)

// receive returns a message that lasts until the next call of this or peek. Any error is final.
func (c *conn) receive() (pgproto3.FrontendMessage, error) {
	if len(c.ahead) > 0 {
		message := c.ahead[0]
		if c.ahead[0], c.ahead = nil, c.ahead[1:]; len(c.ahead) == 0 {
			c.ahead = nil
		}
		return message, nil
	}
	message := c.read()
	if message == nil {
		c.broken = c.unreadable
	}
	return message, c.broken
}

// read returns nil from the first failure on.
func (c *conn) read() pgproto3.FrontendMessage {
	if c.unreadable != nil {
		return nil
	}
	var message pgproto3.FrontendMessage
	message, c.unreadable = c.in.receive()
	return message
}

// peek returns the message with i others before it, all of which have been peeked
// at and may be part of a call, or nil. It may wait, as no reply is owed before Sync or Flush.
func (c *conn) peek(i int) pgproto3.FrontendMessage {
	if i < len(c.ahead) {
		return c.ahead[i]
	}
	if i > 0 {
		c.ahead[i-1] = detach(c.ahead[i-1])
	}
	message := c.read()
	if message != nil {
		if c.ahead == nil {
			c.ahead = c.aheadRoom[:0]
		}
		c.ahead = append(c.ahead, message)
	}
	return message
}

// detach copies a part of a call out of the decoder, which reuses its messages and its buffer.
func detach(message pgproto3.FrontendMessage) pgproto3.FrontendMessage {
	switch m := message.(type) {
	case *pgproto3.Parse:
		return new(*m)
	case *pgproto3.Bind:
		copied := *m
		for i, value := range m.Parameters {
			copied.Parameters[i] = bytes.Clone(value)
		}
		return &copied
	case *pgproto3.Describe:
		return new(*m)
	case *pgproto3.Execute:
		return new(*m)
	}
	return message
}

func (c *conn) SyncIsNext() bool {
	_, sync := c.peek(0).(*pgproto3.Sync)
	return sync
}

func (c *conn) Upcoming(yield func(session.Call) bool) {
	var bound *pgproto3.Bind
	for i, size := 0, 0; i < maxAheadMessages && size < maxAheadBytes; i++ {
		switch m := c.peek(i).(type) {
		case *pgproto3.Parse:
			if size += len(m.Query); m.Name != "" || !c.session.IsUnnamed(m.Query, m.ParameterOIDs) {
				return
			}
		case *pgproto3.Bind:
			for _, value := range m.Parameters {
				size += len(value) + 24
			}
			if bound = new(*m); m.DestinationPortal != "" {
				return
			}
		case *pgproto3.Describe:
			size += len(m.Name)
		case *pgproto3.Execute:
			if bound == nil || m.Portal != "" {
				return
			}
			statement, err := c.session.Statement(bound.PreparedStatement)
			if err != nil || !yield(session.Call{Statement: statement, Values: bound.Parameters, Formats: bound.ParameterFormatCodes}) {
				return
			}
			bound = nil
		default:
			return
		}
	}
}
