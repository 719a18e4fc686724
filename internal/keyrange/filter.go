package keyrange

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

const (
	// maxMasks bounds the masks of a scan: a region server tries each on each row.
	maxMasks = 64
	// maxChoices bounds the spans that a pattern tells apart, for the same reason.
	maxChoices = 1024
	// maxPatternBound is how many bytes of a span's bound a pattern compares.
	maxPatternBound = 64
)

// Masks returns key masks for what a listing with a gap leaves untested. It fails
// unless they say it all: the fields after the gap that have spans must be at
// fixed offsets, and held to a few values or prefixes.
func (l *Layout) Masks(boxes []Box, gap int) (store.KeyMasks, bool) {
	var all store.KeyMasks
	for _, box := range boxes {
		masks := store.KeyMasks{widen(store.KeyMask{}, nil, l.SaltSize())}
		for field := range box.Last() + 1 {
			prefixes, exact := prefixesOf(box[field], l.Fields[field].Width)
			if !exact && field > gap || l.Fields[field].Width == 0 && field < box.Last() {
				return nil, false
			}
			// The ranges already test the fields up to the gap.
			if !exact || field < gap && len(boxes) == 1 {
				prefixes = [][]byte{nil}
			}
			if len(all)+len(masks)*len(prefixes) > maxMasks {
				return nil, false
			}
			var longer store.KeyMasks
			for _, mask := range masks {
				for _, prefix := range prefixes {
					longer = append(longer, widen(mask, prefix, l.Fields[field].Width))
				}
			}
			masks = longer
		}
		all = append(all, masks...)
	}
	useless := func(m store.KeyMask) bool { return !slices.Contains(m.Free, false) }
	return all, !slices.ContainsFunc(all, useless)
}

// prefixesOf returns the prefixes that some spans are the strings of, if they are.
func prefixesOf(spans []ranges.Span, width int) (prefixes [][]byte, exact bool) {
	if spans == nil {
		return [][]byte{nil}, true
	}
	for _, s := range spans {
		if width > 0 && len(s.Lo) > width || !s.Point && !bytes.Equal(s.Hi, ranges.PrefixEnd(s.Lo)) {
			return nil, false
		}
		prefixes = append(prefixes, s.Lo)
	}
	return prefixes, true
}

// widen returns the mask followed by fixed bytes, and free ones up to a width.
func widen(mask store.KeyMask, fixed []byte, width int) store.KeyMask {
	free := max(width-len(fixed), 0)
	return store.KeyMask{
		Key:  slices.Concat(mask.Key, fixed, make([]byte, free)),
		Free: slices.Concat(mask.Free, make([]bool, len(fixed)), slices.Repeat([]bool{true}, free)),
	}
}

// Pattern returns a Java regular expression that finds the keys of the boxes, or
// "" if it would find every key. With one box it leaves the fields before the gap
// to the ranges.
func (l *Layout) Pattern(boxes []Box, gap int) string {
	if len(boxes) > maxChoices {
		return ""
	}
	choices := make([]string, len(boxes))
	for i, box := range boxes {
		var p strings.Builder
		for field := range box.Last() + 1 {
			spans := box[field]
			if spans != nil && (field >= gap || len(boxes) > 1) {
				p.WriteString(spansPattern(ranges.Coarsen(spans, maxChoices/len(boxes))))
				choices[i] = p.String()
			}
			if f := l.Fields[field]; f.Width > 0 {
				fmt.Fprintf(&p, ".{%d}", f.Width)
			} else if p.WriteString(f.Pattern); f.Pattern == "" {
				break
			}
		}
		if choices[i] == "" {
			return ""
		}
	}
	return fmt.Sprintf("^.{%d}(?:%s)", l.SaltSize(), strings.Join(choices, "|"))
}

// spansPattern looks ahead for a string in one of the spans.
func spansPattern(spans []ranges.Span) string {
	choices := make([]string, len(spans))
	for i, s := range spans {
		switch s = s.Shortened(maxPatternBound); {
		case bytes.Equal(s.Hi, ranges.PrefixEnd(s.Lo)):
			choices[i] = Literal(s.Lo)
		case bytes.Equal(s.Hi, ranges.After(s.Lo)):
			choices[i] = Literal(s.Lo) + `\z`
		case s.Hi == nil:
			choices[i] = atLeast(s.Lo)
		default:
			choices[i] = "(?!" + atLeast(s.Hi) + ")" + atLeast(s.Lo)
		}
	}
	return "(?=" + strings.Join(choices, "|") + ")"
}

// atLeast matches the start of the strings that do not sort below bound.
func atLeast(bound []byte) string {
	var p strings.Builder
	for _, b := range bound {
		fmt.Fprintf(&p, `(?:[^\x00-\x%02X]|\x%02X`, b, b)
	}
	return p.String() + strings.Repeat(")", len(bound))
}

// Literal returns a regular expression for exactly these bytes.
func Literal(b []byte) string {
	var p strings.Builder
	for _, c := range b {
		fmt.Fprintf(&p, `\x%02X`, c)
	}
	return p.String()
}
