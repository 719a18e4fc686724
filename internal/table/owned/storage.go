package owned

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/keyrange"
	"pghbase/internal/pgerr"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
	"pghbase/internal/txn"
)

// Site is where a database keeps its rows and index entries.
type Site struct {
	Store     store.Store
	Namespace string
}

func (s Site) sharedName() string { return s.Namespace + ":shared" }

func (s Site) ownName(storage uint64) string { return fmt.Sprintf("%s:s%d", s.Namespace, storage) }

// prefix starts the keys of a storage in the shared table. No uvarint starts another.
func prefix(storage uint64) []byte { return slices.Clip(binary.AppendUvarint(nil, storage)) }

// Shared returns the HBase table and the key prefix of a storage that has no table of its own.
func (s Site) Shared(storage uint64) (string, []byte) { return s.sharedName(), prefix(storage) }

// place returns the HBase table of a storage, and what comes before the fields of its keys.
func (s Site) place(o *options, storage uint64, buckets int) (string, keyrange.Layout) {
	if o.shares() {
		return s.sharedName(), keyrange.Layout{Prefix: prefix(storage)}
	}
	return s.ownName(storage), keyrange.Layout{Buckets: buckets, Hash: crc32.ChecksumIEEE}
}

// Create makes sure that there is a place for a storage: def's own, or that of one
// of its indexes. A number must never be used twice.
func (s Site) Create(ctx context.Context, def *catalog.Table, storage uint64) error {
	o, err := readOptions(def)
	if err != nil {
		return err
	}
	name, _ := s.place(&o, storage, 0)
	var splits [][]byte
	if def.Kind == catalog.Owned && storage == def.Storage {
		splits = o.splits(def)
	}
	attributes := map[string]string{}
	if o.compression != "" {
		attributes["COMPRESSION"] = strings.ToUpper(o.compression)
	}
	if _, err := s.Store.DescribeTable(ctx, name); !pgerr.Is(err, pgerr.FDWTableNotFound) {
		return err
	}
	if err := s.Store.CreateTable(ctx, txn.Layout(name, attributes), splits); !pgerr.Is(err, pgerr.DuplicateTable) {
		return err
	}
	return nil
}

// Place returns the HBase table of a storage of def's, and the keys of it that the storage has.
func (s Site) Place(def *catalog.Table, storage uint64) (string, store.Range, error) {
	o, err := readOptions(def)
	name, layout := s.place(&o, storage, 0)
	extent := layout.Extent()
	return name, store.Range{Start: extent.Lo, Stop: extent.Hi}, err
}

// splits returns the first keys of a new table's regions.
func (o *options) splits(def *catalog.Table) (keys [][]byte) {
	for bucket := 1; bucket < o.buckets; bucket++ {
		keys = append(keys, []byte{byte(bucket)})
	}
	shape := rowShape(def)
	for _, value := range o.splitAt {
		keys = append(keys, shape.AppendField(nil, 0, value))
	}
	slices.SortFunc(keys, bytes.Compare)
	return slices.CompactFunc(keys, bytes.Equal)
}

// Drop removes a storage, if it exists. In the shared table that takes time in
// proportion to its rows.
func (s Site) Drop(ctx context.Context, storage uint64) error {
	err := s.Store.DropTable(ctx, s.ownName(storage))
	if pgerr.Is(err, pgerr.FDWTableNotFound) {
		err = s.Erase(ctx, ranges.Prefixed(prefix(storage)))
	}
	if pgerr.Is(err, pgerr.FDWTableNotFound) {
		return nil
	}
	return err
}

// Erase deletes some keys of the shared table, with markers that hide even versions still on their way.
func (s Site) Erase(ctx context.Context, keys ranges.Span) error {
	const replyBytes = 128 << 10
	read := keysOf(s.sharedName())
	scanner := s.Store.Scan(ctx, store.Scan{Read: read, Ranges: []store.Range{{Start: keys.Lo, Stop: keys.Hi}}, Bulk: true, ReplyBytes: replyBytes})
	defer scanner.Close()
	everything := []store.Change{{Kind: store.DeleteFamily, Column: store.Column{Family: read.Families[0]}, Timestamp: math.MaxInt64 - 1}}
	for {
		block, err := scanner.Next()
		if block == nil {
			return err
		}
		deletes := make([]store.Mutation, block.Len())
		for i := range deletes {
			deletes[i] = store.Mutation{Row: block.Row(i).Key(), Changes: everything}
		}
		_, err = s.Store.Write(ctx, read.Table, deletes)
		if block.Release(); err != nil {
			return err
		}
	}
}

// keysOf reads each key that has a version, whoever wrote it.
func keysOf(name string) store.Read {
	read := txn.Cells(name)
	read.KeysOnly = true
	return read
}
