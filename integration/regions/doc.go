// Package regions tests a table of 500 regions, on an HBase of its own, since
// opening so many would hold up the tests that share one.
package regions
