package store

// Filter is a test of whole rows that a region server can run. Nil passes all.
type Filter interface{ filter() }

// All passes the rows that pass each of its filters.
type All []Filter

// Any passes the rows that pass one of its filters.
type Any []Filter

// CellFilter tests the newest value of a cell, which the Read must ask for.
type CellFilter struct {
	Column
	Match
	// KeepMissing passes rows that lack the cell.
	KeepMissing bool
}

// KeyFilter tests the row key.
type KeyFilter struct{ Match }

// KeyMasks passes the keys that fit one of the masks, and seeks over the rest.
// It serves forward scans only. HBase uses one KeyMasks of a filter, outside any
// Any, and then spends a request on each range.
type KeyMasks []KeyMask

// KeyMask is a key with wildcards: byte i is free if Free[i], else it is Key[i].
type KeyMask struct {
	Key  []byte
	Free []bool
}

func (All) filter()        {}
func (Any) filter()        {}
func (CellFilter) filter() {}
func (KeyFilter) filter()  {}
func (KeyMasks) filter()   {}

// Simplest returns nil for an empty list of filters, and the filter of a list of one.
func Simplest[List interface {
	All | Any
	Filter
}](list List) Filter {
	switch len(list) {
	case 0:
		return nil
	case 1:
		return list[0]
	}
	return list
}

// Match compares stored bytes, on the left, with Value.
type Match struct {
	Op    MatchOp
	Value []byte
}

// MatchOp is a comparison of unsigned bytes.
type MatchOp uint8

// The comparisons.
const (
	Equal MatchOp = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	HasPrefix
	// Regexp searches the bytes, read as ISO 8859-1, for the Java pattern in
	// Value. A dot matches any byte.
	Regexp
)
