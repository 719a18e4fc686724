package codec

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// byteSet is some values of a byte.
type byteSet [256]bool

func bytesWhere(has func(b int) bool) *byteSet {
	var s byteSet
	for b := range s {
		s[b] = has(b)
	}
	return &s
}

func bytesBetween(lo, hi int) *byteSet {
	return bytesWhere(func(b int) bool { return lo <= b && b <= hi })
}

func oneByte(b int) *byteSet { return bytesBetween(b, b) }

var anyByte = bytesBetween(0, 0xFF)

func (s *byteSet) inverted() *byteSet {
	if s == nil {
		return nil
	}
	return bytesWhere(func(b int) bool { return s[0xFF-b] })
}

// members lists the set as a class of a regular expression does.
func (s *byteSet) members() string {
	var list strings.Builder
	for b := 0; b < len(s); b++ {
		if !s[b] {
			continue
		}
		first := b
		for b+1 < len(s) && s[b+1] {
			b++
		}
		if fmt.Fprintf(&list, `\x%02X`, first); b > first {
			fmt.Fprintf(&list, `-\x%02X`, b)
		}
	}
	return list.String()
}

// shape says how some values that need no separator show their own end: one byte
// of each set in lead, and then, if there is a stop, all up to the first byte in it.
type shape struct {
	lead []*byteSet
	stop *byteSet
}

func fixedShape(header, payload int) shape {
	return shape{lead: append([]*byteSet{oneByte(header)}, slices.Repeat([]*byteSet{anyByte}, payload)...)}
}

func (s shape) inverted() shape {
	result := shape{stop: s.stop.inverted()}
	for _, set := range s.lead {
		result.lead = append(result.lead, set.inverted())
	}
	return result
}

func (s *shape) measure(rest []byte) int {
	for i, set := range s.lead {
		if i == len(rest) || !set[rest[i]] {
			return -1
		}
	}
	if s.stop == nil {
		return len(s.lead)
	}
	for i := len(s.lead); i < len(rest); i++ {
		if s.stop[rest[i]] {
			return i + 1
		}
	}
	return -1
}

func (s *shape) pattern() string {
	var p strings.Builder
	for _, set := range s.lead {
		p.WriteString("[" + set.members() + "]")
	}
	if s.stop != nil {
		fmt.Fprintf(&p, "[^%s]*.", s.stop.members())
	}
	return p.String()
}

func measure(shapes []shape, rest []byte) int {
	for i := range shapes {
		if n := shapes[i].measure(rest); n >= 0 {
			return n
		}
	}
	return -1
}

// Delimited reports whether the end of a stored value can be told when more of a key follows it.
func (c *Codec) Delimited() bool { return c.Width != 0 || c.extents != nil || len(c.Separator) > 0 }

// Length measures the stored value that starts rest, with its separator, or returns -1.
func (c *Codec) Length(rest []byte) int {
	switch {
	case c.extents != nil:
		return measure(c.extents, rest)
	case c.Width > len(rest):
		return -1
	case c.Width != 0:
		return c.Width
	case len(c.Separator) == 0:
		return len(rest)
	}
	if at := bytes.Index(rest, c.Separator); at >= 0 {
		return at + len(c.Separator)
	}
	return -1
}

// Extent returns a Java regular expression that matches what Length measures, or
// else the rest of a key that ends early.
func (c *Codec) Extent() string {
	var choices []string
	switch {
	case c.extents != nil:
		for i := range c.extents {
			choices = append(choices, c.extents[i].pattern())
		}
	case c.Width != 0:
		choices = []string{fmt.Sprintf(".{%d}", c.Width)}
	default:
		choices = []string{".*?" + Literal(c.Separator)}
	}
	if c.MayEnd && c.phoenix {
		choices = append(choices, ".*")
	}
	return "(?>" + strings.Join(choices, "|") + ")"
}

// Literal returns a regular expression for exactly these bytes.
func Literal(b []byte) string {
	var p strings.Builder
	for _, c := range b {
		fmt.Fprintf(&p, `\x%02X`, c)
	}
	return p.String()
}
