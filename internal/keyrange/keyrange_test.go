package keyrange

import (
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

// The keys are three fields of one byte each.
var (
	alphabet = []byte{0, 1, 2, 3, 0xFE, 0xFF}
	fields   = []Field{{Width: 1}, {Width: 1}, {Width: 1}}
)

func eachKey(visit func(key []byte)) {
	for _, a := range alphabet {
		for _, b := range alphabet {
			for _, c := range alphabet {
				visit([]byte{a, b, c})
			}
		}
	}
}

func point(value ...byte) ranges.Span {
	s := ranges.Prefixed(value)
	s.Point = true
	return s
}

func randomBoxes(r *rand.Rand) (boxes []Box) {
	for range 1 + r.IntN(3) {
		box := make(Box, len(fields))
		for field := range box {
			for range r.IntN(3) {
				at := r.IntN(len(alphabet))
				s := point(alphabet[at])
				if r.IntN(3) == 0 {
					s = ranges.Span{Lo: s.Lo, Hi: point(alphabet[at+r.IntN(len(alphabet)-at)]).Hi}
				}
				box[field] = ranges.Tidy(append(box[field], s))
			}
		}
		boxes = append(boxes, box)
	}
	return boxes
}

func has(spans []ranges.Span, key []byte) bool {
	return slices.ContainsFunc(spans, func(s ranges.Span) bool { return s.Has(key) })
}

func inside(boxes []Box, key []byte) bool {
	return slices.ContainsFunc(boxes, func(box Box) bool {
		for field, spans := range box {
			if spans != nil && !has(spans, key[field:]) {
				return false
			}
		}
		return true
	})
}

func TestListingsHoldTheBoxes(t *testing.T) {
	r, l := rand.New(rand.NewPCG(1, 1)), &Layout{Fields: fields}
	enumerated := 0
	for range 1000 {
		boxes := randomBoxes(r)
		listings := []Listing{l.List(boxes)}
		if spelled, ok := l.Enumerate(boxes); ok {
			if listings, enumerated = append(listings, l.List(spelled)), enumerated+1; listings[1].Gap >= 0 {
				t.Fatalf("%v leaves a gap when enumerated", boxes)
			}
		}
		eachKey(func(key []byte) {
			for _, listing := range listings {
				if in, listed := inside(boxes, key), has(listing.Spans, key); in && !listed || listed && !in && listing.Gap < 0 {
					t.Fatalf("key %x: in %v is %v, but not in %v", key, boxes, in, listing)
				}
			}
		})
	}
	if enumerated < 100 {
		t.Fatalf("only %d were enumerated", enumerated)
	}
}

func TestMasksPassTheBoxes(t *testing.T) {
	r, l := rand.New(rand.NewPCG(2, 2)), &Layout{Fields: fields, Buckets: 2}
	masked := 0
	for range 1000 {
		boxes := randomBoxes(r)
		listing := l.List(boxes)
		masks, ok := l.Masks(boxes, listing.Gap)
		if !ok || listing.Gap < 0 {
			continue
		}
		masked++
		eachKey(func(key []byte) {
			fits := has(listing.Spans, key) && slices.ContainsFunc(masks, func(m store.KeyMask) bool {
				for i := 1; i < len(m.Key); i++ {
					if !m.Free[i] && m.Key[i] != key[i-1] {
						return false
					}
				}
				return m.Free[0]
			})
			if in := inside(boxes, key); in && !fits || fits && !in && len(boxes) == 1 {
				t.Fatalf("key %x: in %v is %v, but not in %v", key, boxes, in, masks)
			}
		})
	}
	if masked < 100 {
		t.Fatalf("only %d had masks", masked)
	}
}

func TestMasksGoOnPastWholeValuesOfAnyLength(t *testing.T) {
	l := &Layout{Fields: []Field{{Width: 2}, {}, {}}}
	box := Box{nil, {point('a', 0), point('b', 'c', 0)}, {point('d', 0)}}
	want := store.KeyMasks{
		{Key: []byte("\x00\x00a\x00d\x00"), Free: []bool{true, true, false, false, false, false}},
		{Key: []byte("\x00\x00bc\x00d\x00"), Free: []bool{true, true, false, false, false, false, false}},
	}
	if masks, ok := l.Masks([]Box{box}, 0); !ok || !reflect.DeepEqual(masks, want) {
		t.Errorf("got %v, %v; want %v", masks, ok, want)
	}
	for _, unknown := range [][]ranges.Span{nil, {ranges.Prefixed([]byte("a"))}} {
		box[1] = unknown
		if masks, ok := l.Masks([]Box{box}, 0); ok {
			t.Errorf("got %v, though %v leaves the last field's offset open", masks, unknown)
		}
	}
}

func TestSaltedRangesHoldTheSameKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		l := &Layout{Fields: fields, Buckets: []int{1, 5, 256}[r.IntN(3)], Hash: crc32.ChecksumIEEE}
		reader := *l
		if r.IntN(2) == 0 {
			reader.Hash = nil
		}
		spans := l.List(randomBoxes(r)).Spans
		buckets := reader.Salt(spans)
		eachKey(func(key []byte) {
			salted := l.AppendSalted(nil, key)[0]
			if has(buckets[salted[0]], salted) != has(spans, key) {
				t.Fatalf("key %x of %d buckets: %v became %v", salted, l.Buckets, spans, buckets[salted[0]])
			}
			if !slices.ContainsFunc(reader.AppendSalted(nil, key), func(k []byte) bool { return slices.Equal(k, salted) }) {
				t.Fatalf("a get would miss %x", salted)
			}
		})
	}
}

