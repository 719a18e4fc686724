// Package embedded keeps cells in a local Pebble database, so that pghbase runs
// without a cluster. It follows HBase in versions, millisecond timestamps and
// delete markers, and ignores filters. A write is on disk when it returns,
// unless it asks to be lazy.
//
// keys.go has the layout. Scratch is a temporary map that shares only Pebble.
package embedded

import (
	"context"
	"errors"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// formatVersion changes whenever the layout in keys.go does.
const formatVersion = "1"

// Store implements store.Store.
type Store struct {
	// life is held shared by every call, since Pebble panics once it is closed.
	life sync.RWMutex
	db   *pebble.DB // nil once closed

	// writing orders all changes, which is what makes conditions atomic.
	writing sync.Mutex
	// clock is the latest timestamp given, so that time never runs backwards.
	clock int64

	tables sync.Map // full name -> *table
}

var _ store.Store = (*Store)(nil)

// Open opens the store in a directory, creating it if need be. Only one process
// can have it open.
func Open(dir string) (*Store, error) {
	s, err := open(dir, vfs.Default)
	if errors.Is(err, syscall.EAGAIN) {
		return nil, pgerr.New(pgerr.ObjectInUse, "data directory %q is in use by another process", dir)
	} else if err != nil {
		return nil, pgerr.New(pgerr.From(ioError(err)).Code, "could not open data directory %q: %w", dir, err)
	}
	return s, nil
}

// OpenInMemory returns an empty store that is lost on Close.
func OpenInMemory() (*Store, error) { return open("", vfs.NewMem()) }

func open(dir string, fs vfs.FS) (*Store, error) {
	if err := fs.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	options := &pebble.Options{FS: fs, Logger: quietLogger{}, CacheSize: 64 << 20, MemTableSize: 16 << 20,
		FormatMajorVersion: pebble.FormatTableFormatV6}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db}
	if err := s.recover(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

func (s *Store) recover() error {
	version, found, err := appendValue(nil, s.db, []byte{formatSpace})
	if err != nil {
		return err
	}
	if found && string(version) != formatVersion {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"the data has format version %s, and this program reads version %s", version, formatVersion)
	}
	if err := s.db.Set([]byte{formatSpace}, []byte(formatVersion), pebble.Sync); err != nil {
		return err
	}
	// No write can be on its way now.
	if err := s.DropMarkers(context.Background()); err != nil {
		return err
	}
	return s.loadTables()
}

// DropMarkers forgets all deletes, as HBase's major compaction does. They then
// no longer hide what is put beneath them.
func (s *Store) DropMarkers(ctx context.Context) error {
	return s.updateLazily(ctx, func(batch *pebble.Batch) error {
		return batch.DeleteRange([]byte{markerSpace}, []byte{markerSpace + 1}, nil)
	}, nil)
}

// Close waits for the calls in progress. Later ones fail.
func (s *Store) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	db := s.db
	if s.db = nil; db == nil {
		return nil
	}
	return ioError(db.Close())
}

// whileOpen runs f unless the store is closed or ctx has ended.
func (s *Store) whileOpen(ctx context.Context, f func() error) error {
	s.life.RLock()
	defer s.life.RUnlock()
	if s.db == nil {
		return pgerr.New(pgerr.AdminShutdown, "the embedded store is closed")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return f()
}

// update applies all that f puts in the batch, or if f fails nothing. Once the
// batch is visible, and before any other change, it calls applied if not nil.
func (s *Store) update(ctx context.Context, f func(*pebble.Batch) error, applied func()) error {
	return s.whileOpen(ctx, func() error {
		if err := s.apply(f, applied); err != nil {
			return ioError(err)
		}
		// Syncing the log outside the lock lets concurrent writers share one fsync.
		return ioError(s.db.LogData(nil, pebble.Sync))
	})
}

// updateLazily is update without the wait for the disk. There is one log, so the
// next update takes this one along.
func (s *Store) updateLazily(ctx context.Context, f func(*pebble.Batch) error, applied func()) error {
	return s.whileOpen(ctx, func() error { return ioError(s.apply(f, applied)) })
}

func (s *Store) apply(f func(*pebble.Batch) error, applied func()) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	batch := s.db.NewIndexedBatch()
	defer batch.Close()
	if err := f(batch); err != nil {
		return err
	}
	if err := batch.Commit(pebble.NoSync); err != nil {
		return err
	}
	if applied != nil {
		applied()
	}
	return nil
}
