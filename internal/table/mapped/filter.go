package mapped

import (
	"bytes"
	"fmt"
	"strings"

	"pghbase/internal/codec"
	"pghbase/internal/keyrange"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
)

const (
	// A region server runs every comparison of a filter on every row. These bound
	// the alternatives of one filter, and those for one cell.
	maxFilterBoxes = 8
	maxCellChoices = 8
)

// cellFilter returns a filter that passes every row whose cells are in one of the boxes, or nil.
func cellFilter(boxes []ranges.Box, cells []output) store.Filter {
	if len(boxes) > maxFilterBoxes {
		boxes = []ranges.Box{ranges.Hull(boxes)}
	}
	var choices store.Any
	for _, box := range boxes {
		var tests store.All
		for _, out := range cells {
			if set := box[out.position]; set != nil {
				if test := out.filter(set); test != nil {
					tests = append(tests, test)
				}
			}
		}
		if tests == nil {
			return nil
		}
		choices = append(choices, store.Simplest(tests))
	}
	return store.Simplest(choices)
}

// filter passes the rows in which the column's value may be in the set.
func (c *column) filter(set *ranges.Set) store.Filter {
	if set.Null && (c.lenient || set.AllValues() || c.element != 0) {
		return nil
	}
	test := func(op store.MatchOp, value []byte) store.Filter {
		return store.CellFilter{Column: c.cell, Match: store.Match{Op: op, Value: value}, KeepMissing: set.Null || c.missing != nil}
	}
	if c.element != 0 {
		return c.elementFilter(set, test)
	}
	var choices store.Any
	if pattern := c.codec.Pattern(set); pattern != "" {
		choices = append(choices, test(store.Regexp, []byte(pattern)))
	} else {
		choices = spanTests(c.codec.Spans(set), test)
	}
	// A text that is empty is not null, but a filter needs some value to compare with.
	if set.Null || choices == nil {
		choices = append(choices, test(store.Equal, nil))
	}
	if set.Null {
		for _, null := range c.codec.Nulls() {
			choices = append(choices, test(store.Equal, null))
		}
	}
	return store.Simplest(choices)
}

// elementFilter passes the cells that have one of a few values anywhere among their elements.
func (c *column) elementFilter(set *ranges.Set, test func(store.MatchOp, []byte) store.Filter) store.Filter {
	spans := c.codec.Spans(set)
	if len(spans) == 0 || len(spans) > maxCellChoices || c.missing != nil {
		return nil
	}
	values := make([]string, len(spans))
	for i, s := range spans {
		if values[i] = codec.Literal(s.Lo); !s.Point {
			return nil
		}
	}
	return test(store.Regexp, []byte(strings.Join(values, "|")))
}

// spanTests returns alternatives that together pass the values in the spans.
func spanTests(spans []ranges.Span, test func(store.MatchOp, []byte) store.Filter) (choices store.Any) {
	if len(spans) > maxCellChoices {
		if list, ok := keyrange.OneOf(spans); ok {
			return store.Any{test(store.Regexp, []byte("^"+list))}
		}
		spans = ranges.Coarsen(spans, 1)
	}
	for _, s := range spans {
		switch {
		case s.Point || bytes.Equal(s.Hi, ranges.After(s.Lo)):
			choices = append(choices, test(store.Equal, s.Lo))
		case s.Hi == nil:
			choices = append(choices, test(store.GreaterOrEqual, s.Lo))
		case len(s.Lo) == 0:
			choices = append(choices, test(store.Less, s.Hi))
		case bytes.Equal(s.Hi, ranges.PrefixEnd(s.Lo)):
			choices = append(choices, test(store.HasPrefix, s.Lo))
		default:
			choices = append(choices, store.All{test(store.GreaterOrEqual, s.Lo), test(store.Less, s.Hi)})
		}
	}
	return choices
}

var matchSymbols = map[store.MatchOp]string{
	store.Equal: "=", store.Less: "<", store.GreaterOrEqual: ">=", store.HasPrefix: "starts with", store.Regexp: "~",
}

// describeFilter prints a filter of cells for EXPLAIN.
func describeFilter(filter store.Filter) string {
	join := func(filters []store.Filter, word string) string {
		parts := make([]string, len(filters))
		for i, f := range filters {
			parts[i] = describeFilter(f)
		}
		return "(" + strings.Join(parts, word) + ")"
	}
	switch f := filter.(type) {
	case store.All:
		return join(f, " AND ")
	case store.Any:
		return join(f, " OR ")
	}
	f := filter.(store.CellFilter)
	value := codec.Quote(f.Value)
	if f.Op == store.Regexp {
		value = "/" + string(f.Value) + "/"
	}
	text := fmt.Sprintf("%s %s %s", CellName(f.Column), matchSymbols[f.Op], value)
	if f.KeepMissing {
		text += " or missing"
	}
	return text
}
