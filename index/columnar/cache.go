package columnar

import (
	"math"

	"github.com/maypok86/otter/v2"
	"github.com/zeebo/xxh3"
)

// DefaultCacheBytes holds a few columns of some tens of millions of rows.
const DefaultCacheBytes = 1 << 30

// Cache is what one gateway remembers of all copies, within a bound. It is safe for
// concurrent use. An item never changes, so none goes stale.
type Cache struct {
	items *otter.Cache[cacheKey, cached]
	// hints has, by storage, the state in which a copy was last seen. No answer depends on it.
	hints *otter.Cache[uint64, *state]
	// Backlog has the copies that are worth a refresh.
	Backlog Backlog
}

// cacheKey names a thing by as many of its fields as that takes.
type cacheKey struct {
	kind    cacheKind
	segment segmentID
	number  int
	// digest is a state's, and shape says whose columns, and which.
	digest xxh3.Uint128
	shape  string
}

type cacheKind uint8

const (
	cachedHeader cacheKind = iota
	cachedColumn
	cachedKeys
	cachedDeletions
	// These are worked out from a log: its keys in order, their places in a segment, and their rows.
	cachedChanges
	cachedMask
	cachedRows
)

type cached struct {
	value any
	bytes int
}

// NewCache returns a cache of at most about so many bytes.
func NewCache(bytes int64) *Cache {
	const overhead, maxHints = 256, 4096
	// Whoever adds to a cache evicts from it, so that it cannot be outrun.
	atOnce := func(maintain func()) { maintain() }
	hints := otter.Must(&otter.Options[uint64, *state]{MaximumSize: maxHints, Executor: atOnce})
	return &Cache{hints: hints, items: otter.Must(&otter.Options[cacheKey, cached]{
		MaximumWeight: uint64(max(bytes, 1)),
		Weigher:       func(_ cacheKey, item cached) uint32 { return uint32(min(item.bytes+overhead, math.MaxUint32)) },
		Executor:      atOnce,
	})}
}

func (c *Cache) put(key cacheKey, value any, bytes int) { c.items.Set(key, cached{value, bytes}) }

// lookUp returns the zero value for what is not cached.
func lookUp[T any](c *Cache, key cacheKey) (value T, found bool) {
	item, found := c.items.GetIfPresent(key)
	if found {
		value = item.value.(T)
	}
	return value, found
}

// remember returns what is cached, or else makes it and caches it.
func remember[T interface{ footprint() int }](c *Cache, key cacheKey, create func() (T, error)) (T, error) {
	value, found := lookUp[T](c, key)
	if found {
		return value, nil
	}
	value, err := create()
	if err == nil {
		c.put(key, value, value.footprint())
	}
	return value, err
}

// forget gives back the room of a segment that has been merged away.
func (c *Cache) forget(m *member) {
	c.items.Invalidate(cacheKey{kind: cachedKeys, segment: m.id})
	for _, column := range m.Columns {
		c.items.Invalidate(cacheKey{kind: cachedColumn, segment: m.id, number: column.ID})
	}
}
