package kerberos

import (
	"bytes"
	"encoding/binary"
	"io"
)

// maxTokenBytes is above any reply of HBase's, which sends each as one token.
const maxTokenBytes = 257 << 20

// Carrier is a protocol's way of sending tokens.
type Carrier interface {
	Send(token []byte) error
	Receive() ([]byte, error)
}

// Frames is the Carrier that puts a length of four bytes before each token.
type Frames struct{ Stream io.ReadWriter }

// Send implements Carrier.
func (f Frames) Send(token []byte) error {
	_, err := f.Stream.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(token))), token...))
	return err
}

// Receive implements Carrier.
func (f Frames) Receive() ([]byte, error) {
	var size uint32
	if err := binary.Read(f.Stream, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	return ReadToken(f.Stream, size)
}

// Protect returns what to use in place of a stream after the handshake: the stream
// itself, or if the session's level demands it, one that makes a token of each Write.
func (s *Session) Protect(stream io.ReadWriter, tokens Carrier) io.ReadWriter {
	if s.Protection == Authentication {
		return stream
	}
	return &protected{session: s, tokens: tokens}
}

type protected struct {
	session *Session
	tokens  Carrier
	unread  []byte
}

func (p *protected) Write(message []byte) (int, error) {
	if len(message) == 0 {
		return 0, nil
	}
	token, err := p.session.wrap(message)
	if err == nil {
		err = p.tokens.Send(token)
	}
	if err != nil {
		return 0, err
	}
	return len(message), nil
}

func (p *protected) Read(into []byte) (int, error) {
	for len(p.unread) == 0 {
		token, err := p.tokens.Receive()
		if err != nil {
			return 0, err
		}
		if p.unread, err = p.session.unwrap(token); err != nil {
			return 0, err
		}
	}
	n := copy(into, p.unread)
	if p.unread = p.unread[n:]; len(p.unread) == 0 {
		p.unread = nil // an idle connection should not hold a large reply
	}
	return n, nil
}

// ReadToken reads a token of a size that the server claims, and takes memory
// only as the bytes arrive.
func ReadToken(in io.Reader, size uint32) ([]byte, error) {
	const trusted = 4 << 20
	if size > maxTokenBytes {
		return nil, errBadToken
	}
	token := bytes.NewBuffer(make([]byte, 0, min(size, trusted)+bytes.MinRead))
	_, err := io.CopyN(token, in, int64(size))
	return token.Bytes(), err
}