func TestLongListsWidenRatherThanMultiply(t *testing.T) {
	var points []ranges.Span
	for i := range 20000 {
		points = append(points, point(byte(i>>8), byte(i)))
	}
	l := &Layout{Fields: []Field{{Width: 2}, {Width: 2}, {Width: 2}}, Buckets: 16}
	listing := l.List([]Box{{points, points, points}})
	if len(listing.Spans)*l.Buckets > maxRanges || listing.Gap < 0 || !has(listing.Spans, []byte{9, 9, 9, 9, 9, 9}) {
		t.Fatalf("%d spans, with gap %d", len(listing.Spans), listing.Gap)
	}
	if listing = l.List([]Box{{points[:1], points, points[:1]}}); !listing.Gets() || len(listing.Spans) != len(points) {
		t.Fatalf("a long list of whole keys became %d spans", len(listing.Spans))
	}
}

func TestOneOfMatchesItsPointsAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	word := func() (w []byte) {
		for range r.IntN(5) {
			w = append(w, ".(\\\n"[r.IntN(4)])
		}
		return w
	}
	for range 200 {
		var spans []ranges.Span
		for range 1 + r.IntN(40) {
			w := word()
			spans = append(spans, ranges.Span{Lo: w, Hi: ranges.After(w), Point: true})
		}
		spans = ranges.Tidy(spans)
		list, _ := OneOf(spans)
		pattern := regexp.MustCompile("^" + list)
		for range 50 {
			if w := word(); pattern.Match(w) != has(spans, w) {
				t.Fatalf("/%s/ is wrong about %q", pattern, w)
			}
		}
	}
}

func TestPatternsOfLongListsStaySmall(t *testing.T) {
	var boxes []Box
	var points []ranges.Span
	for i := range 30000 {
		points = append(points, point(byte(i>>7), byte(2*i)))
		boxes = append(boxes, Box{nil, points[i : i+1]})
	}
	l := &Layout{Fields: []Field{{Width: 2}, {Width: 2}}}
	for _, boxes := range [][]Box{boxes, {{nil, points}}} {
		if n := len(l.Pattern(boxes, 0)); n == 0 || n > 2000 {
			t.Errorf("a pattern of %d bytes", n)
		}
	}
}
