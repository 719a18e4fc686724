package main

import (
	"cmp"
	"os"

	"pghbase/internal/kerberos"
	"pghbase/internal/store/hbase"
)

// These have no flags, since other users can read a command line.
const (
	keyStorePasswordVariable   = "PGHBASE_HBASE_KEYSTORE_PASSWORD"
	trustStorePasswordVariable = "PGHBASE_HBASE_TRUSTSTORE_PASSWORD"
)

// clusterFlags say how to reach HBase. Each wins over what --hbase-conf finds.
type clusterFlags struct {
	HBase           string `name:"hbase" xor:"store" placeholder:"QUORUM[/ZNODE]" help:"The cluster's ZooKeeper servers, each host[:port], with commas between."`
	HBaseConf       string `name:"hbase-conf" xor:"store" type:"existingdir" placeholder:"DIR" help:"A directory with the cluster's hbase-site.xml, for its address, Kerberos and TLS."`
	Namespace       string `default:"pghbase" help:"The HBase namespace of the gateway's own tables."`
	HBaseUser       string `name:"hbase-user" default:"pghbase" help:"The user name that HBase sees without Kerberos."`
	Principal       string `placeholder:"NAME[@REALM]" help:"Use Kerberos as this principal. With no keytab, its ticket is in kinit's cache."`
	Keytab          string `type:"existingfile" placeholder:"FILE" help:"Use Kerberos with the keys in this file."`
	HBasePrincipal  string `name:"hbase-principal" placeholder:"NAME/_HOST" help:"The principal of HBase's servers (default: hbase/_HOST)."`
	HBaseProtection string `name:"hbase-protection" placeholder:"LEVELS" help:"Which of authentication, integrity and privacy will do. The strongest on offer is used."`
	HBaseTLS        bool   `name:"hbase-tls" help:"Use TLS towards HBase. Either store implies it."`
	HBaseTrustStore string `name:"hbase-truststore" type:"existingfile" placeholder:"FILE" help:"The authorities of HBase's certificates, in PEM, JKS or PKCS #12 (default: the system's)."`
	HBaseKeyStore   string `name:"hbase-keystore" type:"existingfile" placeholder:"FILE" help:"Our key and certificate towards HBase, in PEM, JKS or PKCS #12."`
}

func (f *clusterFlags) namesHBase() bool { return f.HBase != "" || f.HBaseConf != "" }

func (f *clusterFlags) hbaseConfig() (config hbase.Config, err error) {
	config.Quorum = f.HBase
	if f.HBaseConf != "" {
		if config, err = hbase.ReadConfig(f.HBaseConf); err != nil {
			return config, err
		}
	}
	config.User = f.HBaseUser
	if f.Principal != "" || f.Keytab != "" {
		config.Kerberos = &kerberos.Config{Principal: f.Principal, Keytab: f.Keytab}
	}
	config.MasterPrincipal = cmp.Or(f.HBasePrincipal, config.MasterPrincipal)
	config.RegionServerPrincipal = cmp.Or(f.HBasePrincipal, config.RegionServerPrincipal)
	if config.TLS == nil && (f.HBaseTLS || f.HBaseTrustStore != "" || f.HBaseKeyStore != "") {
		config.TLS = new(hbase.TLS)
	}
	if t := config.TLS; t != nil {
		t.TrustStore, t.TrustStorePassword = cmp.Or(f.HBaseTrustStore, t.TrustStore), cmp.Or(os.Getenv(trustStorePasswordVariable), t.TrustStorePassword)
		t.KeyStore, t.KeyStorePassword = cmp.Or(f.HBaseKeyStore, t.KeyStore), cmp.Or(os.Getenv(keyStorePasswordVariable), t.KeyStorePassword)
	}
	levels, err := kerberos.ParseProtection(f.HBaseProtection)
	config.Protection = cmp.Or(levels, config.Protection)
	return config, err
}
