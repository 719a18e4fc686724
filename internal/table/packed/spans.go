package packed

import (
	"pghbase/internal/ranges"
	"pghbase/internal/types"
)

// Spans returns the tidy spans of bytes, from the start of a field, that the
// values of a set have there. A null is never a Point: a key may go on after it.
func (s *Shape) Spans(field int, set *ranges.Set) []ranges.Span {
	f := &s.fields[field]
	var spans []ranges.Span
	if set.Null && f.Nullable {
		spans = append(spans, ranges.Prefixed(f.append(nil, types.Null)))
	}
	for _, iv := range set.Intervals {
		single := set.Single(iv)
		if f.t.Kind() == types.KindInt && (iv.Lo.Bounded() || iv.Hi.Bounded()) {
			first, last := iv.Ints()
			if f.t.OID == types.Bool {
				first, last = max(first, 0), min(last, 1)
			}
			if first > last {
				continue
			}
			iv, single = ranges.Between(types.Datum{Int: first}, types.Datum{Int: last}), first == last
		}
		if span, ok := f.span(iv); ok {
			span.Point = single
			spans = append(spans, span)
		}
	}
	return ranges.Tidy(spans)
}

// span reports false if the interval starts after the last of all keys.
func (f *field) span(iv ranges.Interval) (span ranges.Span, ok bool) {
	first, last, before := iv.Lo, iv.Hi, ranges.Below
	if f.Desc {
		first, last, before = last, first, ranges.Above
	}
	edge := func(c ranges.Cut) []byte {
		switch key := f.append(nil, c.Value); {
		case c.Side == before:
			return key
		case f.Raw:
			return ranges.After(key)
		default:
			return ranges.PrefixEnd(key)
		}
	}
	if f.Nullable {
		span = ranges.Prefixed([]byte{markValue})
	}
	if first.Bounded() {
		if span.Lo = edge(first); span.Lo == nil && first.Side != before {
			return span, false
		}
	}
	if last.Bounded() {
		span.Hi = edge(last)
	}
	return span, true
}
