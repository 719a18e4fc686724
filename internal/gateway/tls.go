package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"pghbase/pgwire"
)

// TLS says how clients' connections are encrypted.
type TLS struct {
	// Certificate and Key are PEM files. Without them, a certificate is generated if one is needed.
	Certificate, Key string
	// Generate writes those files if neither exists, so that clients can be told to trust the certificate.
	Generate bool
	// Always requires TLS on loopback too.
	Always bool
}

// open returns nil if TLS is neither asked for nor needed at the address.
func (t TLS) open(addr *net.TCPAddr) (*pgwire.TLS, error) {
	if (t.Certificate == "") != (t.Key == "") || t.Generate && t.Key == "" {
		return nil, errors.New("TLS needs the names of both a certificate and its key")
	}
	if t.Certificate == "" && !t.Always && addr.IP.IsLoopback() {
		return nil, nil
	}
	certificate, err := t.load(addr.IP)
	if err != nil {
		return nil, fmt.Errorf("the TLS certificate: %w", err)
	}
	server := pgwire.NewTLS(certificate)
	server.Always = t.Always
	return server, nil
}

func (t TLS) load(ip net.IP) (tls.Certificate, error) {
	if t.Certificate != "" && !(t.Generate && absent(t.Certificate) && absent(t.Key)) {
		return tls.LoadX509KeyPair(t.Certificate, t.Key)
	}
	certificate, key, err := selfSigned(ip)
	if err == nil && t.Generate {
		err = errors.Join(os.WriteFile(t.Key, key, 0o600), os.WriteFile(t.Certificate, certificate, 0o644))
	}
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

func absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// selfSigned makes a certificate and a key in PEM, for this machine's name, loopback, and the address listened on.
func selfSigned(ip net.IP) (certificate, key []byte, _ error) {
	host, err1 := os.Hostname()
	private, err2 := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(err1, err2); err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: host}, DNSNames: []string{host, "localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if !ip.IsUnspecified() && !ip.IsLoopback() {
		template.IPAddresses = append(template.IPAddresses, ip)
	}
	certificate, err1 = x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	key, err2 = x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), errors.Join(err1, err2)
}
