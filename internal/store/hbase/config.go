package hbase

import (
	"cmp"
	"context"
	"net"
	"strconv"
	"strings"
	"time"

	"pghbase/internal/kerberos"
	"pghbase/internal/pgerr"
)

// Config says how to reach a cluster. Only Quorum is required.
type Config struct {
	// Quorum is ZooKeeper's "host[:port][,...][/znode]". The port defaults to
	// 2181 and the znode to /hbase.
	Quorum string
	// User is the name that HBase sees without Kerberos; the default is "pghbase".
	User string
	// Kerberos, unless nil, is demanded of every server.
	Kerberos *kerberos.Config
	// The servers' principals are both hbase/_HOST by default.
	MasterPrincipal, RegionServerPrincipal string
	// Protection is the set of levels that will do, or empty for all. The strongest that a server offers is used.
	Protection kerberos.Protection
	// TLS, unless nil, is demanded of every server but ZooKeeper.
	TLS *TLS
	// ConnectTimeout is how long a server may be unreachable, if none can take over from it; the default is 5 s.
	ConnectTimeout time.Duration
	// RetryTimeout is how long a region may be moving, busy or in recovery. The
	// default is 3 minutes, twice what ZooKeeper takes by default to notice a death.
	RetryTimeout time.Duration
	// CallTimeout is how long a live server may take over one call; the default is 60 s.
	CallTimeout time.Duration
	// Scanners is how many may be at work on one region server at once; the default is DefaultScanners.
	Scanners int
	// Dial opens every connection; the default is net.Dialer's.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// DefaultScanners leaves some of a region server's 30 handlers for gets and writes.
const DefaultScanners = 24

const (
	defaultZooKeeperPort = "2181"
	defaultZnode         = "/hbase"
)

func (c Config) withDefaults() Config {
	c.User = cmp.Or(c.User, "pghbase")
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 5*time.Second)
	c.RetryTimeout = cmp.Or(c.RetryTimeout, 3*time.Minute)
	c.CallTimeout = cmp.Or(c.CallTimeout, time.Minute)
	c.Scanners = cmp.Or(c.Scanners, DefaultScanners)
	if c.Dial == nil {
		c.Dial = new(net.Dialer).DialContext
	}
	return c
}

// check refuses settings that cannot be honoured, before any server is asked.
func (c Config) check() error {
	if c.Protection != 0 && c.Kerberos == nil {
		return pgerr.New(pgerr.InvalidParameterValue, "the protection %v needs Kerberos", c.Protection).WithHint(kerberosHint)
	}
	if strings.Contains(c.MasterPrincipal+c.RegionServerPrincipal, ",") {
		return pgerr.Unsupported("a choice of server principals").WithHint("Name one with --hbase-principal.")
	}
	if c.TLS == nil {
		return nil
	}
	_, err := c.TLS.load("")
	return err
}

// quorum is ZooKeeper's servers, and the znode under which HBase lives.
type quorum struct {
	members []string
	znode   string
}

func parseQuorum(text, defaultPort string) (quorum, error) {
	hosts, znode, _ := strings.Cut(text, "/")
	q := quorum{znode: defaultZnode}
	if znode != "" {
		q.znode = "/" + znode
	}
	for member := range strings.SplitSeq(hosts, ",") {
		member = strings.TrimSpace(member)
		host, port, err := net.SplitHostPort(member)
		if err != nil {
			host, port = strings.Trim(member, "[]"), defaultPort
		}
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 || host == "" {
			return q, pgerr.New(pgerr.InvalidParameterValue, "invalid ZooKeeper quorum %q", text).
				WithHint("Write it as host:port[,host:port...][/znode].")
		}
		q.members = append(q.members, net.JoinHostPort(host, port))
	}
	return q, nil
}
