package codec

import (
	"bytes"
	"strings"

	"pghbase/internal/ranges"
	"pghbase/internal/types"
)

const (
	// maxBound is how many bytes of an interval's bound are used.
	maxBound = 128
	// maxPattern is how long a regular expression may be. A region server tries its
	// choices in turn, which soon costs more than sending the row.
	maxPattern = 2 << 10
)

// Spans returns tidy spans that hold the stored form of every value in the set,
// together with whatever follows it in a key.
func (c *Codec) Spans(set *ranges.Set) []ranges.Span {
	var spans, excluded []ranges.Span
	for _, iv := range set.Intervals {
		value, single := iv.Lo.Value, set.Single(iv)
		if c.t.Kind() == types.KindInt {
			first, last := iv.Ints()
			if first > last {
				continue
			}
			value, single = types.Datum{Int: first}, first == last
		}
		switch {
		case single && c.listed:
			spans = c.appendPoints(spans, value)
		case c.cover == nil || set.AllValues():
			return []ranges.Span{{}}
		default:
			for _, s := range c.cover(iv) {
				spans = c.appendFramed(spans, s)
			}
			// Padding or a separator would bring an excluded bound back in, and
			// paging by "key > last" would read all of last again.
			if c.order == lexical && iv.Lo.Side == ranges.Above {
				excluded = c.appendPoints(excluded, iv.Lo.Value)
			}
		}
	}
	if len(set.Intervals) > 0 {
		for _, s := range c.rare {
			spans = c.appendFramed(spans, s)
		}
	}
	if set.Null && c.nullable {
		spans = c.appendNullPoints(spans)
	}
	if spans = ranges.Tidy(spans); excluded != nil {
		return ranges.Clip(spans, ranges.Gaps(ranges.Tidy(excluded))...)
	}
	return spans
}

func (c *Codec) appendPoints(spans []ranges.Span, d types.Datum) []ranges.Span {
	for _, spell := range c.spellings {
		// A spelling that does not read back cannot be how a row holds the value.
		if stored, err := c.encode(nil, d, spell); err == nil {
			spans = append(spans, point(c.starting(stored)))
			if bare := stored[:len(stored)-c.Spare()]; len(bare) < len(stored) {
				spans = append(spans, point(ranges.Closed(bare, bare)))
			}
		}
	}
	return spans
}

// starting returns the span of one stored value and whatever may follow it.
func (c *Codec) starting(stored []byte) ranges.Span {
	if !c.Delimited() {
		return ranges.Closed(stored, stored)
	}
	return ranges.Prefixed(stored)
}

// appendFramed turns a span of spellings into spans of stored bytes.
//
// A spelling below Hi stays below it whatever follows, unless it is a prefix of
// Hi: "a" is below "ab", but "a|" is not. So those get spans of their own.
func (c *Codec) appendFramed(spans []ranges.Span, s ranges.Span) []ranges.Span {
	s = s.Shortened(maxBound)
	for n := range len(s.Hi) {
		fits := c.Width == 0 || n == c.Width || n < c.Width && c.pad != nil
		if c.shapes != nil {
			fits = measure(c.shapes, s.Hi[:n]) == n
		}
		if prefix := s.Hi[:n]; fits && s.Has(prefix) {
			spans = append(spans, c.starting(c.frame(bytes.Clone(prefix), 0)))
		}
	}
	if c.inverted {
		lo, hi := ranges.PrefixEnd(invert(bytes.Clone(s.Hi))), ranges.PrefixEnd(invert(bytes.Clone(s.Lo)))
		if lo == nil && s.Hi != nil {
			return spans
		}
		s.Lo, s.Hi = lo, hi
	}
	return append(spans, s)
}

// Pattern returns a Java regular expression that finds the cells holding a value
// in the set, or "" if the codec has none. It serves forms that Spans cannot.
func (c *Codec) Pattern(set *ranges.Set) string {
	if c.pattern == nil || len(set.Intervals) == 0 || set.AllValues() {
		return ""
	}
	choices := make([]string, 0, len(set.Intervals))
	size := 0
	for _, iv := range set.Intervals {
		choice := c.pattern(iv)
		if size += len(choice); choice == "" || size > maxPattern {
			return ""
		}
		choices = append(choices, choice)
	}
	return "^(?:" + strings.Join(choices, "|") + ")"
}
