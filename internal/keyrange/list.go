package keyrange

import (
	"encoding/binary"
	"slices"

	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

const (
	// maxRanges bounds the ranges of a listing, over all buckets.
	maxRanges = 1 << 16
	// maxEnumerated bounds the ranges made for values that nobody named. Each
	// costs a seek, whether or not a row has that value.
	maxEnumerated = 2048
)

// Listing is the keys of some boxes, without their salt.
type Listing struct {
	// Spans are tidy. One that is a Point is a whole key.
	Spans []ranges.Span
	// Gap is the first field at which a span was left wider than its box, because
	// a later field has spans too. It is -1 if the spans are exact.
	Gap int
}

// List returns spans that hold the keys of the boxes. It follows each box from
// field to field for as long as its values are points, and not too many.
func (l *Layout) List(boxes []Box) Listing {
	limit := maxRanges / max(l.Buckets, 1)
	listing := Listing{Gap: -1}
	for _, box := range boxes {
		listing.walk(box, box.depth(limit/len(boxes)), nil, 0)
	}
	listing.Spans = ranges.Tidy(listing.Spans)
	// Whole keys are fetched a batch at a time, so any number will do.
	if len(listing.Spans) > limit && !listing.Gets() {
		listing.Spans, listing.Gap = ranges.Coarsen(listing.Spans, limit), 0
	}
	return listing
}

// Gets reports whether the listing is whole keys, apart from spans that are Rare.
func (l *Listing) Gets() bool {
	points := false
	for _, s := range l.Spans {
		if !s.Point && !s.Rare {
			return false
		}
		points = points || s.Point
	}
	return points
}

// depth returns how many fields can be multiplied out within a limit. A field
// that makes no more spans than the query itself lists is always affordable.
func (b Box) depth(limit int) int {
	count, longest := 1, 1
	for field, spans := range b {
		count, longest = count*len(spans), max(longest, len(spans))
		if spans == nil || count > max(limit, longest) {
			return field
		}
	}
	return len(b)
}

func (l *Listing) walk(box Box, depth int, prefix []byte, field int) {
	switch {
	case field == len(box):
		if len(prefix) <= store.MaxKeyBytes {
			key := ranges.Closed(prefix, prefix)
			key.Point = true
			l.Spans = append(l.Spans, key)
		}
	case field == depth:
		l.add(ranges.Prefixed(prefix), field, box.Last() >= field)
	default:
		for _, s := range box[field] {
			switch {
			case !box.passes(s, field):
			case endsKey(s):
				l.walk(box, depth, slices.Concat(prefix, s.Lo), len(box))
			case s.Point:
				l.walk(box, depth, slices.Concat(prefix, s.Lo), field+1)
			default:
				l.add(s.Under(prefix), field, box.Last() > field && !s.Rare)
			}
		}
	}
}

func (l *Listing) add(s ranges.Span, field int, wide bool) {
	l.Spans = append(l.Spans, s.Shortened(store.MaxKeyBytes))
	if wide && (l.Gap < 0 || field < l.Gap) {
		l.Gap = field
	}
}

// Enumerate returns the boxes with every possible value spelled out in the fields
// that keep List from being exact. It fails if there would be too many.
func (l *Layout) Enumerate(boxes []Box) ([]Box, bool) {
	result := make([]Box, len(boxes))
	for i, box := range boxes {
		box = slices.Clone(box)
		room := maxEnumerated / max(l.Buckets, 1) / len(boxes)
		for field := range box.Last() {
			points, ok := enumerate(box[field], l.Fields[field].Width, room)
			if !ok {
				return nil, false
			}
			box[field], room = points, room/len(points)
		}
		result[i] = box
	}
	return result, true
}

func enumerate(spans []ranges.Span, width, room int) (points []ranges.Span, ok bool) {
	if spans == nil {
		spans = []ranges.Span{{}}
	}
	for _, s := range spans {
		if s.Point {
			points = append(points, s)
			continue
		}
		if width == 0 || width > 8 {
			return nil, false
		}
		value := make([]byte, 8)
		copy(value[8-width:], s.Lo)
		for n, first := binary.BigEndian.Uint64(value), true; len(points) <= room; n, first = n+1, false {
			point := ranges.Prefixed(binary.BigEndian.AppendUint64(nil, n)[8-width:])
			if !first && !s.Has(point.Lo) {
				break
			}
			point.Point = true
			if points = append(points, point); point.Hi == nil {
				break
			}
		}
	}
	points = ranges.Tidy(points)
	return points, len(points) <= room
}
