package servers

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Realm is that of every test KDC.
const Realm = "PGHBASE.TEST"

// KDC is a throw-away MIT Kerberos realm.
type KDC struct {
	process
	// Krb5Conf is the file that tells clients of it.
	Krb5Conf string
	dir      string
}

const krb5Conf = `[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  rdns = false
  udp_preference_limit = 1
[realms]
  %[1]s = {
    kdc = %[2]s
  }
`

const kdcConf = `[kdcdefaults]
  kdc_listen = %[2]s
  kdc_tcp_listen = %[2]s
[realms]
  %[1]s = {
    database_name = %[3]s/principals
    key_stash_file = %[3]s/stash
    max_renewable_life = 1d
    default_principal_flags = +preauth
  }
[logging]
  kdc = STDERR
`

// StartKDC returns once a KDC that keeps its files in dir answers. The caller stops it.
func StartKDC(ctx context.Context, dir string) (*KDC, error) {
	var port int
	if err := claimPorts(&port); err != nil {
		return nil, err
	}
	k, address := &KDC{dir: dir, Krb5Conf: filepath.Join(dir, "krb5.conf")}, fmt.Sprintf("%s:%d", loopback, port)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for name, text := range map[string]string{"krb5.conf": krb5Conf, "kdc.conf": kdcConf} {
		if err := os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, text, Realm, address, dir), 0o600); err != nil {
			return nil, err
		}
	}
	if err := run(k.Command("kdb5_util", "create", "-s", "-P", "throw-away")); err != nil {
		return nil, err
	}
	k.process = process{name: "the KDC", log: filepath.Join(dir, "kdc.log"), cmd: k.Command("krb5kdc", "-n"), stopSignal: syscall.SIGKILL}
	return k, k.start(ctx, func() bool { return listens(address) })
}

func listens(address string) bool {
	c, err := net.Dial("tcp", address)
	return err == nil && c.Close() == nil
}

// Command returns one of MIT's tools, set to use this realm.
func (k *KDC) Command(tool string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath(tool); err != nil {
		tool = filepath.Join("/usr/sbin", tool) // which only root has on its path
	}
	cmd := exec.Command(tool, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+k.Krb5Conf, "KRB5_KDC_PROFILE="+filepath.Join(k.dir, "kdc.conf"))
	return cmd
}

// Add creates a principal, with any of kadmin's options, and returns its keytab.
func (k *KDC) Add(principal string, options ...string) (keytab string, _ error) {
	keytab = filepath.Join(k.dir, strings.ReplaceAll(principal, "/", "_")+".keytab")
	if err := run(k.Command("kadmin.local", append(append([]string{"addprinc", "-randkey"}, options...), principal)...)); err != nil {
		return "", err
	}
	return keytab, k.Rekey(principal, keytab)
}

// Rekey gives a principal new keys, and adds them to a keytab.
func (k *KDC) Rekey(principal, keytab string) error {
	return run(k.Command("kadmin.local", "ktadd", "-k", keytab, principal))
}
