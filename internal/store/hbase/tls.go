package hbase

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"pghbase/internal/pgerr"
)

// TLS says whom to trust and who we are. Each store is a PEM, JKS or PKCS #12
// file, and is read for every new connection, so that it can be replaced.
type TLS struct {
	// TrustStore has the authorities; the default is the system's.
	TrustStore, TrustStorePassword string
	// KeyStore has our key and certificates, if servers ask for them.
	KeyStore, KeyStorePassword string
	// MinVersion is TLS 1.2 by default.
	MinVersion uint16
}

func (t *TLS) load(host string) (*tls.Config, error) {
	settings := &tls.Config{ServerName: host, MinVersion: cmp.Or(t.MinVersion, tls.VersionTLS12)}
	var err error
	if t.TrustStore != "" {
		if settings.RootCAs, err = readStore(t.TrustStore, t.TrustStorePassword, authoritiesIn); err != nil {
			return nil, err
		}
	}
	if t.KeyStore != "" {
		identity, err := readStore(t.KeyStore, t.KeyStorePassword, identityIn)
		if err != nil {
			return nil, err
		}
		settings.Certificates = []tls.Certificate{identity}
	}
	return settings, nil
}

func readStore[T any](path, password string, parse func(data []byte, password string) (T, error)) (content T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		content, err = parse(data, password)
	}
	if err != nil {
		return content, pgerr.New(pgerr.InvalidParameterValue, "could not read the TLS store %s: %v", path, err).
			WithHint("It must be a JKS or PKCS #12 file with its password given, or a PEM file with any key unencrypted.")
	}
	return content, nil
}

func isPEM(data []byte) bool { return bytes.Contains(data, []byte("-----BEGIN ")) }

// isJKS goes by the content, since keytool writes PKCS #12 whatever the file's name.
func isJKS(data []byte) bool { return bytes.HasPrefix(data, []byte{0xFE, 0xED, 0xFE, 0xED}) }

func authoritiesIn(data []byte, password string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	var certificates []*x509.Certificate
	var err error
	switch {
	case isPEM(data):
		pool.AppendCertsFromPEM(data)
	case isJKS(data):
		certificates, err = trustedInJKS(data, password)
	default:
		certificates, err = pkcs12.DecodeTrustStore(data, password)
	}
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	if err == nil && pool.Equal(x509.NewCertPool()) {
		err = errors.New("it holds no trusted certificate")
	}
	return pool, err
}

func trustedInJKS(data []byte, password string) ([]*x509.Certificate, error) {
	entries := keystore.New()
	if err := entries.Load(bytes.NewReader(data), []byte(password)); err != nil {
		return nil, err
	}
	var encoded []byte
	for _, alias := range entries.Aliases() {
		if entry, err := entries.GetTrustedCertificateEntry(alias); err == nil {
			encoded = append(encoded, entry.Certificate.Content...)
		}
	}
	return x509.ParseCertificates(encoded)
}

func identityIn(data []byte, password string) (identity tls.Certificate, _ error) {
	switch {
	case isPEM(data):
		return tls.X509KeyPair(data, data)
	case isJKS(data):
		return identityInJKS(data, password)
	}
	key, leaf, chain, err := pkcs12.DecodeChain(data, password)
	if err != nil {
		return identity, err
	}
	identity.PrivateKey = key
	for _, certificate := range append([]*x509.Certificate{leaf}, chain...) {
		identity.Certificate = append(identity.Certificate, certificate.Raw)
	}
	return identity, nil
}

func identityInJKS(data []byte, password string) (identity tls.Certificate, _ error) {
	entries := keystore.New(keystore.WithOrderedAliases())
	if err := entries.Load(bytes.NewReader(data), []byte(password)); err != nil {
		return identity, err
	}
	for _, alias := range entries.Aliases() {
		if !entries.IsPrivateKeyEntry(alias) {
			continue
		}
		entry, err := entries.GetPrivateKeyEntry(alias, []byte(password))
		if err != nil {
			return identity, err
		}
		for _, certificate := range entry.CertificateChain {
			identity.Certificate = append(identity.Certificate, certificate.Content)
		}
		identity.PrivateKey, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey)
		return identity, err
	}
	return identity, errors.New("it holds no private key")
}

// tlsFailure returns nil unless err is the verdict of TLS, at either end.
func tlsFailure(err error) *pgerr.Error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return pgerr.New(pgerr.InvalidAuthorization, "the server's certificate is not to be trusted: %v", errors.Unwrap(err)).
			WithHint("The trust store must hold the cluster's authority, and the certificate must be in date and name the server's host.")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return pgerr.New(pgerr.ProtocolViolation, "the server does not answer in TLS").
			WithHint("TLS needs HBase 2.6 or later, with hbase.server.netty.tls.enabled.")
	}
	// The library has no type for an alert but this.
	switch alert, ok := errors.AsType[*net.OpError](err); {
	case ok && alert.Op == "remote error":
		return pgerr.New(pgerr.InvalidAuthorization, "the server refused TLS: %v", alert.Err).
			WithHint("By default HBase wants a client certificate, from an authority that it trusts, that names this machine. Give one with --hbase-keystore.")
	case ok && alert.Op == "local error":
		return pgerr.New(pgerr.ProtocolViolation, "a reply failed the checks of TLS: %v", alert.Err)
	}
	return nil
}
