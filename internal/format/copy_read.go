package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// CopyReader reads the data of a COPY FROM.
type CopyReader struct {
	copy *Copy
	filler
	row func(position int) (size int, found bool, err error)
	// lineNumber counts rows, and the line breaks inside quotes.
	lineNumber int
	ended      bool

	// For text and CSV:
	lines
	splitter
	ending string // of the first line, which the others must match
	joined []byte // a row that spans lines

	binary *bufio.Reader
}

// Reader starts reading. At the end of the data it has read all of r.
func (c *Copy) Reader(r io.Reader, tc *types.Context) *CopyReader {
	reader := &CopyReader{copy: c}
	if c.Binary {
		reader.binary, reader.row = bufio.NewReaderSize(r, 64<<10), reader.binaryRow
		reader.filler = newFiller(c.Columns, func(i int) types.Parser { return types.BinaryParser(c.Columns[i].Type) })
		return reader
	}
	reader.reset(r, 0)
	reader.row = reader.textRow
	reader.filler = newFiller(c.Columns, func(i int) types.Parser { return types.TextParser(c.Columns[i].Type, tc) })
	return reader
}

// Next returns rows that last until the next call, or nil at the end.
func (r *CopyReader) Next() (*vector.Batch, error) { return r.filler.fill(r.row) }

func badCopy(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}

// locate says in which line err arose, and what more the format tells.
func (r *CopyReader) locate(err error, format string, args ...any) error {
	return pgerr.From(err).WithWhere("COPY %s, line %d%s", r.copy.table, r.lineNumber, fmt.Sprintf(format, args...))
}

func (r *CopyReader) textRow(position int) (size int, found bool, err error) {
	if r.lineNumber == 0 && r.copy.header {
		if err := r.readHeader(); err != nil {
			return 0, false, err
		}
	}
	line, err := r.readLine()
	if errors.Is(err, io.EOF) {
		return 0, false, nil
	} else if err != nil {
		return 0, false, r.locate(err, "")
	}
	columns := r.copy.Columns
	if err = r.split(line); err == nil && len(r.fields) > len(columns) && len(line)+len(columns) > 0 {
		err = badCopy("extra data after last expected column")
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		if i == len(r.fields) {
			err = badCopy(`missing data for column "%s"`, columns[i].Name)
		} else if f := r.fields[i]; string(f.text) == r.copy.null && (!f.literal && !r.copy.forceNotNull[i] || f.literal && r.copy.forceNull[i]) {
			r.batch.Cols[i].SetNull(position)
		} else if err := r.set(i, position, f.text); err != nil {
			return 0, false, r.locate(err, `, column %s: "%s"`, columns[i].Name, excerpt(f.text))
		}
	}
	if err != nil {
		return 0, false, r.locate(err, `: "%s"`, excerpt(line))
	}
	return len(line), true, nil
}

func (r *CopyReader) readHeader() error {
	line, err := r.readLine()
	if err != nil && !errors.Is(err, io.EOF) {
		return r.locate(err, "")
	}
	if !r.copy.matchHeader {
		return nil
	}
	if err := r.matchHeader(line); err != nil {
		return r.locate(err, `: "%s"`, excerpt(line))
	}
	return nil
}

func (r *CopyReader) matchHeader(line []byte) error {
	if err := r.split(line); err != nil {
		return err
	}
	if len(r.fields) != len(r.copy.Columns) {
		return badCopy("wrong number of fields in header line: got %d, expected %d", len(r.fields), len(r.copy.Columns))
	}
	for i, f := range r.fields {
		const mismatch = "column name mismatch in header line field %d: "
		if name := r.copy.Columns[i].Name; string(f.text) == r.copy.null && !f.literal {
			return badCopy(mismatch+`got null value ("%s"), expected "%s"`, i+1, r.copy.null, name)
		} else if string(f.text) != name {
			return badCopy(mismatch+`got "%s", expected "%s"`, i+1, f.text, name)
		}
	}
	return nil
}
