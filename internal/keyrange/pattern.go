package keyrange

import (
	"bytes"
	"fmt"
	"strings"

	"pghbase/internal/codec"
	"pghbase/internal/ranges"
)

const (
	// maxChoices bounds the alternatives that a pattern tries in turn. Many more
	// would cost a region server more than sending the row.
	maxChoices = 16
	// maxPatternBound is how many bytes of a span's bound a pattern compares.
	maxPatternBound = 64
	// maxListBytes bounds the values of a list that becomes a pattern.
	maxListBytes = 16 << 10
)

// Pattern returns a Java regular expression that finds the keys of the boxes, or
// "" if it would find every key. With one box it leaves the fields before the gap
// to the ranges.
func (l *Layout) Pattern(boxes []Box, gap int) string {
	if len(boxes) > maxChoices {
		boxes, gap = []Box{hull(boxes)}, 0
	}
	choices := make([]string, len(boxes))
	for i, box := range boxes {
		var p strings.Builder
		for field := range box.Last() + 1 {
			spans := box[field]
			if spans != nil && (field >= gap || len(boxes) > 1) {
				p.WriteString(spansPattern(spans, maxChoices/len(boxes)))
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

// hull returns the least box around some boxes.
func hull(boxes []Box) Box {
	fields := make([][]ranges.Span, len(boxes[0]))
	for field := range fields {
		// Boxes share their spans, which may be many.
		seen := map[*ranges.Span]bool{}
		for _, box := range boxes {
			if spans := box[field]; spans == nil {
				fields[field] = append(fields[field], ranges.Span{})
			} else if !seen[&spans[0]] {
				fields[field], seen[&spans[0]] = append(fields[field], spans...), true
			}
		}
		fields[field] = ranges.Tidy(fields[field])
	}
	box, _ := NewBox(fields)
	return box
}

// spansPattern looks ahead for a string in one of the spans, trying at most so many choices in turn.
func spansPattern(spans []ranges.Span, most int) string {
	if list, ok := OneOf(spans); ok {
		return "(?=" + list + ")"
	}
	spans = ranges.Coarsen(spans, most)
	choices := make([]string, len(spans))
	for i, s := range spans {
		switch s = s.Shortened(maxPatternBound); {
		case bytes.Equal(s.Hi, ranges.PrefixEnd(s.Lo)):
			choices[i] = codec.Literal(s.Lo)
		case bytes.Equal(s.Hi, ranges.After(s.Lo)):
			choices[i] = codec.Literal(s.Lo) + `\z`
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

// OneOf returns a regular expression for the strings of tidy spans, if those are
// points and not too many. It is a tree of their bytes, so that a long list costs
// a region server little more than a short one.
func OneOf(spans []ranges.Span) (pattern string, ok bool) {
	size := 0
	for _, s := range spans {
		if size += len(s.Lo); !s.Point || size > maxListBytes {
			return "", false
		}
	}
	return tree(spans, 0), true
}

// tree matches the rest of points that agree on their first bytes.
func tree(points []ranges.Span, agreed int) string {
	first, last := points[0], points[len(points)-1]
	if len(points) == 1 && bytes.Equal(first.Hi, ranges.After(first.Lo)) {
		return codec.Literal(first.Lo[agreed:]) + `\z`
	}
	if len(points) == 1 {
		return codec.Literal(first.Lo[agreed:])
	}
	shared := agreed
	for shared < len(first.Lo) && first.Lo[shared] == last.Lo[shared] {
		shared++
	}
	var branches []string
	for len(points) > 0 {
		n := 1
		for n < len(points) && len(points[0].Lo) > shared && points[n].Lo[shared] == points[0].Lo[shared] {
			n++
		}
		branches, points = append(branches, tree(points[:n], shared)), points[n:]
	}
	return codec.Literal(first.Lo[agreed:shared]) + "(?:" + strings.Join(branches, "|") + ")"
}
