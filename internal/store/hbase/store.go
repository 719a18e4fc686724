package hbase

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"pghbase/internal/store"
)

// Store is a client of one cluster. It reconnects by itself after any failure.
type Store struct {
	config Config
	quorum quorum
	// life ends at Close.
	life context.Context
	end  context.CancelFunc

	mu      sync.Mutex
	servers map[endpoint]*server

	master  atomic.Pointer[server]
	meta    atomic.Pointer[region]
	layouts sync.Map // table name to layout
	lookups singleflight.Group
}

var _ store.Store = (*Store)(nil)

// Open checks that ZooKeeper and the server of hbase:meta answer.
func Open(ctx context.Context, config Config) (*Store, error) {
	q, err := parseQuorum(config.Quorum, defaultZooKeeperPort)
	if err != nil {
		return nil, err
	}
	s := &Store{config: config.withDefaults(), quorum: q, servers: map[endpoint]*server{}}
	s.life, s.end = context.WithCancel(context.Background())
	meta, err := s.metaRegion(ctx)
	if err == nil {
		err = meta.server.connect(ctx)
	}
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

// Close drops every connection. Calls under way fail.
func (s *Store) Close() error {
	s.end()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sv := range s.servers {
		sv.dropIdle()
	}
	return nil
}

func (s *Store) server(at endpoint) *server {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.servers[at] == nil {
		s.servers[at] = &server{endpoint: at, config: &s.config, life: s.life}
	}
	return s.servers[at]
}
