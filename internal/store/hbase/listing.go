package hbase

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"pghbase/internal/store"
)

// ListTables implements store.Store.
func (s *Store) ListTables(ctx context.Context) (names []string, _ error) {
	var found pb.GetTableNamesResponse
	if err := s.askMaster(ctx, "GetTableNames", &pb.GetTableNamesRequest{}, &found); err != nil {
		return nil, err
	}
	for _, name := range found.TableNames {
		names = append(names, strings.TrimPrefix(string(name.Namespace)+":"+string(name.Qualifier), defaultNamespace+":"))
	}
	slices.Sort(names)
	return names, nil
}

// Regions implements store.Store.
func (s *Store) Regions(ctx context.Context, table string) ([]store.Region, error) {
	var l layout
	if err := s.retry(ctx, func() (err error) { l, err = s.reload(ctx, table); return err }); err != nil {
		return nil, err
	}
	regions := make([]store.Region, len(l))
	for i, r := range l {
		if regions[i].Range = (store.Range{Start: bytes.Clone(r.Start), Stop: bytes.Clone(r.Stop)}); r.server != nil {
			regions[i].Server = r.server.address
		}
	}
	return regions, nil
}
