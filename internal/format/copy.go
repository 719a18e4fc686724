// Package format reads and writes rows as text: the formats of COPY, and the
// files behind file tables.
package format

import (
	"io"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Column is a column of the rows being read or written.
type Column struct {
	Name string
	Type types.Type
}

// Option is an option of COPY as it was written. Value is "true" for a bare
// name. The FORCE options have Columns, or a Value of "*".
type Option struct {
	Name, Value string
	Columns     []string
}

// Copy is a checked set of COPY options over some columns.
type Copy struct {
	Binary  bool
	Columns []Column
}

// NewCopy checks options as PostgreSQL does, for COPY FROM if in, else COPY TO.
// The table's name is for messages.
func NewCopy(table string, columns []Column, options []Option, in bool) (*Copy, error) {
	panic("contract")
}

// CopyReader reads the data of a COPY FROM.
type CopyReader struct{}

// Reader starts reading.
func (c *Copy) Reader(r io.Reader, tc *types.Context) *CopyReader { panic("contract") }

// Next returns rows that last until the next call, or nil at the end.
func (r *CopyReader) Next() (*vector.Batch, error) { panic("contract") }

// CopyWriter writes the data of a COPY TO. The header and trailer may be empty.
type CopyWriter struct{}

// Writer starts writing.
func (c *Copy) Writer(tc *types.Context) *CopyWriter { panic("contract") }

// AppendHeader appends what goes before the rows.
func (w *CopyWriter) AppendHeader(dst []byte) []byte { panic("contract") }

// AppendRow appends the row at a position of b.
func (w *CopyWriter) AppendRow(dst []byte, b *vector.Batch, position int) []byte { panic("contract") }

// AppendTrailer appends what goes after the rows.
func (w *CopyWriter) AppendTrailer(dst []byte) []byte { panic("contract") }
