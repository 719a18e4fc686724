package catalog

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/store/embedded"
)

// flakyStore counts reads, and can lose a write or its reply.
type flakyStore struct {
	store.Store
	gets                 atomic.Int64
	loseWrite, loseReply bool
}

func (s *flakyStore) Get(ctx context.Context, read store.Read, keys [][]byte) (*store.Block, error) {
	s.gets.Add(1)
	return s.Store.Get(ctx, read, keys)
}

func (s *flakyStore) Write(ctx context.Context, table string, mutations []store.Mutation) (outcomes []store.Outcome, err error) {
	if !s.loseWrite {
		outcomes, err = s.Store.Write(ctx, table, mutations)
	}
	if s.loseWrite || s.loseReply {
		return []store.Outcome{store.Unknown}, pgerr.New(pgerr.ConnectionFailure, "connection lost")
	}
	return outcomes, err
}

func newStore(t *testing.T) *flakyStore {
	s, err := embedded.OpenInMemory()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return &flakyStore{Store: s}
}

func open(t *testing.T, s store.Store) *Catalog {
	c, err := Open(t.Context(), s, "ns")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func snapshot(t *testing.T, c *Catalog) *Snapshot {
	s, err := c.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func addTable(name string) Change {
	return func(d *Draft) error {
		d.PutTable(&Table{ID: uint32(len(d.Tables("public"))), Schema: "public", Name: name})
		return nil
	}
}

func TestSnapshotIsTrustedForASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t)
		writer, reader := open(t, s), open(t, s)
		before := snapshot(t, reader)
		if err := writer.Update(t.Context(), addTable("t")); err != nil {
			t.Fatal(err)
		}
		s.gets.Store(0)
		if snapshot(t, writer).Table("public", "t") == nil || snapshot(t, reader) != before || s.gets.Load() != 0 {
			t.Fatal("within a second, each gateway should answer from what it has")
		}
		time.Sleep(trustFor)
		after := snapshot(t, reader)
		if after.Table("public", "t") == nil || before.Table("public", "t") != nil {
			t.Fatal("the change should be in a new snapshot, and only there")
		}
		time.Sleep(trustFor)
		if snapshot(t, reader) != after {
			t.Fatal("an unchanged catalog should keep its pointer")
		}
	})
}

func TestConcurrentChangesAllApply(t *testing.T) {
	const gateways, each = 4, 25
	s := newStore(t)
	var group errgroup.Group
	for g := range gateways {
		c := open(t, s)
		for i := range each {
			group.Go(func() error { return c.Update(t.Context(), addTable(fmt.Sprint(g, "_", i))) })
		}
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	ids := map[uint32]bool{}
	for _, table := range snapshot(t, open(t, s)).Tables("public") {
		ids[table.ID] = true
	}
	if len(ids) != gateways*each {
		t.Errorf("%d distinct tables, want %d", len(ids), gateways*each)
	}
}

func TestUnansweredWrite(t *testing.T) {
	s := newStore(t)
	c := open(t, s)
	s.loseReply = true
	if err := c.Update(t.Context(), addTable("landed")); err != nil {
		t.Errorf("a write that landed: %v", err)
	}
	s.loseWrite = true
	if err := c.Update(t.Context(), addTable("lost")); !pgerr.Is(err, pgerr.StatementCompletionUnknown) {
		t.Errorf("a write that may yet land: %v", err)
	}
	if tables := snapshot(t, c).Tables("public"); len(tables) != 1 || tables[0].Name != "landed" {
		t.Errorf("tables: %v", tables)
	}
}

func TestUnreadableCatalogIsRefused(t *testing.T) {
	for cell, want := range map[store.Column]pgerr.Code{formatCell: pgerr.ObjectNotInPrerequisiteState, bodyCell: pgerr.DataCorrupted} {
		s := newStore(t)
		if err := open(t, s).Update(t.Context(), addTable("t")); err != nil {
			t.Fatal(err)
		}
		damage := store.Mutation{Row: catalogRow, Changes: []store.Change{{Column: cell, Value: []byte("2")}}}
		if _, err := s.Write(t.Context(), "ns:catalog", []store.Mutation{damage}); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(t.Context(), s, "ns"); !pgerr.Is(err, want) {
			t.Errorf("with another %s: %v, want %s", cell.Qualifier, err, want)
		}
	}
}
