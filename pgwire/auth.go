package pgwire

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/session"
	"pghbase/internal/types"
)

// bound is the mechanism with channel binding.
const bound = catalog.Mechanism + "-PLUS"

// credentials returns a user's keys.
//
// A user who does not exist, or has no valid password, costs the same look-ups, and
// gets keys that no password fits and a salt that is the same at each try on every
// gateway, as a real one would be. The superuser's keys are the secret behind that salt.
func (c *conn) credentials(user string) (scram.StoredCredentials, error) {
	roles, err := c.server.Host.Database.Catalog(c.ctx)
	if err != nil {
		return scram.StoredCredentials{}, err
	}
	var verifier, secret string
	if role := roles.Role(user); role != nil && (role.ValidUntil == nil || role.ValidUntil.Int > types.FromTime(time.Now())) {
		verifier = role.Verifier
	}
	if user == session.Superuser {
		verifier = cmp.Or(c.server.Verifier, verifier)
	}
	if keys, ok := catalog.ParseVerifier(verifier); ok {
		return keys, nil
	}
	if superuser := roles.Role(session.Superuser); superuser != nil {
		secret = superuser.Verifier
	}
	salt := hmac.New(sha256.New, []byte(secret))
	salt.Write([]byte(user))
	return scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: string(salt.Sum(nil)[:catalog.SaltBytes]), Iters: catalog.Iterations}}, nil
}

func (c *conn) authenticate(login *session.Login) error {
	mechanisms, binding := []string{catalog.Mechanism}, c.channelBinding()
	if binding.IsSupported() {
		mechanisms = []string{bound, catalog.Mechanism}
	}
	var first pgproto3.SASLInitialResponse
	if err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, &first); err != nil {
		return err
	}
	if !slices.Contains(mechanisms, first.AuthMechanism) || (first.AuthMechanism == bound) != strings.HasPrefix(string(first.Data), "p=") {
		return pgerr.New(pgerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	keys, err := c.credentials(login.User)
	if err != nil {
		return err
	}
	// The name in the exchange is ignored, as in PostgreSQL: clients leave it empty.
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return keys, nil })
	if err != nil {
		return err
	}
	exchange := verifier.NewConversationWithChannelBinding(binding)
	reply, err := exchange.Step(string(first.Data))
	if err != nil {
		return pgerr.New(pgerr.ProtocolViolation, "malformed SCRAM message").WithDetail("%v", err)
	}
	var final pgproto3.SASLResponse
	if err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)}, &final); err != nil {
		return err
	}
	if reply, err = exchange.Step(string(final.Data)); err != nil || !exchange.Valid() {
		return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, login.User)
	}
	c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	c.out.send(&pgproto3.AuthenticationOk{})
	return nil
}

// challenge sends one step of the exchange, and reads the client's answer.
func (c *conn) challenge(m pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.out.send(m)
	c.out.flush()
	body, err := c.in.frame()
	if err == nil && (c.in.kind != 'p' || answer.Decode(body) != nil) {
		return pgerr.New(pgerr.ProtocolViolation, "expected SASL response")
	}
	return err
}
