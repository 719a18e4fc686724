// Package columnar keeps a copy of a table by column, and serves scans from it.
// HBase charges by the cell, so a query over a few large cells outruns any over rows.
//
// A copy is immutable segments (package segment), a bitmap of each one's deleted
// rows, and a manifest that lists them, all written under transactions. It never
// changes an answer, because of one rule: for every key that is not among the
// changed ones, the rows of the segments that are not deleted are the table's. A scan
// masks the changed keys in every segment, and fetches their rows from the table.
//
// An owned table's writers log the keys that they change (log.go), and a load
// writes segments of its own. For a mapped table, package index finds the changed
// keys by their cells' timestamps. A refresh moves changed rows into segments
// (revise.go). Start at [Copy.Plan], and then scan.go.
package columnar
