package kerberos

import (
	"context"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"

	"pghbase/internal/pgerr"
)

// Session is the security of one connection. Its handshake is Initiate, Confirm
// and Negotiate, each fed with the server's answer to the one before.
type Session struct {
	// Protection is the level that Negotiate chose.
	Protection Protection

	key           types.EncryptionKey
	cipher        etype.EType
	authenticator types.Authenticator
	// subkey is flagSubkey if the server chose the key, and otherwise 0.
	subkey         byte
	sent, received uint64
}

// Without the last two flags, a Java server agrees to privacy and then does not encrypt.
var contextFlags = []int{gssapi.ContextFlagMutual, gssapi.ContextFlagSequence, gssapi.ContextFlagInteg, gssapi.ContextFlagConf}

// Initiate returns the first token for a service, named name/host[@REALM]. The
// realm is left to krb5.conf and the KDC's referrals, as Java leaves it.
func (l *Login) Initiate(ctx context.Context, service string) (*Session, []byte, error) {
	kdc, err := l.Client(ctx)
	if err != nil {
		return nil, nil, err
	}
	type pass struct {
		ticket messages.Ticket
		key    types.EncryptionKey
	}
	name, _, _ := strings.Cut(service, "@")
	got, err := l.share(ctx, "for "+name, func() (any, error) {
		ticket, key, err := kdc.GetServiceTicket(name)
		if err != nil {
			return nil, explain(err, "get a Kerberos ticket for %s", service)
		}
		return pass{ticket, key}, nil
	})
	if err != nil {
		return nil, nil, err
	}
	p, s := got.(pass), new(Session)
	if err := s.use(p.key); err != nil {
		return nil, nil, err
	}
	first, err := spnego.NewKRB5TokenAPREQ(kdc, p.ticket, p.key, contextFlags, []int{flags.APOptionMutualRequired})
	if err != nil {
		return nil, nil, err
	}
	token, err := first.Marshal()
	if err == nil {
		err = first.APReq.DecryptAuthenticator(p.key) // the library keeps no plain copy
	}
	s.authenticator = first.APReq.Authenticator
	s.sent = uint64(s.authenticator.SeqNumber)
	return s, token, err
}

// aesKeys are the types of key that have RFC 4121's tokens.
var aesKeys = []int32{
	etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA256_128, etypeID.AES256_CTS_HMAC_SHA384_192,
}

func (s *Session) use(key types.EncryptionKey) (err error) {
	if !slices.Contains(aesKeys, key.KeyType) {
		return pgerr.Unsupported("Kerberos encryption type %d", key.KeyType).WithHint("Give the server's principal an AES key.")
	}
	s.key = key
	s.cipher, err = crypto.GetEtype(key.KeyType)
	return err
}

var errImpostor = violation("the server did not prove its Kerberos identity")

// Confirm checks that the server could read the first token, and so is who it should be.
func (s *Session) Confirm(reply []byte) error {
	var token spnego.KRB5Token
	if token.Unmarshal(reply) != nil || !token.IsAPRep() {
		return errImpostor
	}
	var part messages.EncAPRepPart
	plain, err := s.decrypt(token.APRep.EncPart.Cipher, keyusage.AP_REP_ENCPART)
	if err != nil || part.Unmarshal(plain) != nil || !part.CTime.Equal(s.authenticator.CTime) || part.Cusec != s.authenticator.Cusec {
		return errImpostor
	}
	s.received = uint64(uint32(part.SequenceNumber))
	if len(part.Subkey.KeyValue) == 0 {
		return nil
	}
	s.subkey = flagSubkey
	return s.use(part.Subkey)
}

// Negotiate picks the strongest of the allowed levels that the server offers, and
// returns the handshake's last token. The empty set allows any.
func (s *Session) Negotiate(offer []byte, allowed Protection) ([]byte, error) {
	terms, err := s.unwrap(offer)
	if err != nil {
		return nil, err
	}
	if len(terms) != 4 {
		return nil, errBadToken
	}
	if allowed == 0 {
		allowed = Authentication | Integrity | Privacy
	}
	offered := Protection(terms[0])
	level := (offered & allowed).Strongest()
	if level == 0 {
		return nil, refused("the server offers the protection %v, and not %v", offered, allowed).
			WithHint("Make the gateway's and the server's levels agree.")
	}
	choice := []byte{byte(level), 0xFF, 0xFF, 0xFF} // and the longest token that we take
	if level == Authentication {
		clear(choice[1:])
	}
	token, err := s.wrap(choice)
	s.Protection = level
	return token, err
}
