package hdfs

import (
	"cmp"
	"context"
	"fmt"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"pghbase/internal/kerberos"
)

const defaultPrincipal = "nn/_HOST"

// secure takes the demands of the configuration, and of the cluster's files.
func (f *FS) secure(c Config) error {
	var site hadoopconf.HadoopConf
	var err error
	if c.ConfDir != "" {
		if site, err = hadoopconf.Load(c.ConfDir); err != nil {
			return fmt.Errorf("could not read Hadoop's configuration in %s: %w", c.ConfDir, err)
		}
	}
	asked := hdfs.ClientOptionsFromConf(site)
	f.options.DataTransferProtection, f.options.SkipSaslForPrivilegedDatanodePorts = asked.DataTransferProtection, asked.SkipSaslForPrivilegedDatanodePorts
	if f.kerberos = c.Kerberos; f.kerberos == nil && asked.KerberosClient != nil {
		f.kerberos = new(kerberos.Config)
	}
	f.principal = cmp.Or(c.Principal, asked.KerberosServicePrincipleName, defaultPrincipal)
	f.protection, err = kerberos.ParseProtection(site["hadoop.rpc.protection"])
	return err
}

// logIn needs the lock. It does nothing without Kerberos, or a second time.
func (f *FS) logIn() (err error) {
	if f.kerberos == nil || f.login != nil {
		return nil
	}
	if f.login, err = kerberos.Open(context.Background(), *f.kerberos); err == nil {
		// Any other name would be that of someone for whom we act.
		f.options.User, f.options.NamenodeDialFunc = f.login.Principal(), f.dialSecurely
	}
	return err
}
