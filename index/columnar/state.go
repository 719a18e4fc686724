package columnar

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"pghbase/index/columnar/segment"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
	"pghbase/internal/txn"
)

const (
	// maxLogBytes bounds the logged keys that one scan or refresh holds.
	maxLogBytes = 16 << 20
	// hintLife is how long a copy is taken to be as it was last seen, when deciding whether to look at it.
	hintLife = 2 * time.Second
	// longHintLife does for where the log starts, and for telling that a range is short.
	longHintLife = time.Minute
)

// state is a copy as one statement sees it.
type state struct {
	// The manifest's members are followed by the segments that the log announces.
	manifest
	// stamp is that of the stored manifest, or 0 if there is none.
	stamp   int64
	entries []entry
	// logged counts the entries' keys, and overflowed says that not all were kept.
	logged     int
	overflowed bool
	// skipped counts the deleted entries that were in the way.
	skipped int
	// digest is the same for two states only if the table's rows are, but for those that expire.
	digest xxh3.Uint128
	at     time.Time
}

func (s *state) rows() (rows int) {
	for i := range s.members {
		rows += s.members[i].live()
	}
	return rows
}

// untidy reports whether a refresh would shorten the log.
func (s *state) untidy() bool { return len(s.entries) > 0 || s.skipped > minLoaded }

// hint returns a state, without its entries, that was seen no longer ago than some time, or nil.
func (c *Copy) hint(life time.Duration) *state {
	if s, found := c.cache.hints.GetIfPresent(c.storage); found && time.Since(s.at) < life {
		return s
	}
	return nil
}

func (c *Copy) leaveHint(s state) {
	s.entries, s.at = nil, time.Now()
	c.cache.hints.Set(c.storage, &s)
}

// state reads the manifest, the log and the headers that are not cached.
func (r *cells) state() (s *state, err error) {
	if r.c.mapped != nil {
		s, err = r.manifest()
	} else {
		s, err = r.manifestAndLog()
	}
	if err == nil {
		err = r.headers(s.members)
	}
	return s, err
}

func (r *cells) manifest() (*state, error) {
	s := new(state)
	found, err := r.Get(r.ctx, [][]byte{r.c.key(manifestKey, nil)})
	if len(found) > 0 {
		err = r.adopt(s, &found[0])
	}
	return s, err
}

func (r *cells) adopt(s *state, manifest *txn.Version) (err error) {
	s.stamp = manifest.Stamp
	s.manifest, err = decodeManifest(manifest.Value)
	return r.c.damaged(err)
}

// manifestAndLog takes one read if it can guess where the log starts.
func (r *cells) manifestAndLog() (s *state, err error) {
	if s = r.c.hint(longHintLife); s == nil {
		s, err = r.manifest()
	}
	for err == nil {
		from := s.floor
		if s, err = r.scanLog(from); err == nil && (s.floor == from || s.floor > from && !s.overflowed) {
			s.settle()
			return s, nil
		}
	}
	return nil, err
}

func (r *cells) scanLog(from int64) (*state, error) {
	c, s, kept := r.c, new(state), 0
	manifest, before := c.key(manifestKey, nil), r.stats.Rows.Load()
	err := r.Scan(r.ctx, store.Range{Start: c.logKey(from), Stop: ranges.After(manifest)}, func(found []txn.Version) error {
		for i := range found {
			if bytes.Equal(found[i].Key, manifest) {
				return r.adopt(s, &found[i])
			}
			e, err := decodeEntry(bytes.Clone(found[i].Key[len(c.prefix):]), found[i].Value)
			if err != nil {
				return c.damaged(err)
			}
			if kept += len(e.keys); kept <= maxLogBytes {
				e.keys = bytes.Clone(e.keys)
			} else {
				e.keys, s.overflowed = nil, true
			}
			s.entries = append(s.entries, e)
		}
		return nil
	})
	if s.floor == from {
		s.skipped = int(r.stats.Rows.Load()-before) - len(s.entries)
	}
	return s, err
}

// settle drops the entries below the floor, and sums up the others.
func (s *state) settle() {
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.pin < s.floor })
	names := binary.AppendVarint(nil, s.stamp)
	for i := range s.entries {
		e := &s.entries[i]
		if s.logged, names = s.logged+e.count, append(names, e.key...); e.count == 0 {
			s.members = append(s.members, member{id: e.id()})
		}
	}
	s.digest = xxh3.Hash128(names)
}

func (r *cells) headers(members []member) error {
	var lacking []*member
	var keys [][]byte
	for i := range members {
		m, found := &members[i], false
		if m.Header, found = lookUp[*segment.Header](r.c.cache, cacheKey{kind: cachedHeader, segment: m.id}); !found {
			lacking, keys = append(lacking, m), append(keys, r.c.key(headerKeys, m.id[:]))
		}
	}
	found, err := r.all(keys)
	for i := 0; i < len(found) && err == nil; i++ {
		m := lacking[i]
		if m.Header, err = segment.DecodeHeader(found[i].Value); err != nil {
			return r.c.damaged(err)
		}
		const summaryBytes = 160
		r.c.cache.put(cacheKey{kind: cachedHeader, segment: m.id}, m.Header, len(found[i].Value)+summaryBytes*len(m.Columns))
	}
	return err
}
