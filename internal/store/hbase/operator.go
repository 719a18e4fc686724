package hbase

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"pghbase/internal/pgerr"
)

var adminService = service{name: "AdminService", role: clientService.role, ping: "GetServerInfo"}

// Operator does to a cluster what its operators and its balancer do, for the tests
// of every layer. A region is named by its table and one of its keys.
type Operator struct{ *Store }

// region asks hbase:meta, and leaves the store's cache alone.
func (o Operator) region(ctx context.Context, table string, key []byte) (r *region, err error) {
	err = o.retry(ctx, func() error {
		l, err := o.readLayout(ctx, table)
		if err == nil {
			r, err = served(l.holding(key), table, key)
		}
		return err
	})
	return r, err
}

// ServerOf returns the address of a region's server.
func (o Operator) ServerOf(ctx context.Context, table string, key []byte) (string, error) {
	r, err := o.region(ctx, table, key)
	if err != nil {
		return "", err
	}
	return r.server.address, nil
}

// Servers returns the addresses of the region servers that the master takes to be alive.
func (o Operator) Servers(ctx context.Context) (addresses []string, _ error) {
	servers, err := o.liveServers(ctx)
	for _, live := range servers {
		addresses = append(addresses, live.address)
	}
	return addresses, err
}

// Tables returns the names of the tables that are not HBase's own.
func (o Operator) Tables(ctx context.Context) ([]string, error) { return o.tableNames(ctx) }

// Split starts a new region at a key.
func (o Operator) Split(ctx context.Context, table string, key []byte) error {
	r, err := o.region(ctx, table, key)
	if err != nil {
		return err
	}
	// A name is table,start,id.encoded.
	id, _, _ := bytes.Cut(r.name[bytes.LastIndexByte(r.name, ',')+1:], []byte("."))
	number, err := strconv.ParseUint(string(id), 10, 64)
	if err != nil {
		return err
	}
	info, err := proto.Marshal(&pb.RegionInfo{RegionId: &number, TableName: parseTableName(table), StartKey: r.Start, EndKey: r.Stop})
	if err != nil {
		return err
	}
	var m message
	m.bytes(1, info)
	m.bytes(2, key)
	return o.runProcedure(ctx, "SplitRegion", raw(m))
}

// MergeWithNext joins a region and the one after it.
func (o Operator) MergeWithNext(ctx context.Context, table string, key []byte) error {
	first, err := o.region(ctx, table, key)
	if err != nil {
		return err
	}
	if len(first.Stop) == 0 {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the region is the table's last")
	}
	next, err := o.region(ctx, table, first.Stop)
	if err != nil {
		return err
	}
	var m message
	first.specifyEncoded(&m)
	next.specifyEncoded(&m)
	return o.runProcedure(ctx, "MergeTableRegions", raw(m))
}

// specifyEncoded is specify for the calls that take only the hash which ends a name.
func (r *region) specifyEncoded(m *message) {
	const byEncodedName, encodedLength = 2, 32
	m.nest(1, func() {
		m.uint(1, byEncodedName)
		m.bytes(2, r.name[len(r.name)-1-encodedLength:len(r.name)-1])
	})
}

// Move gives a region to another server.
func (o Operator) Move(ctx context.Context, table string, key []byte) error {
	r, err := o.region(ctx, table, key)
	if err != nil {
		return err
	}
	servers, err := o.liveServers(ctx)
	if err != nil {
		return err
	}
	other := slices.IndexFunc(servers, func(live liveServer) bool { return live.address != r.server.address })
	if other < 0 {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the cluster has only one region server")
	}
	var m message
	r.specifyEncoded(&m)
	m.bytes(2, servers[other].name)
	_, err = o.tellMaster(ctx, "MoveRegion", m)
	return err
}

// Flush moves a table's cells from memory to files.
func (o Operator) Flush(ctx context.Context, table string) error {
	return o.tellRegions(ctx, table, "FlushRegion", nil)
}

// Compact starts a major compaction of a table.
func (o Operator) Compact(ctx context.Context, table string) error {
	var major message
	major.bool(2, true)
	return o.tellRegions(ctx, table, "CompactRegion", major)
}

func (o Operator) tellRegions(ctx context.Context, table, name string, rest message) error {
	return o.retry(ctx, func() error {
		o.layouts.Delete(table)
		regions, err := o.everyRegion(ctx, table)
		for i := 0; i < len(regions) && err == nil; i++ {
			var call request
			regions[i].specify(&call.message)
			call.message = append(call.message, rest...)
			admin := o.server(endpoint{adminService, regions[i].server.address})
			err = admin.call(ctx, method{name: name}, &call, nil, func([]byte) error { return nil })
		}
		return err
	})
}

// Grant sets a user's permissions, which it takes as HBase's shell does: letters
// of RWXCA, and a table or @namespace.
func (o Operator) Grant(ctx context.Context, user, letters, scope string) error {
	var m message
	m.nest(1, func() { // user_permission
		m.string(1, user)
		m.nest(3, func() { m.permission(scope, letters) })
	})
	_, err := o.tellMaster(ctx, "Grant", m)
	return err
}
