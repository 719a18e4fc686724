package hbase

import (
	"bytes"
	"cmp"
	"math"

	"pghbase/internal/store"
)

// maxRowBytes is the longest key that HBase stores, or takes as a bound.
const maxRowBytes = math.MaxInt16

// below reports whether a key comes before a stop bound.
func below(key, stop []byte) bool { return len(stop) == 0 || bytes.Compare(key, stop) < 0 }

// compareStops orders stop bounds, of which the empty one is the last.
func compareStops(a, b []byte) int {
	if len(a) == 0 || len(b) == 0 {
		return cmp.Compare(len(b), len(a))
	}
	return bytes.Compare(a, b)
}

// intersect returns the keys in both ranges, with bounds that HBase accepts,
// and whether there can be any.
func intersect(a, b store.Range) (store.Range, bool) {
	if bytes.Compare(b.Start, a.Start) > 0 {
		a.Start = b.Start
	}
	if compareStops(b.Stop, a.Stop) < 0 {
		a.Stop = b.Stop
	}
	both := store.Range{Start: shorten(a.Start), Stop: shorten(a.Stop)}
	pastEveryKey := len(a.Start) > 0 && len(both.Start) == 0
	return both, !pastEveryKey && below(both.Start, both.Stop)
}

// shorten returns the first possible key at or after a bound, or nil if there is none.
func shorten(bound []byte) []byte {
	if len(bound) <= maxRowBytes {
		return bound
	}
	for i := maxRowBytes - 1; i >= 0; i-- {
		if bound[i] != 0xFF {
			return append(bound[:i:i], bound[i]+1)
		}
	}
	return nil
}
