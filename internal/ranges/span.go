package ranges

import (
	"bytes"
	"slices"
	"sort"
)

// Span is the byte strings from Lo up to, and without, Hi. A nil Hi is no bound.
// A list of spans is tidy if they are sorted, disjoint and not empty.
type Span struct {
	Lo, Hi []byte
	// Point says that Lo is one whole stored value, and the span is what starts with it.
	Point bool
	// Rare says that the span only guards against odd spellings, and is likely to be empty.
	Rare bool
}

// Prefixed returns the span of the strings that start with a prefix.
func Prefixed(prefix []byte) Span { return Span{Lo: prefix, Hi: PrefixEnd(prefix)} }

// Closed returns the span from lo to hi, both included.
func Closed(lo, hi []byte) Span { return Span{Lo: lo, Hi: After(hi)} }

// After returns the string that follows s.
func After(s []byte) []byte { return append(s[:len(s):len(s)], 0) }

// PrefixEnd returns the first string after all that start with prefix, or nil if there is none.
func PrefixEnd(prefix []byte) []byte {
	for n := len(prefix); n > 0; n-- {
		if prefix[n-1] != 0xFF {
			end := bytes.Clone(prefix[:n])
			end[n-1]++
			return end
		}
	}
	return nil
}

// Whole reports whether the span has every string.
func (s Span) Whole() bool { return len(s.Lo) == 0 && s.Hi == nil }

// Has reports whether b is in the span.
func (s Span) Has(b []byte) bool { return bytes.Compare(s.Lo, b) <= 0 && s.endsAfter(b) }

func (s Span) endsAfter(b []byte) bool { return s.Hi == nil || bytes.Compare(b, s.Hi) < 0 }

// Under returns the span of the strings that are prefix and then a string of s.
func (s Span) Under(prefix []byte) Span {
	result := Span{Lo: slices.Concat(prefix, s.Lo), Hi: slices.Concat(prefix, s.Hi), Rare: s.Rare}
	if s.Hi == nil {
		result.Hi = PrefixEnd(prefix)
	}
	return result
}

// Shortened returns a span around s whose bounds have at most n bytes.
func (s Span) Shortened(n int) Span {
	if len(s.Lo) > n {
		s.Lo, s.Point = s.Lo[:n], false
	}
	if len(s.Hi) > n {
		s.Hi, s.Point = PrefixEnd(s.Hi[:n]), false
	}
	return s
}

// Tidy returns the union of the spans, in their slice. Points that only touch stay apart.
func Tidy(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return bytes.Compare(a.Lo, b.Lo) })
	tidy := spans[:0]
	for _, s := range spans {
		if s.endsAfter(s.Lo) && (len(tidy) == 0 || !tidy[len(tidy)-1].absorb(s)) {
			tidy = append(tidy, s)
		}
	}
	return tidy
}

// absorb extends s over a span that starts no earlier, if the two meet.
func (s *Span) absorb(next Span) bool {
	touches := !s.Point && !next.Point && bytes.Equal(s.Hi, next.Lo)
	if !touches && !s.endsAfter(next.Lo) {
		return false
	}
	s.Point = s.Point && next.Point && bytes.Equal(s.Lo, next.Lo)
	s.Rare = s.Rare && next.Rare
	if s.Hi != nil && next.endsAfter(s.Hi) {
		s.Hi = next.Hi
	}
	return true
}

// from drops the tidy spans that are wholly below b.
func from(spans []Span, b []byte) []Span {
	return spans[sort.Search(len(spans), func(i int) bool { return spans[i].endsAfter(b) }):]
}

// Clip returns the parts of some tidy spans that are inside others.
func Clip(spans []Span, windows ...Span) []Span {
	var parts []Span
	for _, window := range windows {
		for _, s := range from(spans, window.Lo) {
			if !window.endsAfter(s.Lo) {
				break
			}
			if bytes.Compare(s.Lo, window.Lo) < 0 {
				s.Lo, s.Point = window.Lo, false
			}
			if window.Hi != nil && s.endsAfter(window.Hi) {
				s.Hi, s.Point = window.Hi, false
			}
			if s.endsAfter(s.Lo) {
				parts = append(parts, s)
			}
		}
	}
	return parts
}

// Gaps returns what some tidy spans leave out.
func Gaps(spans []Span) []Span {
	var gaps []Span
	var lo []byte
	for _, s := range spans {
		if bytes.Compare(lo, s.Lo) < 0 {
			gaps = append(gaps, Span{Lo: lo, Hi: s.Lo})
		}
		if lo = s.Hi; lo == nil {
			return gaps
		}
	}
	return append(gaps, Span{Lo: lo})
}

// Coarsen joins neighbours among tidy spans until at most n are left.
func Coarsen(spans []Span, n int) []Span {
	if len(spans) <= n {
		return spans
	}
	joined := make([]Span, 0, n)
	for group := range slices.Chunk(spans, (len(spans)+n-1)/n) {
		joined = append(joined, Span{Lo: group[0].Lo, Hi: group[len(group)-1].Hi})
	}
	return joined
}
