package codec

import (
	"bytes"

	"pghbase/internal/ranges"
)

// Phoenix leaves off a key the NULLs at its end, and then the last separator unless
// that is a descending column's. ('a', NULL) is just "a", and ('a', 'b') is "a\0b".
// So a column after which a key MayEnd has a second stored form, with no separator.

// Omissible reports whether a key may end before this column, which is then NULL.
func (c *Codec) Omissible() bool { return c.nullable && c.phoenix }

// Spare is how many bytes of a stored value are left off if the key ends with it.
func (c *Codec) Spare() int {
	if c.MayEnd && c.phoenix && !c.inverted {
		return len(c.Separator)
	}
	return 0
}

// Cut splits off the rest of a key this column's stored value, without its separator.
func (c *Codec) Cut(rest []byte) (value, after []byte, ok bool) {
	if c.last && len(c.Separator) == 0 {
		return rest, nil, true
	}
	n := c.Length(rest)
	if n < 0 {
		return rest, nil, c.Spare() > 0 || len(rest) == 0 && c.MayEnd && c.Omissible()
	}
	end := n - len(c.Separator)
	return rest[:end:end], rest[n:], !c.last || n == len(rest) && end > 0
}

// Null returns what stands for NULL in a key, separator included. It is empty if
// the column can be NULL only by being left off.
func (c *Codec) Null() []byte {
	switch {
	case !c.phoenix:
		return []byte(c.nullMark)
	case c.last || c.Width != 0:
		return nil
	}
	return []byte{0}
}

// Nulls returns the values of a cell that read as NULL, other than the empty one.
func (c *Codec) Nulls() (all [][]byte) {
	if c.null != nil {
		all = append(all, []byte(*c.null))
	}
	if c.nullMark != "" {
		all = append(all, []byte(c.nullMark))
	}
	return all
}

func (c *Codec) appendNullPoints(spans []ranges.Span) []ranges.Span {
	if null := c.Null(); len(null) > 0 {
		spans = append(spans, point(ranges.Prefixed(null)))
	}
	if c.MayEnd && c.phoenix {
		spans = append(spans, point(ranges.Closed(nil, nil)))
	}
	return spans
}

func point(s ranges.Span) ranges.Span {
	s.Point = true
	return s
}

// Pivot says where a key's bytes leave an order of the column, in which NULLs
// come first or last as the bytes ascend. The stored values from the pivot up
// belong before those below it. It is nil if the bytes are in that order throughout.
func (c *Codec) Pivot(nullsFirst bool) []byte {
	null := c.Null()
	switch nullsAreLast := !c.phoenix && c.inverted; {
	case c.order == signed:
		return []byte{0x80}
	case !c.nullable || nullsFirst != nullsAreLast:
		return nil
	case nullsAreLast:
		return bytes.Clone(null[:1])
	case len(null) == 0:
		return []byte{0}
	}
	return ranges.PrefixEnd(null)
}
