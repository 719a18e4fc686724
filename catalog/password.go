package catalog

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"
)

// The way that passwords are checked, with PostgreSQL's parameters.
const (
	Mechanism  = "SCRAM-SHA-256"
	Iterations = 4096
	SaltBytes  = 16
)

// NewVerifier returns what a role stores in place of its password, in PostgreSQL's form.
func NewVerifier(password string) (string, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients too take a password as it is when SASLprep refuses it.
		client, _ = scram.SHA256.NewClientUnprepped("", password, "")
	}
	salt := make([]byte, SaltBytes)
	_, _ = rand.Read(salt)
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: Iterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s$%d:%s$%s:%s", Mechanism, Iterations, encode(salt), encode(keys.StoredKey), encode(keys.ServerKey)), err
}

var verifierSyntax = regexp.MustCompile(`^` + Mechanism + `\$([1-9]\d*):(.+)\$(.+):(.+)$`)

// ParseVerifier returns a verifier's keys, and whether the text is one.
func ParseVerifier(verifier string) (keys scram.StoredCredentials, ok bool) {
	parts := verifierSyntax.FindStringSubmatch(verifier)
	if parts == nil {
		return keys, false
	}
	count, err1 := strconv.Atoi(parts[1])
	salt, err2 := base64.StdEncoding.DecodeString(parts[2])
	storedKey, err3 := base64.StdEncoding.DecodeString(parts[3])
	serverKey, err4 := base64.StdEncoding.DecodeString(parts[4])
	keys = scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: string(salt), Iters: count}, StoredKey: storedKey, ServerKey: serverKey}
	return keys, errors.Join(err1, err2, err3, err4) == nil && len(storedKey) == sha256.Size && len(serverKey) == sha256.Size
}
