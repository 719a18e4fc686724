package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"net"

	"github.com/xdg-go/scram"

	"pghbase/internal/pgerr"
)

// TLS is how a server encrypts. A client on another machine is admitted only with it.
type TLS struct {
	config  *tls.Config
	binding scram.ChannelBinding
	// Always asks it of clients on loopback too.
	Always bool
}

// NewTLS prepares to serve with a certificate whose Leaf is set.
func NewTLS(certificate tls.Certificate) *TLS {
	// This fails for a signature that has no hash, such as Ed25519. RFC 5929 defines no binding for those.
	binding, _ := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{certificate.Leaf}})
	return &TLS{binding: binding, config: &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true}}
}

func (c *conn) encrypted() bool {
	_, is := c.socket.conn.(*tls.Conn)
	return is
}

// encrypt accepts a request for TLS.
func (c *conn) encrypt() error {
	s := c.socket
	s.beginRead()
	defer s.endRead()
	if len(s.ahead) > 0 {
		// It would pass for part of the encrypted stream, though anyone on the path could have sent it.
		return pgerr.New(pgerr.ProtocolViolation, "received unencrypted data after SSL request")
	}
	c.out.commit(append(c.out.begin(), 'S'))
	c.out.flush()
	secure := tls.Server(s.conn, c.server.TLS.config)
	if secure.HandshakeContext(c.ctx) != nil {
		return errClientGone
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conn, c.out.w = secure, secure
	return nil
}

// requireEncryption comes before any exchange about a password.
func (c *conn) requireEncryption() error {
	from, _ := c.socket.conn.RemoteAddr().(*net.TCPAddr)
	if c.encrypted() || from != nil && from.IP.IsLoopback() && (c.server.TLS == nil || !c.server.TLS.Always) {
		return nil
	}
	return pgerr.New(pgerr.InvalidAuthorization, "this connection must be encrypted with TLS").WithHint("Connect with sslmode=require, or a stricter mode.")
}

// channelBinding is what ties a login to this connection's certificate, if anything can.
func (c *conn) channelBinding() scram.ChannelBinding {
	if !c.encrypted() {
		return scram.ChannelBinding{}
	}
	return c.server.TLS.binding
}
