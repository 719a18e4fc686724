package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"pghbase/internal/pgerr"
)

// Config says who we are. With no Keytab, the ticket comes from a cache.
type Config struct {
	// Principal is name[/instance][@REALM], where _HOST stands for this machine.
	// The default is the keytab's first, or the owner of the cache.
	Principal string
	Keytab    string
	// Cache is a file that kinit writes; the default is $KRB5CCNAME, or else kinit's.
	Cache string
	// Krb5Conf describes the realms; the default is $KRB5_CONFIG, or else /etc/krb5.conf.
	Krb5Conf string
}

// ticket is a ticket-granting ticket.
type ticket = credentials.Credential

func (c Config) realms() (*config.Config, error) {
	path := cmp.Or(c.Krb5Conf, os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	realms, err := config.Load(path)
	// The directives that the library does not know are those of Kerberos 4.
	if _, obsolete := errors.AsType[config.UnsupportedDirective](err); err != nil && !obsolete {
		return nil, refused("could not read %s: %v", path, err).WithHint("Set KRB5_CONFIG to the cluster's krb5.conf.")
	}
	return realms, nil
}

func refused(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidAuthorization, format, args...)
}

// OnHost returns a principal with _HOST filled in, as Hadoop does.
func OnHost(principal, host string) string {
	return strings.Replace(principal, "/_HOST", "/"+strings.ToLower(host), 1)
}

// name returns the principal that is asked for, which has no parts if none is.
func (c Config) name(realms *config.Config) (name types.PrincipalName, realm string, err error) {
	if c.Principal == "" {
		return name, "", nil
	}
	host, err := os.Hostname()
	name, realm = types.ParseSPNString(OnHost(c.Principal, host))
	return name, cmp.Or(realm, realms.LibDefaults.DefaultRealm), err
}

func owner(t *ticket) string {
	return t.Client.PrincipalName.PrincipalNameString() + "@" + t.Client.Realm
}

func grantingService(realm string) types.PrincipalName {
	return types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+realm)
}

// fromKeytab reads the keytab each time, so that its keys may change.
func (c Config) fromKeytab(realms *config.Config) (*ticket, error) {
	keys, err := keytab.Load(c.Keytab)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, refused("could not read the keytab: %w", err)
	}
	if err != nil || len(keys.Entries) == 0 {
		return nil, refused("%s is not a keytab", c.Keytab) // the library's message would quote the file
	}
	name, realm, err := c.name(realms)
	if err != nil {
		return nil, err
	}
	if first := keys.Entries[0].Principal; c.Principal == "" {
		name.NameString, realm = first.Components, first.Realm
	}
	// The library takes the key that was written last, where the KDC takes the highest version.
	for i := range keys.Entries {
		keys.Entries[i].Timestamp = time.Unix(int64(keys.Entries[i].KVNO), 0)
	}
	// Active Directory does not negotiate FAST in the way that the library expects.
	kdc := client.NewWithKeytab(name.PrincipalNameString(), realm, keys, realms, client.DisablePAFXFAST(true))
	request, err := messages.NewASReqForTGT(realm, realms, kdc.Credentials.CName())
	if err != nil {
		return nil, err
	}
	reply, err := kdc.ASExchange(realm, request, 0)
	if err != nil {
		return nil, explain(err, "log in to Kerberos as %s@%s", name.PrincipalNameString(), realm)
	}
	return granted(&reply.KDCRepFields)
}

func granted(reply *messages.KDCRepFields) (t *ticket, err error) {
	part := &reply.DecryptedEncPart
	t = &ticket{Key: part.Key, AuthTime: part.AuthTime, StartTime: part.StartTime, EndTime: part.EndTime, RenewTill: part.RenewTill}
	t.Client.Realm, t.Client.PrincipalName = reply.CRealm, reply.CName
	t.Server.Realm, t.Server.PrincipalName = reply.Ticket.Realm, reply.Ticket.SName
	t.Ticket, err = reply.Ticket.Marshal()
	return t, err
}

const kinitHint = "Run kinit, or give --principal and --keytab."

