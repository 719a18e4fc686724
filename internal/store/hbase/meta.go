package hbase

import (
	"bytes"
	"context"
	"regexp"
	"strings"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

var tableNamePattern = regexp.MustCompile(`^(?:([\pL\p{Nd}_]{1,255}):)?([\pL\p{Nd}_][\pL\p{Nd}_.-]{0,254})$`)

const defaultNamespace = "default"

// parseTableName returns nil for a name that no table can have.
func parseTableName(table string) *pb.TableName {
	parts := tableNamePattern.FindStringSubmatch(table)
	if parts == nil {
		return nil
	}
	if parts[1] == "" {
		parts[1] = defaultNamespace
	}
	return &pb.TableName{Namespace: []byte(parts[1]), Qualifier: []byte(parts[2])}
}

func (s *Store) metaRegion(ctx context.Context) (*region, error) {
	if r := s.meta.Load(); r != nil && !r.stale.Load() {
		return r, nil
	}
	address, err := s.lookUp(ctx, metaZnode)
	if err != nil {
		return nil, err
	}
	r := &region{name: []byte("hbase:meta,,1"), server: s.server(endpoint{clientService, address})}
	s.meta.Store(r)
	return r, nil
}

// readLayout scans hbase:meta, which has a row "table" with the table's state
// and then a row "table,start,id" for each region. It orders rows by those parts
// and not by their bytes, so "table ,," is the first key beyond them.
func (s *Store) readLayout(ctx context.Context, table string) (layout, error) {
	if parseTableName(table) == nil {
		return nil, tableNotFound(table)
	}
	meta, err := s.metaRegion(ctx)
	if err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(table, defaultNamespace+":")
	c := cursor{region: meta, ranges: []store.Range{{Start: []byte(name), Stop: []byte(name + " ,,")}}, scan: &store.Scan{
		Read: store.Read{Columns: []store.Column{
			{Family: "info", Qualifier: "regioninfo"}, {Family: "info", Qualifier: "server"},
			{Family: "info", Qualifier: "serverstartcode"}, {Family: "table", Qualifier: "state"},
		}},
	}}
	defer c.close()
	var regions []*region
	for !c.done {
		block, err := c.fetch(ctx, allRows)
		if err != nil {
			return nil, err
		}
		for i := range block.Len() {
			r, err := s.parseMetaRow(table, block.Row(i))
			if err != nil {
				return nil, err
			}
			if r != nil {
				regions = append(regions, r)
			}
		}
		block.Release()
	}
	if len(regions) == 0 {
		return nil, tableNotFound(table)
	}
	return newLayout(regions), nil
}

// parseMetaRow returns nil for a row that is no live, primary region.
func (s *Store) parseMetaRow(table string, row store.Row) (*region, error) {
	const disabled = 1
	r, live := &region{name: bytes.Clone(row.Key())}, false
	for cell := new(store.Cell); len(row) > 0; {
		row = row.Next(cell)
		switch string(cell.Qualifier) {
		case "state":
			if f := (fields{rest: cell.Value}); f.find(1) && f.uint == disabled {
				return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "HBase table %q is disabled", table)
			}
		case "server":
			if len(cell.Value) > 0 {
				r.server = s.server(endpoint{clientService, string(cell.Value)})
			}
		case "serverstartcode":
			r.serverStart = string(cell.Value)
		case "regioninfo":
			var info pb.RegionInfo
			if err := proto.Unmarshal(bytes.TrimPrefix(cell.Value, []byte("PBUF")), &info); err != nil {
				return nil, pgerr.New(pgerr.FDWError, "could not read region %q in hbase:meta: %w", r.name, err)
			}
			r.Start, r.Stop = info.GetStartKey(), info.GetEndKey()
			live = !info.GetSplit() && !info.GetOffline() && info.GetReplicaId() == 0
		}
	}
	if !live {
		return nil, nil
	}
	return r, nil
}
