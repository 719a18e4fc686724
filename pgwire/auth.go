package pgwire

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"pghbase/internal/pgerr"
	"pghbase/internal/session"
)

// The mechanism, with PostgreSQL's parameters.
const (
	mechanism  = "SCRAM-SHA-256"
	iterations = 4096
	saltBytes  = 16
)

// NewVerifier returns what a role stores in place of its password, in PostgreSQL's form.
func NewVerifier(password string) (string, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients too take a password as it is when SASLprep refuses it.
		client, _ = scram.SHA256.NewClientUnprepped("", password, "")
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt)
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s$%d:%s$%s:%s", mechanism, iterations, encode(salt), encode(keys.StoredKey), encode(keys.ServerKey)), err
}

var verifierSyntax = regexp.MustCompile(`^` + mechanism + `\$(\d+):(.+)\$(.+):(.+)$`)

func parseVerifier(verifier string) (scram.StoredCredentials, error) {
	parts := verifierSyntax.FindStringSubmatch(verifier)
	if parts == nil {
		return scram.StoredCredentials{}, errors.New("a stored password is not a SCRAM verifier")
	}
	count, err1 := strconv.Atoi(parts[1])
	salt, err2 := base64.StdEncoding.DecodeString(parts[2])
	storedKey, err3 := base64.StdEncoding.DecodeString(parts[3])
	serverKey, err4 := base64.StdEncoding.DecodeString(parts[4])
	factors := scram.KeyFactors{Salt: string(salt), Iters: count}
	return scram.StoredCredentials{KeyFactors: factors, StoredKey: storedKey, ServerKey: serverKey}, errors.Join(err1, err2, err3, err4)
}

// credentials returns a user's keys, and notes the role's rights in login.
//
// A user who does not exist costs the same look-ups, and gets keys that no
// password fits and a salt that is the same at each try on every gateway, as a
// real one would be. The superuser's keys are the secret behind that salt.
func (c *conn) credentials(login *session.Login) (scram.StoredCredentials, error) {
	superuser, err1 := c.server.Database.Role(c.ctx, session.Superuser)
	role, err2 := c.server.Database.Role(c.ctx, login.User)
	if err := cmp.Or(err1, err2); err != nil {
		return scram.StoredCredentials{}, err
	}
	if role != nil {
		login.Superuser = role.Superuser
		if role.Name == session.Superuser && c.server.Verifier != "" {
			return parseVerifier(c.server.Verifier)
		}
		return parseVerifier(role.Verifier)
	}
	var secret []byte
	if superuser != nil {
		secret = []byte(superuser.Verifier)
	}
	salt := hmac.New(sha256.New, secret)
	salt.Write([]byte(login.User))
	return scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: string(salt.Sum(nil)[:saltBytes]), Iters: iterations}}, nil
}

func (c *conn) authenticate(login *session.Login) error {
	c.in.SetMaxBodyLen(maxLoginBytes)
	first, err := challenge[*pgproto3.SASLInitialResponse](c, pgproto3.AuthTypeSASL,
		&pgproto3.AuthenticationSASL{AuthMechanisms: []string{mechanism}})
	if err != nil {
		return err
	}
	if first.AuthMechanism != mechanism {
		return pgerr.New(pgerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	keys, err := c.credentials(login)
	if err != nil {
		return err
	}
	// The name in the exchange is ignored, as in PostgreSQL: clients leave it empty.
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return keys, nil })
	if err != nil {
		return err
	}
	exchange := verifier.NewConversation()
	reply, err := exchange.Step(string(first.Data))
	if err != nil {
		return pgerr.New(pgerr.ProtocolViolation, "malformed SCRAM message").WithDetail("%v", err)
	}
	final, err := challenge[*pgproto3.SASLResponse](c, pgproto3.AuthTypeSASLContinue,
		&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)})
	if err != nil {
		return err
	}
	if reply, err = exchange.Step(string(final.Data)); err != nil || !exchange.Valid() {
		return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, login.User)
	}
	c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	c.out.send(&pgproto3.AuthenticationOk{})
	return nil
}

// challenge sends one step of the exchange, and returns the client's answer.
func challenge[Answer pgproto3.FrontendMessage](c *conn, step uint32, m pgproto3.BackendMessage) (Answer, error) {
	var answer Answer
	if err := c.in.SetAuthType(step); err != nil {
		return answer, err
	}
	c.out.send(m)
	c.out.flush()
	message, err := c.receive()
	if err != nil {
		return answer, err
	}
	answer, ok := message.(Answer)
	if !ok {
		return answer, pgerr.New(pgerr.ProtocolViolation, "expected SASL response")
	}
	return answer, nil
}