func (c Config) fromCache(realms *config.Config) (*ticket, error) {
	path := strings.TrimPrefix(cmp.Or(c.Cache, os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())), "FILE:")
	if kind, _, typed := strings.Cut(path, ":"); typed && !strings.Contains(kind, "/") {
		return nil, pgerr.Unsupported("a Kerberos ticket cache of type %s", kind).WithHint("Set KRB5CCNAME to a file, and run kinit.")
	}
	cache, err := readCache(path)
	if err != nil {
		return nil, refused("could not read the Kerberos ticket cache %s: %v", path, err).WithHint(kinitHint)
	}
	t, found := cache.GetEntry(grantingService(cache.DefaultPrincipal.Realm))
	if !found {
		return nil, refused("%s holds no ticket-granting ticket", path).WithHint(kinitHint)
	}
	name, realm, err := c.name(realms)
	if c.Principal != "" && (!name.Equal(t.Client.PrincipalName) || realm != t.Client.Realm) {
		return nil, refused("the ticket in %s is for %s, not %s", path, owner(t), c.Principal).WithHint(kinitHint)
	}
	return t, err
}

func readCache(path string) (cache *credentials.CCache, err error) {
	defer func() {
		if recover() != nil { // the library checks no length
			err = errors.New("the file is cut short or damaged")
		}
	}()
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	cache = new(credentials.CCache)
	return cache, cache.Unmarshal(slices.Clip(data))
}

// renew has the KDC extend a ticket that has not yet expired.
func renew(t *ticket, realms *config.Config) (*ticket, error) {
	kdc, err := clientWith(t, realms)
	if err != nil {
		return nil, err
	}
	var old messages.Ticket
	if err := old.Unmarshal(t.Ticket); err != nil {
		return nil, err
	}
	_, reply, err := kdc.TGSREQGenerateAndExchange(grantingService(t.Client.Realm), t.Client.Realm, old, t.Key, true)
	if err != nil {
		return nil, explain(err, "renew the Kerberos ticket of %s", owner(t))
	}
	return granted(&reply.KDCRepFields)
}

// clientWith returns a client that leaves renewal to us. The library's own gives
// up for good once a renewable ticket has expired, and never reads a file again.
func clientWith(t *ticket, realms *config.Config) (*client.Client, error) {
	fixed := *t
	fixed.RenewTill = time.Time{}
	return client.NewFromCCache(&credentials.CCache{DefaultPrincipal: t.Client, Credentials: []*ticket{&fixed}}, realms)
}

const (
	skewHint     = "Set this machine's clock by NTP: Kerberos allows five minutes of difference."
	wrongKeyHint = "Check the principal's key with klist -kt, and export the keytab again if the key has changed."
)

// causes finds what to say in the library's errors, which are only text.
var causes = []struct {
	mark       string
	code       pgerr.Code
	what, hint string
}{
	{"KRB_AP_ERR_SKEW", pgerr.InvalidAuthorization, "the clock skew between this machine and the KDC is too great", skewHint},
	{"clock skew", pgerr.InvalidAuthorization, "the clock skew between this machine and the KDC is too great", skewHint},
	{"KRB_AP_ERR_TKT_EXPIRED", pgerr.InvalidAuthorization, "the KDC says that the ticket has expired", kinitHint + " " + skewHint},
	{"KDC_ERR_C_PRINCIPAL_UNKNOWN", pgerr.InvalidAuthorization, "the KDC does not know the principal", "Check --principal, realm included."},
	{"KDC_ERR_S_PRINCIPAL_UNKNOWN", pgerr.InvalidAuthorization, "the KDC does not know the service",
		"Check the server's principal, and that [domain_realm] in krb5.conf gives the realm of its host."},
	{"KDC_ERR_PREAUTH_FAILED", pgerr.InvalidAuthorization, "the KDC does not accept the keytab's key", wrongKeyHint},
	{"matching key not found", pgerr.InvalidAuthorization, "the keytab has no key for it that the KDC uses", wrongKeyHint},
	{"keytab incorrect", pgerr.InvalidAuthorization, "the KDC does not accept the keytab's key", wrongKeyHint},
	{"Networking_Error", pgerr.UnableToConnect, "no KDC answers", "Check the realm's kdc lines in krb5.conf."},
}

func explain(err error, doing string, args ...any) error {
	doing = fmt.Sprintf(doing, args...)
	for _, c := range causes {
		if strings.Contains(err.Error(), c.mark) {
			return pgerr.New(c.code, "could not %s: %s", doing, c.what).WithDetail("%v", err).WithHint("%s", c.hint)
		}
	}
	return refused("could not %s: %v", doing, err)
}
