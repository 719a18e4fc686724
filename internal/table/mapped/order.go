package mapped

import (
	"slices"

	"pghbase/internal/keyscan"
	"pghbase/internal/table"
)

// Orders reports whether the row keys, read forwards or backwards, are in an order.
func (t *Table) Orders(order []table.SortColumn, fixed []int) bool {
	free := func(s table.SortColumn) bool { return !slices.Contains(fixed, s.Ordinal) }
	// A scan is not told which columns are fixed, so the order must suit what it will choose.
	chosen := t.keyOrder(order)
	for field, ordinal := range t.def.Key {
		for len(order) > 0 && !free(order[0]) {
			order = order[1:]
		}
		switch c := t.columns[ordinal].codec; {
		case len(order) == 0:
			return true
		case slices.Contains(fixed, ordinal) && c.Unique():
		case order[0].Ordinal != ordinal || !c.Sorted() || (order[0].Desc != c.Desc) != chosen.Reverse:
			return false
		case c.Pivot(order[0].NullsFirst != chosen.Reverse) != nil && field != chosen.Field:
			return false // only one field can be read in halves
		case !c.Unique() && len(order) > 1:
			return false // the rows of one value are under each of its spellings
		default:
			order = order[1:]
		}
	}
	return true // the key is unique, so later columns decide nothing
}

// keyOrder returns how to read the keys for an order that Orders accepted.
func (t *Table) keyOrder(order []table.SortColumn) *keyscan.Order {
	if len(order) == 0 {
		return nil
	}
	c := &t.columns[order[0].Ordinal]
	chosen := &keyscan.Order{Reverse: order[0].Desc != c.codec.Desc, Field: c.keyField}
	if c.keyField >= 0 {
		chosen.Pivot = c.codec.Pivot(order[0].NullsFirst != chosen.Reverse)
	}
	return chosen
}
