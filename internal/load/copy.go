package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"pghbase/internal/format"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// followBatch is how many lines a follower commits at a time, when it is behind.
const followBatch = 100_000

// copier is the data of a binary COPY, made of the rows that a pass has yet to read.
type copier struct {
	*pass
	// ordinals are the columns that are sent.
	ordinals []int
	writer   *format.CopyWriter
	// key makes up the value of the target's generated column, if the file lacks it.
	key func(dst []byte, t *trail, twin int32) types.Datum
	// stop is the number of rows at which the batch is full.
	stop int64

	buf    []byte
	sent   int
	err    error
	keyBuf [32]byte
}

// copy sends the rest of the source.
func (p *pass) copy(ctx context.Context) error {
	c, names, err := p.newCopier()
	if err != nil {
		return err
	}
	before := p.tally.loaded
	if c.fill(1); p.tally.loaded == before || unlessEOF(c.err) != nil {
		return unlessEOF(c.err)
	}
	send := func(table string) error {
		_, err := p.conn.PgConn().CopyFrom(ctx, c, fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT binary)", table, strings.Join(names, ", ")))
		if err != nil && sqlState(err) == pgerr.QueryCanceled && unlessEOF(c.err) != nil {
			return c.err
		} else if err != nil {
			return fmt.Errorf("loading %s: %w", p.source.name, err)
		}
		return nil
	}
	if p.merging && p.target.mapped {
		return p.merge(ctx, names, send)
	}
	return send(p.table.Sanitize())
}

func (p *pass) newCopier() (c *copier, names []string, err error) {
	c = &copier{pass: p}
	if p.Follow && p.reader.Seekable() { // Any other file would be read from its start for each batch.
		c.stop = p.trail.rows + followBatch
	}
	var columns []format.Column
	for ordinal, column := range p.target.columns {
		if !p.reader.Has(ordinal) {
			if ordinal != p.target.generated {
				continue
			}
			c.key = keyFormatter(column.Type)
		}
		c.ordinals, columns, names = append(c.ordinals, ordinal), append(columns, column.Column), append(names, quote(column.Name))
	}
	spec, err := format.NewCopy("", columns, []format.Option{{Name: "format", Value: "binary"}}, false)
	if err != nil {
		return nil, nil, err
	}
	c.writer = spec.Writer(nil)
	c.buf = c.writer.AppendHeader(nil)
	return c, names, nil
}

func (c *copier) Read(b []byte) (int, error) {
	if c.sent == len(c.buf) {
		c.buf, c.sent = c.buf[:0], 0
		c.fill(len(b) - 1024) // Mostly leaves no scrap for a message of its own.
		c.showProgress()
	}
	n := copy(b, c.buf[c.sent:])
	if c.sent += n; n == 0 {
		return 0, c.err
	}
	return n, nil
}

// fill adds rows to the buffer until it has grown by some bytes, or c.err is set.
func (c *copier) fill(bytes int) {
	for full := len(c.buf) + max(bytes, 1); c.err == nil && len(c.buf) < full; {
		if c.err = c.addRow(); errors.Is(c.err, io.EOF) {
			c.buf = c.writer.AppendTrailer(c.buf)
		}
	}
}

var errCutShort = pgerr.New(pgerr.DataException, "the start of this line was loaded as a row before its end had been written").
	WithHint("Mend that row. With --rejects, the load passes over the line. --follow waits for a line's end.")

func (c *copier) addRow() error {
	if c.more = c.stop > 0 && c.trail.rows == c.stop; c.more {
		return io.EOF
	}
	row, err := c.step()
	if err != nil {
		return err
	}
	values, err := c.reader.Values()
	if c.cutShort {
		c.cutShort, err = false, c.reader.Fault(errCutShort)
	}
	if c.trail.openLoaded = err == nil; err != nil {
		c.tally.rejected++
		return c.rejects.add(row, err)
	}
	if c.key != nil {
		values[c.target.generated] = c.key(c.keyBuf[:0], &c.trail, c.entry.twin)
	}
	c.buf = c.writer.AppendBinary(c.buf, values, c.ordinals)
	c.tally.loaded++
	return nil
}
