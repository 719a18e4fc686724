package hbase

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"pghbase/internal/pgerr"
)

// An older server passes over the conditions in a batch, and writes regardless.
const oldestMajor, oldestMinor = 2, 4

// The values of ClusterStatus's Option.
const (
	versionOption     = 0
	liveServersOption = 2
)

// liveServer is a region server as the master knows it.
type liveServer struct {
	address string
	// name is its ServerName message.
	name []byte
	// reported is what its clock showed at its last report, if it has made one.
	reported time.Time
}

// clusterStatus returns the fields of a ClusterStatus with one part filled in.
func (s *Store) clusterStatus(ctx context.Context, option uint64) (fields, error) {
	var question message
	question.uint(1, option)
	answer, err := s.tellMaster(ctx, "GetClusterStatus", question)
	return fields{rest: field(answer, 1).bytes}, err
}

// version returns the master's version, and refuses one that is too old.
func (s *Store) version(ctx context.Context) (string, error) {
	status, err := s.clusterStatus(ctx, versionOption)
	if err != nil {
		return "", err
	}
	version := string(field(field(status.rest, 1).bytes, 1).bytes) // hbase_version.version
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < oldestMajor || major == oldestMajor && minor < oldestMinor {
		return version, pgerr.Unsupported("HBase version %q", version).
			WithHint("pghbase needs HBase %d.%d or later, for batches of conditional writes.", oldestMajor, oldestMinor)
	}
	return version, nil
}

func (s *Store) liveServers(ctx context.Context) (servers []liveServer, _ error) {
	status, err := s.clusterStatus(ctx, liveServersOption)
	for status.find(2) { // live_servers
		live := liveServer{name: field(status.bytes, 1).bytes}
		live.address, _ = addressIn(live.name)
		if at := field(field(status.bytes, 2).bytes, 8).uint; at > 0 { // server_load.report_end_time
			live.reported = time.UnixMilli(int64(at))
		}
		servers = append(servers, live)
	}
	return servers, err
}

// addressIn reads a ServerName.
func addressIn(name []byte) (address string, ok bool) {
	host, port := field(name, 1).bytes, field(name, 2).uint
	return net.JoinHostPort(string(host), strconv.FormatUint(port, 10)), len(host) > 0 && port > 0
}
