package keyrange

import (
	"slices"

	"pghbase/internal/ranges"
)

// Bucket returns the salt of the rest of a key. The layout must have a Hash.
func (l *Layout) Bucket(rest []byte) byte { return byte(l.Hash(rest) % uint32(l.Buckets)) }

// AppendSalted appends each row key that a key without its salt may have.
func (l *Layout) AppendSalted(keys [][]byte, rest []byte) [][]byte {
	switch {
	case l.Prefix != nil:
		return append(keys, slices.Concat(l.Prefix, rest))
	case l.Buckets == 0 && len(rest) == 0:
		return keys // HBase has no such row
	case l.Buckets == 0:
		return append(keys, rest)
	case l.Hash != nil:
		return append(keys, slices.Concat([]byte{l.Bucket(rest)}, rest))
	}
	all := make([]byte, 0, l.Buckets*(1+len(rest)))
	for bucket := range l.Buckets {
		at := len(all)
		all = append(append(all, byte(bucket)), rest...)
		keys = append(keys, all[at:len(all):len(all)])
	}
	return keys
}

// Salt returns, for each bucket, the ranges of row keys that tidy spans of keys
// without their salt stand for. A table with no salt is one bucket.
func (l *Layout) Salt(spans []ranges.Span) [][]ranges.Span {
	if l.Prefix != nil {
		var under []ranges.Span
		for _, s := range spans {
			under = append(under, s.Under(l.Prefix))
		}
		spans = under
	}
	if l.Buckets == 0 {
		return [][]ranges.Span{spans}
	}
	buckets := make([][]ranges.Span, l.Buckets)
	for _, s := range spans {
		first, last := 0, l.Buckets-1
		if s.Point && l.Hash != nil {
			first = int(l.Bucket(s.Lo))
			last = first
		}
		for bucket := first; bucket <= last; bucket++ {
			buckets[bucket] = append(buckets[bucket], s.Under([]byte{byte(bucket)}))
		}
	}
	return buckets
}
