package hbase

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"pghbase/internal/store"
)

const filterPackage = "org.apache.hadoop.hbase.filter."

// The operators of a FilterList.
const (
	mustPassAll = 1
	mustPassOne = 2
)

// listed is the field of a FilterList that holds its filters.
const listed = 2

// compareTypes holds HBase's CompareType for each comparison.
var compareTypes = [...]uint64{
	store.Less: 0, store.LessOrEqual: 1, store.Equal: 2, store.NotEqual: 3, store.GreaterOrEqual: 4, store.Greater: 5,
	store.HasPrefix: 2, store.Regexp: 2,
}

// object writes a Filter or a Comparator: a Java class, and the fields that fill writes.
func (m *message) object(field protowire.Number, class string, fill func()) {
	m.nest(field, func() {
		m.nest(1, func() { *m = append(append(*m, filterPackage...), class...) })
		m.nest(2, fill)
	})
}

// filterList writes a list of the filters that fill writes in the field listed.
func (m *message) filterList(field protowire.Number, operator uint64, fill func()) {
	m.object(field, "FilterList", func() {
		m.uint(1, operator)
		fill()
	})
}

// match writes a CompareType in one field, and a Comparator in the next.
func (m *message) match(field protowire.Number, match store.Match) {
	m.uint(field, compareTypes[match.Op])
	comparable := func() { m.nest(1, func() { m.bytes(1, match.Value) }) }
	switch match.Op {
	case store.HasPrefix:
		m.object(field+1, "BinaryPrefixComparator", comparable)
	case store.Regexp:
		const dotAll = 32
		m.object(field+1, "RegexStringComparator", func() {
			m.nest(1, func() { // pattern, from ISO 8859-1 to UTF-8
				for _, b := range match.Value {
					*m = append(*m, string(rune(b))...)
				}
			})
			m.uint(2, dotAll)
			m.string(3, "ISO-8859-1")
		})
	default:
		m.object(field+1, "BinaryComparator", comparable)
	}
}

// compareFilter writes a filter on a cell's row, family or qualifier.
func (m *message) compareFilter(field protowire.Number, class string, match store.Match) {
	m.object(field, class, func() { m.nest(1, func() { m.match(1, match) }) })
}

// filter writes a filter that has been through sendable.
func (m *message) filter(field protowire.Number, filter store.Filter) {
	switch f := filter.(type) {
	case store.All:
		m.filters(field, mustPassAll, f)
	case store.Any:
		m.filters(field, mustPassOne, f)
	case store.KeyFilter:
		m.compareFilter(field, "RowFilter", f.Match)
	case store.CellFilter:
		m.cellFilter(field, f)
	case store.KeyMasks:
		m.maskFilter(field, f)
	}
}

func (m *message) filters(field protowire.Number, operator uint64, filters []store.Filter) {
	m.filterList(field, operator, func() {
		for _, f := range filters {
			m.filter(listed, f)
		}
	})
}

func (m *message) cellFilter(field protowire.Number, f store.CellFilter) {
	m.object(field, "SingleColumnValueFilter", func() {
		m.string(1, f.Family)
		m.string(2, f.Qualifier)
		m.match(3, f.Match)
		m.bool(5, !f.KeepMissing) // filter_if_missing
		m.bool(6, true)           // latest_version_only
	})
}

func (m *message) maskFilter(field protowire.Number, masks store.KeyMasks) {
	m.object(field, "FuzzyRowFilter", func() {
		for _, mask := range masks {
			key, wildcards := slices.Clone(mask.Key), make([]byte, len(mask.Key))
			for i, free := range mask.Free {
				if free {
					key[i], wildcards[i] = 0, 1
				}
			}
			m.nest(1, func() { // fuzzy_keys_data
				m.bytes(1, key)
				m.bytes(2, wildcards)
			})
		}
		m.bool(2, true) // is_mask_v2: without it, a mask with no wildcard passes every key
	})
}

func (m *message) rangeFilter(field protowire.Number, ranges []store.Range) {
	m.object(field, "MultiRowRangeFilter", func() {
		for _, r := range ranges {
			m.nest(1, func() { // row_range_list
				m.bytes(1, r.Start)
				m.bool(2, true) // start_row_inclusive
				m.bytes(3, r.Stop)
			})
		}
	})
}

// sendable returns a filter that passes at least the rows that f does, and that
// HBase runs correctly; nil passes all. Masks seek, which loses rows in a
// reversed scan, means nothing as one of several alternatives, and crashes the
// server's scanner beside any other filter that seeks.
func sendable(filter store.Filter, maySeek bool) store.Filter {
	switch f := filter.(type) {
	case store.All:
		var kept store.All
		for _, part := range f {
			if part = sendable(part, maySeek); part != nil {
				kept, maySeek = append(kept, part), maySeek && !seeks(part)
			}
		}
		return store.Simplest(kept)
	case store.Any:
		kept := make(store.Any, len(f))
		for i, part := range f {
			if kept[i] = sendable(part, false); kept[i] == nil {
				return nil
			}
		}
		return store.Simplest(kept)
	case store.KeyMasks:
		unfit := func(mask store.KeyMask) bool { return len(mask.Key) == 0 || len(mask.Key) > maxRowBytes }
		if !maySeek || len(f) == 0 || slices.ContainsFunc(f, unfit) {
			return nil
		}
	}
	return filter
}

// seeks reports whether a sendable filter has masks.
func seeks(filter store.Filter) bool {
	all, _ := filter.(store.All)
	_, masks := filter.(store.KeyMasks)
	return masks || slices.ContainsFunc(all, seeks)
}

// demandsCell reports whether a sendable filter passes only rows that have a cell that it tests.
func demandsCell(filter store.Filter) bool {
	switch f := filter.(type) {
	case store.All:
		return slices.ContainsFunc(f, demandsCell)
	case store.Any:
		return !slices.ContainsFunc(f, func(part store.Filter) bool { return !demandsCell(part) })
	case store.CellFilter:
		return !f.KeepMissing
	}
	return false
}
