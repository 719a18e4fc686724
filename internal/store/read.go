package store

import "sync/atomic"

// Column names a cell of a row.
type Column struct{ Family, Qualifier string }

// EveryFamily stands for all that the table has, if it is alone in a Read's Families or Witness.
// That needs no right to see its definition. No family can have this name.
const EveryFamily = ":"

// Read says which cells of a row to return. A store may return more cells of
// the same families than were asked for, never fewer.
type Read struct {
	Table string
	// Families are read whole.
	Families []string
	// Columns are read singly. A row with no cell in Families or Columns is not
	// returned, unless Witness finds it.
	Columns []Column
	// Witness lists families in which any cell makes a row appear, by at least
	// one cell, though it has none of the cells asked for.
	Witness []string
	// KeysOnly lets the store leave values out.
	KeysOnly bool
	// Versions is how many versions of each cell to return, newest first; 0 means 1.
	Versions int
	// From and Before bound cell timestamps as [From, Before); a Before of 0 is no bound.
	From, Before int64
	// Raw, in a scan, asks too for the versions that a delete could uncover. Delete
	// markers and the versions that they hide may come with those.
	Raw bool
	// Stats, if set, counts the work done.
	Stats *Stats
}

// Range is the keys in [Start, Stop). An empty bound is no bound.
type Range struct{ Start, Stop []byte }

// Scan reads the rows of some key ranges.
type Scan struct {
	Read
	// Ranges are sorted, disjoint and not empty. With none, nothing is read.
	Ranges  []Range
	Reverse bool
	// Filter is advice: a store may return rows that fail it.
	Filter Filter
	// Want is how many rows the caller expects to use, or 0 for all of them.
	// With a number, the first request asks for that many, later ones for ever
	// more, and nothing is fetched before Next asks for it. With 0 the scanner
	// fetches one reply ahead.
	Want int
	// ReplyBytes is about how large a block should be; 0 takes the store's default.
	ReplyBytes int
	// Bulk keeps the scan from filling the block cache.
	Bulk bool
}

// Stats counts what reached the gateway.
type Stats struct{ Rows, RPCs, Bytes atomic.Int64 }

// Add counts one reply. It does nothing on a nil receiver.
func (s *Stats) Add(rows, bytes int) {
	if s != nil {
		s.Rows.Add(int64(rows))
		s.RPCs.Add(1)
		s.Bytes.Add(int64(bytes))
	}
}
