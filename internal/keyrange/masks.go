package keyrange

import (
	"bytes"
	"slices"

	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

// maxMasks bounds the masks of a scan: a region server tries each on each row.
const maxMasks = 64

// Masks returns key masks for what a listing with a gap leaves untested. It fails
// unless they say it all: the fields after the gap that have spans must be held to
// a few values or prefixes, and follow only fields of known length. Those have a
// fixed width, or are held to whole values.
func (l *Layout) Masks(boxes []Box, gap int) (store.KeyMasks, bool) {
	var all store.KeyMasks
	for _, box := range boxes {
		masks := store.KeyMasks{widen(store.KeyMask{}, nil, l.SaltSize())}
		for field := range box.Last() + 1 {
			width := l.Fields[field].Width
			prefixes, exact := box.prefixes(field, width)
			measures := width == 0 && field < box.Last()
			if !exact && field > gap || measures && !allPoints(box[field]) {
				return nil, false
			}
			// The ranges already test the fields up to the gap.
			if !exact || field < gap && len(boxes) == 1 && !measures {
				prefixes = [][]byte{nil}
			}
			if len(all)+len(masks)*len(prefixes) > maxMasks {
				return nil, false
			}
			var longer store.KeyMasks
			for _, mask := range masks {
				for _, prefix := range prefixes {
					longer = append(longer, widen(mask, prefix, width))
				}
			}
			masks = longer
		}
		all = append(all, masks...)
	}
	useless := func(m store.KeyMask) bool { return !slices.Contains(m.Free, false) }
	return all, len(all) > 0 && !slices.ContainsFunc(all, useless)
}

func allPoints(spans []ranges.Span) bool {
	return spans != nil && !slices.ContainsFunc(spans, func(s ranges.Span) bool { return !s.Point })
}

// prefixes returns the prefixes that a field's spans are the strings of, if they are.
func (b Box) prefixes(field, width int) (prefixes [][]byte, exact bool) {
	if b[field] == nil {
		return [][]byte{nil}, true
	}
	for _, s := range b[field] {
		if width > 0 && len(s.Lo) > width || !s.Point && !bytes.Equal(s.Hi, ranges.PrefixEnd(s.Lo)) {
			return nil, false
		}
		if b.passes(s, field) {
			prefixes = append(prefixes, s.Lo)
		}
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
