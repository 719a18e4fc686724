package hbase

import (
	"cmp"
	"context"
	"encoding/xml"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"pghbase/internal/pgerr"
)

// Config says how to reach a cluster. Only Quorum is required.
type Config struct {
	// Quorum is ZooKeeper's "host[:port][,...][/znode]". The port defaults to
	// 2181 and the znode to /hbase.
	Quorum string
	// User is the name that HBase sees; the default is "pghbase".
	User string
	// ConnectTimeout is how long a server may be unreachable; the default is 5 s.
	ConnectTimeout time.Duration
	// RetryTimeout is how long a region may be moving or busy; the default is 30 s.
	RetryTimeout time.Duration
	// CallTimeout is how long a live server may take over one call; the default is 60 s.
	CallTimeout time.Duration
	// Dial opens every connection; the default is net.Dialer's.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

const (
	defaultZooKeeperPort = "2181"
	defaultZnode         = "/hbase"
)

func (c Config) withDefaults() Config {
	c.User = cmp.Or(c.User, "pghbase")
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 5*time.Second)
	c.RetryTimeout = cmp.Or(c.RetryTimeout, 30*time.Second)
	c.CallTimeout = cmp.Or(c.CallTimeout, time.Minute)
	if c.Dial == nil {
		c.Dial = new(net.Dialer).DialContext
	}
	return c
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

// ReadConfig reads the hbase-site.xml in a cluster's configuration directory.
func ReadConfig(dir string) (Config, error) {
	path := filepath.Join(dir, "hbase-site.xml")
	site, err := readSite(path)
	if err != nil {
		return Config{}, pgerr.New(pgerr.InvalidParameterValue, "could not read %s: %w", path, err)
	}
	if method := site["hbase.security.authentication"]; method != "" && !strings.EqualFold(method, "simple") {
		return Config{}, pgerr.Unsupported("HBase authentication by %s", method)
	}
	if site["hbase.zookeeper.quorum"] == "" {
		return Config{}, pgerr.New(pgerr.InvalidParameterValue, "%s does not set hbase.zookeeper.quorum", path)
	}
	q, err := parseQuorum(site["hbase.zookeeper.quorum"], cmp.Or(site["hbase.zookeeper.property.clientPort"], defaultZooKeeperPort))
	if err != nil {
		return Config{}, err
	}
	return Config{Quorum: strings.Join(q.members, ",") + cmp.Or(site["zookeeper.znode.parent"], q.znode)}, nil
}

// readSite returns a Hadoop configuration file's properties, with references
// such as ${other.property} filled in.
func readSite(path string) (map[string]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	if err := xml.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	site := map[string]string{}
	var references []string
	for _, p := range file.Properties {
		site[strings.TrimSpace(p.Name)] = strings.TrimSpace(p.Value)
	}
	for name, value := range site {
		references = append(references, "${"+name+"}", value)
	}
	fill := strings.NewReplacer(references...)
	for name, value := range site {
		site[name] = fill.Replace(value)
	}
	return site, nil
}
